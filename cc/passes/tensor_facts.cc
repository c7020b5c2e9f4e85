#include "cc/passes/tensor_facts.h"

#include <algorithm>

#include "cc/base/limits.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

enum class Rule : uint8_t {
  kUnknown,
  kLikeFirst,   // The rank of the first argument, and float32 if that is.
  kWeighted,    // The rank of the first argument, and the dtype of the second.
  kLikeWeight,  // The rank and the dtype of the second argument.
  kPrepacked,   // The rank of the first argument, and float32.
  kBroadcast,   // The higher rank of two, and float32 if both are.
};

Rule RuleFor(const Signature& signature) {
  const std::string_view name = signature.base_name();
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return name.starts_with("aten::") &&
           std::find(names.begin(), names.end(), name.substr(6)) != names.end();
  };
  if (name.ends_with('_') && !name.ends_with("__")) return Rule::kLikeFirst;
  if (among({"conv2d", "conv1d"})) return Rule::kWeighted;
  if (among({"_convolution", "convolution"})) return Rule::kLikeWeight;
  if (among({"add", "mul", "sub", "div", "_add_relu"})) {
    return signature.parameters[1].type->kind == Type::kTensor ? Rule::kBroadcast
                                                               : Rule::kLikeFirst;
  }
  if (among({"batch_norm", "relu", "relu6", "hardtanh", "hardswish", "hardsigmoid", "silu", "gelu",
             "sigmoid", "tanh", "leaky_relu", "max_pool2d", "avg_pool2d", "adaptive_avg_pool2d",
             "contiguous", "clone", "layer_norm", "upsample_nearest2d", "upsample_bilinear2d"})) {
    return Rule::kLikeFirst;
  }
  return name == "prepacked::conv2d_clamp_run" ? Rule::kPrepacked : Rule::kUnknown;
}

}  // namespace

TensorFacts::Fact& TensorFacts::At(Var var) {
  facts_.resize(function_.variables.size());
  return facts_[var];
}

Var TensorFacts::RankSource(Var var) const {
  return Get(var).rank_source == kNoVar ? var : Get(var).rank_source;
}

std::optional<int64_t> TensorFacts::Rank(Var var) const {
  const Var source = RankSource(var);
  const Value* constant = function_.constant(source);
  if (constant && constant->is(Value::kTensor)) return constant->AsTensor().rank();
  const Fact fact = Get(source);
  return fact.rank >= 0 && !fact.is_test ? std::optional<int64_t>(fact.rank) : std::nullopt;
}

bool TensorFacts::IsFloat32(Var var) const {
  const Value* constant = function_.constant(var);
  if (!constant) return function_.variables[var].is_float32;
  return constant->is(Value::kTensor) && constant->AsTensor().dtype() == DType::kFloat32;
}

void TensorFacts::AddRankTest(const Node& node) {
  const Fact left = Get(node.inputs[0]);
  const Value* right = function_.constant(node.inputs[1]);
  if (left.is_rank_of == kNoVar || left.is_test || !right || !right->is(Value::kInt)) return;
  if (right->AsInt() < 0 || right->AsInt() > kMaxRank) return;
  At(node.outputs[0]) = {.is_rank_of = left.is_rank_of,
                         .rank = static_cast<int8_t>(right->AsInt()),
                         .true_if_equal = node.Is("aten::eq.int"),
                         .is_test = true};
}

void TensorFacts::AddTensor(const Node& node) {
  const Rule rule = RuleFor(node.op->signature);
  if (rule == Rule::kUnknown) return;
  const Var first = node.inputs[0];
  const Var second = node.inputs[std::min<size_t>(1, node.inputs.size() - 1)];
  const Var output = node.outputs[0];

  Var source = RankSource(rule == Rule::kLikeWeight ? second : first);
  if (rule == Rule::kBroadcast && source != RankSource(second)) {
    source = !Rank(first) || !Rank(second) ? kNoVar
             : Rank(first) >= Rank(second) ? source
                                           : RankSource(second);
  }
  At(output).rank_source = source;

  ir::Variable& variable = function_.variables[output];
  variable.rank = static_cast<int8_t>(Rank(output).value_or(-1));
  variable.is_float32 = rule == Rule::kPrepacked   ? true
                        : rule == Rule::kLikeFirst ? IsFloat32(first)
                        : rule == Rule::kBroadcast ? IsFloat32(first) && IsFloat32(second)
                                                   : IsFloat32(second);
}

void TensorFacts::Add(const Node& node) {
  if (!node.op || node.outputs.size() != 1 || node.inputs.empty()) return;
  if (node.op->signature.results[0]->kind == Type::kTensor) return AddTensor(node);
  if (node.Is("aten::dim")) At(node.outputs[0]).is_rank_of = RankSource(node.inputs[0]);
  if (node.Is("aten::eq.int") || node.Is("aten::ne.int")) AddRankTest(node);
}

void TensorFacts::Assume(Var condition, bool value) {
  const Fact test = Get(condition);
  if (!test.is_test || test.true_if_equal != value || Rank(test.is_rank_of)) return;
  At(test.is_rank_of).rank = test.rank;
  assumed_.push_back(test.is_rank_of);
}

void TensorFacts::Forget(size_t checkpoint) {
  for (; assumed_.size() > checkpoint; assumed_.pop_back()) At(assumed_.back()).rank = -1;
}

}  // namespace mrt::passes
