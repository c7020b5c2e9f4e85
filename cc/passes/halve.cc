// Each rewritten node gets a float16 twin for its result, and a cast of that stands for the result
// itself. Readers that can take the twin do, and the casts that nothing reads any more are dropped.
#include <algorithm>
#include <map>

#include "cc/passes/aliases.h"
#include "cc/passes/builder.h"
#include "cc/passes/packed.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

class Halver {
 public:
  Halver(const Environment& environment, ir::Function& function)
      : environment_(environment),
        function_(function),
        facts_(function, environment.mutability),
        aliases_(function, environment.mutability) {}

  void Halve(ir::Block& block) {
    for (Node& node : std::exchange(block.nodes, {})) {
      for (ir::Block& inner : node.blocks) Halve(inner);
      if (node.kind == Node::kNewList && !aliases_.MayChange(node.outputs[0]))
        lists_[node.outputs[0]] = node.inputs;
      if (node.op && node.op->signature.base_name() == "aten::size")
        node.inputs[0] = TwinOr(node.inputs[0]);
      Builder builder(environment_, function_, facts_, node.location);
      if (std::optional<Node> twin = TwinOf(node, builder)) {
        const Var half = twin->outputs[0] = function_.NewVar();
        builder.nodes.push_back(*std::move(twin));
        if (builder.Call("aten::to.dtype", {Term::Of(half), static_cast<int>(DType::kFloat32)}) !=
            kNoVar) {
          Facts known = function_.facts(node.outputs[0]).OnlySizes();
          known.dtype = DType::kFloat16;
          function_.variables[half].facts = std::make_shared<Facts>(std::move(known));
          builder.nodes.back().outputs = node.outputs;
          std::ranges::move(builder.nodes, std::back_inserter(block.nodes));
          twins_[node.outputs[0]] = half;
          continue;
        }
      }
      block.nodes.push_back(std::move(node));
    }
  }

 private:
  Var TwinOr(Var var) const { return twins_.contains(var) ? twins_.at(var) : var; }

  // Its result is the same in any dtype.
  static bool OnlyMoves(const Node& node) {
    const std::string_view name = node.op->signature.base_name();
    return (node.op->signature.view && name != "aten::view") || name == "aten::reshape" ||
           name == "aten::flatten" || name == "aten::contiguous" ||
           name == "aten::upsample_nearest2d" || name == "mrt::distinct_heads";
  }

  std::optional<Node> TwinOf(const Node& node, Builder& builder) {
    if (!node.op || node.outputs.size() != 1 || !function_.variables[node.outputs[0]].any_layout ||
        aliases_.MayChange(node.outputs[0]))
      return std::nullopt;
    const bool is_layer = node.Is(packed::kConvolution) || node.Is(packed::kLinear);
    const bool is_attention = node.Is("mrt::attention");
    const Facts& result = function_.facts(node.outputs[0]);
    function_.misses_facts |= (is_layer || is_attention) && !result.dtype;
    const auto reading = [&](Var first) {
      Node twin = node;
      twin.inputs[0] = first;
      return twin;
    };
    if (is_layer || is_attention) {
      Node twin = node;
      twin.op = environment_.operators.FindImplemented(is_layer ? "mrt::half_layer"
                                                                : "mrt::half_attention");
      if (!twin.op || !result.Is(DType::kFloat32)) return std::nullopt;
      if (is_layer) twin.inputs.resize(packed::kLayout);
      for (size_t i = 0; i < 3; ++i) twin.inputs[i] = TwinOr(node.inputs[i]);
      return twin;
    }
    if (node.Is("aten::cat") && lists_.contains(node.inputs[0])) {
      ir::Vars parts = lists_.at(node.inputs[0]);
      if (parts.empty() ||
          !std::ranges::all_of(parts, [&](Var part) { return twins_.contains(part); }))
        return std::nullopt;
      for (Var& part : parts) part = twins_.at(part);
      return reading(builder.List(parts));
    }
    if (!OnlyMoves(node) || !twins_.contains(node.inputs[0])) return std::nullopt;
    return reading(twins_.at(node.inputs[0]));
  }

  const Environment& environment_;
  ir::Function& function_;
  Inference facts_;
  const Aliases aliases_;
  std::map<Var, Var> twins_;
  std::map<Var, ir::Vars> lists_;
};

}  // namespace

void Halve(const Environment& environment, ir::Function& function) {
  Halver(environment, function).Halve(function.body);
}

}  // namespace mrt::passes
