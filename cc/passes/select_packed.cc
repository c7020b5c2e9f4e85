#include <cmath>

#include "cc/core/scalar.h"
#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;
using ir::Var;
using Values = std::vector<Value>;

// A packed operator that can stand for a node.
struct Match {
  bool is_convolution;
  Var input;
  Values weights;  // The packer's arguments.
  Value low;       // Bounds to clamp the result to, or None.
  Value high;
  bool is_1d = false;
};

bool IsFloat(const Value& value, int64_t rank) {
  return value.is(Value::kTensor) && value.AsTensor().dtype() == DType::kFloat32 &&
         value.AsTensor().rank() == rank && value.AsTensor().numel() > 0;
}

bool Suits(const Value& weight, int64_t rank, const Value& bias) {
  return IsFloat(weight, rank) &&
         (bias.is_none() ||
          (IsFloat(bias, 1) && bias.AsTensor().size(0) == weight.AsTensor().size(0)));
}

// `parts` are the weight, the bias, the stride, the padding, the dilation and the groups.
std::optional<Match> MatchConvolution(Var input, Values parts, int64_t rank) {
  if (!Suits(parts[0], rank, parts[1])) return std::nullopt;
  if (rank == 3) {  // As a picture of height 1.
    const Tensor weight = parts[0].AsTensor();
    parts[0] =
        weight.View({weight.size(0), weight.size(1), 1, weight.size(2)},
                    {weight.stride(0), weight.stride(1), 0, weight.stride(2)}, weight.offset());
    for (const int i : {2, 3, 4}) {
      if (parts[i].AsInts().size() != 1) return std::nullopt;
      parts[i] = Value::NewIntList({i == 3 ? 0 : 1, parts[i].AsInts()[0]});
    }
  }
  parts.insert(parts.begin() + packed::kScale, Value());
  parts.emplace_back(false);  // Until AllowWinograd says otherwise.
  return Match{
      .is_convolution = true, .input = input, .weights = std::move(parts), .is_1d = rank == 3};
}

std::optional<Match> MatchLinear(Var input, const Value& weight, const Value& bias) {
  if (!Suits(weight, 2, bias)) return std::nullopt;
  return Match{.is_convolution = false, .input = input, .weights = {weight, bias}};
}

Value Transposed(const Value& matrix) {
  if (!IsFloat(matrix, 2)) return {};
  const Tensor& tensor = matrix.AsTensor();
  return tensor.View({tensor.size(1), tensor.size(0)}, {tensor.stride(1), tensor.stride(0)},
                     tensor.offset());
}

// The slots of an xnnpack object are its saved state, which ends in the bounds.
std::optional<Match> MatchPrepacked(Var input, const Values& slots, bool is_convolution) {
  if (slots.size() != (is_convolution ? 8 : 4)) return std::nullopt;
  std::optional<Match> match = is_convolution
                                   ? MatchConvolution(input, {slots.begin(), slots.end() - 2}, 4)
                                   : MatchLinear(input, slots[0], slots[1]);
  if (match) std::tie(match->low, match->high) = std::tie(slots.end()[-2], slots.back());
  return match;
}

