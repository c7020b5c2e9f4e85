#include <algorithm>
#include <map>

#include <cmath>
#include "cc/core/scalar.h"
#include "cc/passes/held_weights.h"
#include "cc/passes/identities.h"
#include "cc/passes/layout.h"
#include "cc/passes/packed.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

constexpr std::string_view kQuantize = "quantized_decomposed::quantize_per_tensor";
constexpr std::string_view kDequantize = "quantized_decomposed::dequantize_per_tensor";
constexpr std::string_view kDequantizeChannels = "quantized_decomposed::dequantize_per_channel";

// Kernels take quint8, so that is what stands for the file's bytes, signed or not.
struct Parameters {
  bool operator==(const Parameters&) const = default;

  double scale;
  int64_t zero_point;
};

class Int8Rewriter {
 public:
  Int8Rewriter(const Environment& environment, ir::Function& function)
      : environment_(environment),
        function_(function),
        facts_(function, environment.mutability),
        epilogues_(environment.operators, "epilogue"),
        aliases_(function, environment.mutability),
        shown_(FindShownLayouts(environment, function, aliases_)) {}

  void Run() {
    ir::ForEachBlock(function_.body, [&](ir::Block& block) {
      makers_.clear();
      const std::vector<Node> nodes = std::exchange(block.nodes, {});
      for (const Node& node : nodes) {
        Append(node, block);
        if (IsPure(function_, node) && !aliases_.MayChange(node.outputs[0]))
          makers_[node.outputs[0]] = &node;
      }
    });
    RelaxViews(environment_, function_,
               [&](Var var) { return var < shown_.size() && shown_[var] != 0; });
    // The layers that stay in floats need their biases.
    FoldHeldSteps(environment_, function_,
                  [&](const Node& node) { return facts_.SmallSource(node) != kNoVar; });
  }

 private:
  const Node* Maker(Var var) const {
    const auto found = makers_.find(var);
    return found == makers_.end() ? nullptr : found->second;
  }

  // Of a node that quantizes or dequantizes over all the values of a byte.
  std::optional<Parameters> ParametersOf(const Node& node) const {
    const std::span settings = std::span(node.inputs).subspan(1, 5);
    if (!std::ranges::all_of(settings, [&](Var var) { return function_.constant(var); }))
      return std::nullopt;
    const auto number = [&](size_t i) { return Scalar::From(*function_.constant(settings[i])); };
    const int64_t lowest = number(2).ToInt(), zero_point = number(1).ToInt();
    const auto dtype = static_cast<int64_t>(lowest == 0 ? DType::kUInt8 : DType::kInt8);
    if ((lowest != 0 && lowest != -128) || number(3).ToInt() != lowest + 255 ||
        number(4).ToInt() != dtype || zero_point < lowest || zero_point > lowest + 255 ||
        !(number(0).ToFloat() > 0))
      return std::nullopt;
    return Parameters{number(0).ToFloat(), zero_point - lowest};
  }

  // A qint8 constant.
  Var WeightOf(Builder& builder, Var real) const {
    const Node* node = Maker(real);
    const bool by_channel = node && node->Is(kDequantizeChannels);
    if (!node || !(by_channel || node->Is(kDequantize)) ||
        !facts_.Of(node->inputs[0]).Is(DType::kInt8))
      return kNoVar;
    return builder.Call(
        by_channel ? "aten::_make_per_channel_quantized_tensor"
                   : "aten::_make_per_tensor_quantized_tensor",
        ir::Vars(node->inputs.begin(), node->inputs.begin() + (by_channel ? 4 : 3)));
  }

  Var LayerOf(Builder& builder, const Node& node) const {
    using enum packed::PlainInput;
    ir::Vars operands = {WeightOf(builder, node.inputs[kWeight]), node.inputs[kBias]};
    if (node.Is(packed::kPlainConvolution)) {
      const Value* transposed = function_.constant(node.inputs[kTransposed]);
      if (!transposed || Scalar::From(*transposed).ToBool() ||
          facts_.Of(node.inputs[0]).rank != facts_.Of(node.inputs[kWeight]).rank)
        return kNoVar;
      for (const auto input : {kScale, kStride, kPadding, kDilation, kGroups})
        operands.push_back(node.inputs[input]);
    }
    const Var layer = builder.Call(packed::kPacker, operands);
    return layer != kNoVar && function_.constant(layer) ? layer : kNoVar;
  }

  // For what only selects, moves or clamps values that have these parameters already.
  Var InSameSteps(Builder& builder, Var real, Parameters to) const {
    const Node* node = Maker(real);
    if (!node) return kNoVar;
    if (bytes_.contains(real)) return ParametersOf(*node) == to ? bytes_.at(real) : kNoVar;
    const bool keeps_steps = node->Is("aten::clamp") || node->Is("aten::relu") ||
                             node->Is("aten::max_pool2d") || node->Is("aten::flatten.using_ints") ||
                             node->Is("aten::reshape");
    if (!keeps_steps || !bytes_.contains(node->inputs[0])) return kNoVar;
    ir::Vars operands = node->inputs;
    operands[0] = InSameSteps(builder, operands[0], to);
    return builder.Call(node->op->name(), operands);
  }

