#include <cmath>

#include "cc/passes/builder.h"
#include "cc/passes/packed.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

// The arguments of the packer, if the node is a layer whose weights and settings never change.
std::optional<std::vector<Value>> PackerArguments(const Environment& environment,
                                                  const ir::Function& function, const Node& node) {
  const bool is_convolution = node.Is(packed::kPlainConvolution);
  if (!is_convolution && !node.Is("aten::linear")) return std::nullopt;
  std::vector<Value> all(node.inputs.size());
  for (size_t i = 1; i < all.size(); ++i) {
    const Value* constant = function.constant(node.inputs[i]);
    if (!constant || !environment.mutability.IsStable(*constant)) return std::nullopt;
    all[i] = *constant;
  }
  using enum packed::PlainInput;
  const Tensor* weight = packed::StableFloats(environment, function, node.inputs[kWeight]);
  const Tensor* bias = packed::StableFloats(environment, function, node.inputs[kBias]);
  if (!weight || (is_convolution ? weight->rank() < 3 : weight->rank() != 2)) return std::nullopt;
  if (!all[kBias].is_none() &&
      !(bias && bias->dtype() == weight->dtype() && bias->sizes() == Dims{weight->size(0)}))
    return std::nullopt;
  if (!is_convolution) return std::vector{all[kWeight], all[kBias]};
  if (Scalar::From(all[kTransposed]).ToBool()) return std::nullopt;
  return std::vector{all[kWeight],  all[kBias],     all[kScale],  all[kStride],
                     all[kPadding], all[kDilation], all[kGroups], all[kWinograd]};
}

// Layers compute in float32. Returns nothing if this build lacks an operator.
std::vector<Node> Packed(const Environment& environment, ir::Function& function, Inference& facts,
                         const Node& node, const std::vector<Value>& arguments) {
  const bool is_linear = node.Is("aten::linear");
  const Operator* packer = environment.operators.FindImplemented(packed::kPacker);
  const Operator* op =
      environment.operators.FindImplemented(is_linear ? packed::kLinear : packed::kConvolution);
  const DType dtype = arguments[0].AsTensor().dtype();
  const bool is_narrow = dtype != DType::kFloat32;
  const std::optional<DType> given = function.facts(node.inputs[0]).dtype;
  if (!packer || !op || (is_narrow && given.value_or(dtype) != dtype)) return {};

  Builder builder(environment, function, facts, node.location);
  const auto cast = [&](Var var, DType to) {
    return is_narrow ? builder.Call("aten::to.dtype", {Term::Of(var), static_cast<int>(to)}) : var;
  };
  ir::Vars inputs = {cast(node.inputs[0], DType::kFloat32)};
  if (inputs[0] == kNoVar) return {};
  for (const Value& setting : {environment.evaluator.Pack(*packer, arguments), Value(),
                               Value("none"), Value(-HUGE_VAL), Value(HUGE_VAL)})
    inputs.push_back(function.NewConstant(setting));
  if (!is_linear) inputs.push_back(function.NewConstant(static_cast<int>(MemoryFormat::kPreserve)));
  const Var wide =
      builder.nodes.emplace_back(function.MakeCall(*op, inputs, node.location)).outputs[0];
  Facts result = function.facts(node.outputs[0]);
  result.dtype = DType::kFloat32;
  facts.Learn(wide, result, op->signature.results[0].get());
  cast(wide, dtype);
  builder.nodes.back().outputs = node.outputs;
  function.variables[node.outputs[0]].is_narrowed = is_narrow;
  return std::move(builder.nodes);
}

}  // namespace

void PackLayers(const Environment& environment, ir::Function& function) {
  Inference facts(function, environment.mutability);
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (Node& node : std::exchange(block.nodes, {})) {
      const auto arguments = PackerArguments(environment, function, node);
      std::vector<Node> packed =
          arguments ? Packed(environment, function, facts, node, *arguments) : std::vector<Node>();
      if (packed.empty()) block.nodes.push_back(std::move(node));
      std::ranges::move(packed, std::back_inserter(block.nodes));
    }
  });
}

}  // namespace mrt::passes
