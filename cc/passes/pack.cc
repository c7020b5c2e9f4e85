#include <cmath>

#include "cc/passes/builder.h"
#include "cc/passes/held_weights.h"
#include "cc/passes/packed.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

// The packer's arguments after the weight, if the node is a layer whose settings never change.
std::optional<std::vector<Value>> PackerSettings(const Environment& environment,
                                                 const ir::Function& function,
                                                 const HeldWeights& weights, const Node& node) {
  const bool is_convolution = node.Is(packed::kPlainConvolution);
  if (!is_convolution && !node.Is("aten::linear")) return std::nullopt;
  std::vector<Value> all(node.inputs.size());
  using enum packed::PlainInput;
  for (size_t i = kBias; i < all.size(); ++i) {
    const Value* constant = function.constant(node.inputs[i]);
    if (!constant || !environment.mutability.IsStable(*constant)) return std::nullopt;
    all[i] = *constant;
  }
  const std::optional<Tensor> weight = weights.Outline(node.inputs[kWeight]);
  const Tensor* bias = packed::StableFloats(environment, function, node.inputs[kBias]);
  if (!weight || (is_convolution ? weight->rank() < 3 : weight->rank() != 2)) return std::nullopt;
  if (!all[kBias].is_none() &&
      !(bias && bias->dtype() == weight->dtype() && bias->sizes() == Dims{weight->size(0)}))
    return std::nullopt;
  if (!is_convolution) return std::vector{all[kBias]};
  if (Scalar::From(all[kTransposed]).ToBool()) return std::nullopt;
  return std::vector{all[kBias],     all[kScale],  all[kStride],  all[kPadding],
                     all[kDilation], all[kGroups], all[kWinograd]};
}

// Layers compute in float32. Returns nothing if this build lacks an operator.
std::vector<Node> Packed(const Environment& environment, ir::Function& function, Inference& facts,
                         const HeldWeights& weights, const Node& node,
                         const std::vector<Value>& settings) {
  const bool is_linear = node.Is("aten::linear");
  const Operator* op =
      environment.operators.FindImplemented(is_linear ? packed::kLinear : packed::kConvolution);
  const DType dtype = weights.Outline(node.inputs[packed::kWeight])->dtype();
  const bool is_narrow = dtype != DType::kFloat32;
  const std::optional<DType> given = function.facts(node.inputs[0]).dtype;
  if (!op || (is_narrow && given.value_or(dtype) != dtype)) return {};

  Builder builder(environment, function, facts, node.location);
  const auto cast = [&](Var var, DType to) {
    return is_narrow ? builder.Call("aten::to.dtype", {Term::Of(var), static_cast<int>(to)}) : var;
  };
  ir::Vars inputs = {cast(node.inputs[0], DType::kFloat32)};
  if (inputs[0] == kNoVar) return {};
  const Value layer = weights.Pack(node.inputs[packed::kWeight], settings);
  if (layer.is_none()) return {};
  for (const Value& setting : {layer, Value(), Value("none"), Value(-HUGE_VAL), Value(HUGE_VAL)})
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

// A packed table gives float32.
void PackHeldTable(ir::Function& function, const HeldWeights& weights, Node& embedding) {
  const Var table = embedding.inputs[0];
  const std::optional<Tensor> outline = weights.Outline(table);
  if (function.constant(table) || !outline || outline->rank() != 2 ||
      outline->dtype() != DType::kFloat32)
    return;
  const Value layer = weights.Pack(table, {Value()});
  if (!layer.is_none()) embedding.inputs[0] = function.NewConstant(layer);
}

void PackAll(const Environment& environment, ir::Function& function, const HeldWeights& weights) {
  Inference facts(function, environment.mutability);
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (Node& node : std::exchange(block.nodes, {})) {
      if (node.Is("aten::embedding")) PackHeldTable(function, weights, node);
      const auto settings = PackerSettings(environment, function, weights, node);
      std::vector<Node> packed =
          settings ? Packed(environment, function, facts, weights, node, *settings)
                   : std::vector<Node>();
      if (packed.empty()) block.nodes.push_back(std::move(node));
      std::ranges::move(packed, std::back_inserter(block.nodes));
    }
  });
}

}  // namespace

void PackLayers(const Environment& environment, ir::Function& function) {
  const HeldWeights weights(environment, function);
  PackAll(environment, function, weights);
  if (weights.empty()) return;
  FoldHeldSteps(environment, function, [](const Node&) { return false; });
  PackAll(environment, function, HeldWeights(environment, function));
}

}  // namespace mrt::passes