std::optional<Match> MatchNode(const Environment& environment, const ir::Function& function,
                               const Node& node) {
  if (!node.op || node.inputs.size() < 2) return std::nullopt;
  const size_t variable = node.Is("aten::addmm") ? 1 : 0;
  Values a(node.inputs.size());  // The arguments, all but one of which must be constants.
  for (size_t i = 0; i < a.size(); ++i) {
    const Value* constant = function.constant(node.inputs[i]);
    if (i == variable) continue;
    if (!constant || !environment.mutability.IsStable(*constant)) return std::nullopt;
    a[i] = *constant;
  }
  const Var input = node.inputs[variable];
  const std::string_view base = node.op->signature.base_name();
  if (node.Is("aten::conv2d") || node.Is("aten::conv1d")) {
    return MatchConvolution(input, {a.begin() + 1, a.end()}, node.Is("aten::conv2d") ? 4 : 3);
  }
  if ((base == "aten::_convolution" || base == "aten::convolution") &&
      !node.op->signature.WritesArguments()) {
    if (Scalar::From(a[6]).ToBool()) return std::nullopt;  // Transposed.
    return MatchConvolution(input, {a[1], a[2], a[3], a[4], a[5], a[8]}, IsFloat(a[1], 3) ? 3 : 4);
  }
  if (node.Is("aten::linear")) return MatchLinear(input, a[1], a[2]);
  if (node.Is("aten::matmul") || node.Is("aten::mm"))
    return MatchLinear(input, Transposed(a[1]), {});
  if (node.Is("aten::addmm") && Scalar::From(a[3]).ToFloat() == 1 &&
      Scalar::From(a[4]).ToFloat() == 1) {
    return MatchLinear(input, Transposed(a[2]), a[0]);
  }
  if (node.Is("prepacked::conv2d_clamp_run") || node.Is("prepacked::linear_clamp_run")) {
    return MatchPrepacked(input, a[1].AsObject().items(), node.Is("prepacked::conv2d_clamp_run"));
  }
  return std::nullopt;
}

// Appends the nodes for `match`, unless this build lacks one of their operators.
bool Emit(OperatorSet& operators, ir::Function& function, const Node& node, const Match& match,
          std::vector<Node>& out) {
  const Operator* op =
      operators.FindImplemented(match.is_convolution ? packed::kConvolution : packed::kLinear);
  const Operator* unsqueeze = operators.FindImplemented("aten::unsqueeze");
  const Operator* squeeze = operators.FindImplemented("aten::squeeze.dim");
  if (!op || (match.is_1d && (!unsqueeze || !squeeze))) return false;

  const auto constant = [&](Value value) { return function.NewConstant(std::move(value)); };
  const auto call = [&](const Operator& callee, const ir::Vars& inputs) {
    return out.emplace_back(function.MakeCall(callee, inputs, node.location)).outputs[0];
  };
  const auto bound = [&](const Value& value, double otherwise) {
    return constant(value.is_none() ? otherwise : Scalar::From(value).ToFloat());
  };
  ir::Vars inputs = {match.is_1d ? call(*unsqueeze, {match.input, constant(-2)}) : match.input,
                     constant(Value::NewTuple(match.weights)),
                     constant({}),
                     constant(match.low.is_none() && match.high.is_none() ? "none" : "clamp"),
                     bound(match.low, -INFINITY),
                     bound(match.high, INFINITY)};
  if (match.is_convolution) {
    inputs.push_back(constant(
        static_cast<int>(match.is_1d ? MemoryFormat::kRowMajor : MemoryFormat::kPreserve)));
  }
  const Var result = call(*op, inputs);
  if (match.is_1d) call(*squeeze, {result, constant(-2)});
  out.back().outputs = node.outputs;
  return true;
}

}  // namespace

void SelectPackedOperators(const Environment& environment, ir::Function& function) {
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (Node& node : std::exchange(block.nodes, {})) {
      const std::optional<Match> match = MatchNode(environment, function, node);
      if (!match || !Emit(environment.operators, function, node, *match, block.nodes))
        block.nodes.push_back(std::move(node));
    }
  });
}

void PackWeights(const Environment& environment, ir::Function& function) {
  ir::ForEachNode(function.body, [&](const Node& node) {
    if (!packed::IsPacked(node)) return;
    const Operator* packer = environment.operators.Find(
        node.Is(packed::kLinear) ? packed::kLinearPacker : packed::kConvolutionPacker);
    for (const size_t input : packed::WeightInputs(node)) {
      std::optional<Value>& weights = function.variables[node.inputs[input]].constant;
      weights = environment.evaluator.Pack(*packer, weights->AsTuple());
    }
  });
}

}  // namespace mrt::passes