  // The quantized form of `real`, from integers alone if it can be.
  Var Quantized(Builder& builder, Var real, Parameters to) {
    if (const Var kept = InSameSteps(builder, real, to); kept != kNoVar) return kept;
    const Node* node = Maker(real);
    Value clamp = Value::NewList({"none", -HUGE_VAL, HUGE_VAL});
    const Var epilogue = node ? epilogues_.Apply(*node, builder) : kNoVar;
    if (epilogue != kNoVar && function_.constant(epilogue) &&
        function_.constant(epilogue)->ItemAt(0).AsString() == "clamp") {
      clamp = *function_.constant(epilogue);
      node = Maker(node->inputs[0]);
    }
    const double low = Scalar::From(clamp.ItemAt(1)).ToFloat(),
                 high = Scalar::From(clamp.ItemAt(2)).ToFloat();
    const auto bytes = [&](size_t input) {
      const auto found = bytes_.find(node->inputs[input]);
      return Term::Of(found == bytes_.end() ? kNoVar : found->second);
    };
    Var result = kNoVar;
    if (node && (node->Is(packed::kPlainConvolution) || node->Is("aten::linear")) && low <= high) {
      result = builder.Call("mrt::byte_layer", {bytes(0),
                                                Term::Of(LayerOf(builder, *node)),
                                                {},
                                                clamp.ItemAt(0),
                                                low,
                                                high,
                                                to.scale,
                                                to.zero_point,
                                                false});
    } else if (node && node->Is("aten::add.Tensor") && facts_.Of(node->inputs[2]).value == 1 &&
               (low == 0 || low == -HUGE_VAL) && high == HUGE_VAL) {
      result = builder.Call(low == 0 ? "quantized::add_relu" : "quantized::add",
                            {bytes(0), bytes(1), to.scale, to.zero_point});
    }
    if (result != kNoVar) {
      ir::Location& location = builder.nodes.back().location;
      location = environment_.program.modules.Fuse(node->location, Maker(real)->location, false);
      return result;
    }
    builder.nodes.clear();
    if (!facts_.Of(real).Is(DType::kFloat32)) return kNoVar;
    return builder.Call("aten::quantize_per_tensor", {Term::Of(real), to.scale, to.zero_point,
                                                      static_cast<int>(DType::kQUInt8)});
  }

  // The file's own quantizing stays, for whatever else reads its integers. Mostly nothing does.
  void Append(const Node& node, ir::Block& block) {
    Builder builder(environment_, function_, facts_, node.location);
    const bool is_free = (node.Is(kQuantize) || node.Is(kDequantize)) &&
                         !aliases_.MayChange(node.outputs[0]) &&
                         !aliases_.MayChange(node.inputs[0]) && shown_[node.outputs[0]] == 0;
    const std::optional<Parameters> parameters = is_free ? ParametersOf(node) : std::nullopt;
    const Node* source = parameters && node.Is(kDequantize) ? Maker(node.inputs[0]) : nullptr;
    if (parameters && node.Is(kQuantize)) {
      const Var quantized = Quantized(builder, node.inputs[0], *parameters);
      if (quantized != kNoVar) stored_[node.outputs[0]] = quantized;
    } else if (source && stored_.contains(node.inputs[0]) && ParametersOf(*source) == parameters &&
               function_.facts(node.outputs[0]).Is(DType::kFloat32) &&
               builder.Call("aten::dequantize.self", ir::Vars{stored_[node.inputs[0]]}) != kNoVar &&
               !builder.nodes.empty()) {
      bytes_[node.outputs[0]] = stored_[node.inputs[0]];
      builder.nodes.back().outputs = node.outputs;
      return block.nodes.push_back(std::move(builder.nodes.back()));
    }
    std::ranges::move(builder.nodes, std::back_inserter(block.nodes));
    block.nodes.push_back(node);
  }

  const Environment& environment_;
  ir::Function& function_;
  Inference facts_;
  Identities epilogues_;
  const Aliases aliases_;
  const FlowGraph::Marks shown_;
  std::map<Var, const Node*> makers_;
  std::map<Var, Var> stored_;  // The quantized tensor for each of the file's tensors of integers,
  std::map<Var, Var> bytes_;   // and for each that it has dequantized.
};

}  // namespace

void UseInt8Layers(const Environment& environment, ir::Function& function) {
  bool has_widening = false;
  ir::ForEachNode(function.body,
                  [&](const Node& node) { has_widening |= node.op && node.op->signature.widens; });
  if (has_widening) Int8Rewriter(environment, function).Run();
}

}  // namespace mrt::passes
