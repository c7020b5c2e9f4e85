#include <algorithm>
#include <cmath>
#include <map>

#include "cc/passes/builder.h"
#include "cc/passes/held_weights.h"
#include "cc/passes/packed.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

bool IsTransposed(const ir::Function& function, const Node& layer) {
  return layer.Is(packed::kPlainConvolution) &&
         Scalar::From(*function.constant(layer.inputs[packed::kTransposed])).ToBool();
}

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
  const bool is_transposed = IsTransposed(function, node);
  if (!all[kBias].is_none() && !(bias && bias->dtype() == weight->dtype() &&
                                 (is_transposed || bias->sizes() == Dims{weight->size(0)})))
    return std::nullopt;
  if (!is_convolution) return std::vector{all[kBias]};
  if (is_transposed) {
    if (!function.constant(node.inputs[kWeight]) || weight->dtype() != DType::kFloat32 ||
        !all[kScale].is_none())
      return std::nullopt;
    return std::vector{all[kBias],     all[kStride], all[kPadding],
                       all[kDilation], all[kGroups], all[kOutputPadding]};
  }
  return std::vector{all[kBias],     all[kScale],  all[kStride],  all[kPadding],
                     all[kDilation], all[kGroups], all[kWinograd]};
}

// Two such paddings can be added.
bool AreModest(const Dims& pads) {
  return std::ranges::all_of(pads, [](int64_t amount) { return amount >= 0 && amount < 1 << 20; });
}

// The amounts, last dimension first, if the node only surrounds its input with zeros.
std::optional<Dims> ZeroPads(const Inference& facts, const Node& node) {
  const bool has_mode = node.Is("aten::pad");
  if (!has_mode && !node.Is("aten::constant_pad_nd")) return std::nullopt;
  const Value *pads = facts.Stable(node.inputs[1]), *fill = facts.Stable(node.inputs.back());
  const Value* mode = facts.Stable(node.inputs[2]);
  if (!pads || !fill || !mode || (has_mode && mode->AsString() != "constant") ||
      !(fill->is_none() || (fill->is_number() && !Scalar::From(*fill).ToBool())))
    return std::nullopt;
  const Dims amounts = pads->AsInts();
  return AreModest(amounts) ? std::optional(amounts) : std::nullopt;
}

// A convolution's padding with those amounts added, as a packed layer takes it.
bool AddPads(const Dims& pads, size_t rank, Value& padding) {
  const Dims own = padding.AsInts();
  if (pads.size() % 2 != 0 || pads.size() > 2 * rank || (own.size() != 1 && own.size() != rank) ||
      !AreModest(own))
    return false;
  Dims sums;
  for (size_t i = 0; i < 2 * rank; ++i) {
    const size_t dim = i % rank, pad = 2 * (rank - 1 - dim) + i / rank;
    sums.push_back(own[dim % own.size()] + (pad < pads.size() ? pads[pad] : 0));
  }
  padding = Value::NewIntList(sums);
  return true;
}

Value PackWeight(const Environment& environment, const ir::Function& function,
                 const HeldWeights& weights, const Node& node, std::vector<Value> settings) {
  const Var weight = node.inputs[packed::kWeight];
  if (!IsTransposed(function, node)) return weights.Pack(weight, std::move(settings));
  const Operator* packer = environment.operators.FindImplemented(packed::kTransposedPacker);
  settings.insert(settings.begin(), *function.constant(weight));
  return packer ? environment.evaluator.Pack(*packer, settings) : Value();
}

// Layers compute in float32. Returns nothing if this build lacks an operator.
std::vector<Node> Packed(const Environment& environment, ir::Function& function, Inference& facts,
                         const HeldWeights& weights, const Node& node, Var input,
                         const std::vector<Value>& settings) {
  const bool is_linear = node.Is("aten::linear");
  const Operator* op = environment.operators.FindImplemented(is_linear ? packed::kLinear
                                                             : IsTransposed(function, node)
                                                                 ? packed::kTransposedConvolution
                                                                 : packed::kConvolution);
  const DType dtype = weights.Outline(node.inputs[packed::kWeight])->dtype();
  const bool is_narrow = dtype != DType::kFloat32;
  const std::optional<DType> given = function.facts(node.inputs[0]).dtype;
  if (!op || (is_narrow && given.value_or(dtype) != dtype)) return {};

  Builder builder(environment, function, facts, node.location);
  const auto cast = [&](Var var, DType to) {
    return is_narrow ? builder.Call("aten::to.dtype", {Term::Of(var), static_cast<int>(to)}) : var;
  };
  ir::Vars inputs = {cast(input, DType::kFloat32)};
  if (inputs[0] == kNoVar) return {};
  const Value layer = PackWeight(environment, function, weights, node, settings);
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
    std::map<Var, std::pair<Var, Dims>> padded;  // From inputs that are still as they were.
    for (Node& node : std::exchange(block.nodes, {})) {
      if (MayWrite(function, node)) padded.clear();
      if (const auto pads = ZeroPads(facts, node))
        padded[node.outputs[0]] = {node.inputs[0], *pads};
      if (node.Is("aten::embedding")) PackHeldTable(function, weights, node);
      std::vector<Node> packed;
      if (auto settings = PackerSettings(environment, function, weights, node)) {
        constexpr size_t kPaddingSetting = 3;
        const auto found = padded.find(node.inputs[0]);
        const bool takes_pads =
            found != padded.end() && node.Is(packed::kPlainConvolution) &&
            !IsTransposed(function, node) &&
            AddPads(found->second.second, weights.Outline(node.inputs[packed::kWeight])->rank() - 2,
                    (*settings)[kPaddingSetting]);
        packed = Packed(environment, function, facts, weights, node,
                        takes_pads ? found->second.first : node.inputs[0], *settings);
      }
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
