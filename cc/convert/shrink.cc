#include "cc/convert/shrink.h"

#include <fnmatch.h>

#include <algorithm>
#include <span>

#include "cc/ops/small/rounding.h"
#include "cc/passes/inference.h"
#include "cc/runtime/inspect.h"

namespace mrt {
namespace {

using ops::Element;
using ops::Layer;

struct Width {
  Element element;
  double most_error;  // Trained weights have about half of it. Beyond it, the next width is tried.
};
constexpr Width kWidths[] = {
    {Element::kInt4, 0.15}, {Element::kInt8, 0.015}, {Element::kFloat16, 0.001}};

// A first layer reads pixels or samples, whose small differences matter.
constexpr int64_t kLeastInputs = 16;

// Transposed convolutions have no small form.
const Layer* AsLayer(const Value& value) {
  const Layer* layer = value.is(Value::kObject)
                           ? dynamic_cast<const Layer*>(value.AsObject().native.get())
                           : nullptr;
  return layer && layer->weights.layout != ops::PackedLayout::kTransposedPanels ? layer : nullptr;
}

bool ReadsTable(const ir::Node& node) { return node.Is("aten::embedding"); }

bool IsTable(const Value& value) {
  if (!value.is(Value::kTensor)) return false;
  const Tensor& table = value.AsTensor();
  return table.storage()->is_frozen() && table.rank() == 2 && table.numel() > 0 &&
         IsFloating(table.dtype()) && table.element_size() <= 4;
}

// An operand is one weight, or for a recurrent layer a tuple of them.
std::span<const Value> PartsOf(const Value& operand) {
  return operand.is(Value::kTuple) ? std::span(operand.AsSequence()) : std::span(&operand, 1);
}

bool Matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
         fnmatch((pattern + ".*").c_str(), name.c_str(), 0) == 0;
}

struct Storing {
  std::string kind;
  int64_t bytes;
};

Storing StoringOf(const Value& weight) {
  const Layer* layer = AsLayer(weight);
  const Tensor& data = layer ? layer->weights.data : weight.AsTensor();
  const ops::SmallParts* parts = layer ? ops::SmallPartsOf(*layer) : nullptr;
  const char* kind = layer ? ops::ElementName(*layer) : DTypeName(data.dtype());
  if (!parts) return {kind, data.SpanInBytes()};
  return {kind, data.SpanInBytes() + parts->scales.SpanInBytes() +
                    (parts->is_rounded() ? parts->depth_scales.SpanInBytes() : 0)};
}

}  // namespace

Shrinker::Weight* Shrinker::Note(const Value& value, const std::string& name) {
  Weight*& weight = by_identity_[value.identity()];
  if (!weight) weight = &weights_.emplace_back(value);
  if (std::ranges::count(weight->names, name) == 0) weight->names.push_back(name);
  return weight;
}

void Shrinker::Survey(const ir::Function& function) {
  Weight* last = nullptr;
  ir::ForEachNode(function.body, [&](const ir::Node& node) {
    std::vector<const Value*> found;
    for (const ir::Var input : node.inputs) {
      if (!node.op || !function.constant(input)) continue;
      for (const Value& part : PartsOf(*function.constant(input))) {
        if (AsLayer(part) || (ReadsTable(node) && IsTable(part))) found.push_back(&part);
      }
    }
    if (found.empty()) return;
    // A chain has its last layer's weights first.
    const std::vector<std::string> names = model_.ModulesOf(node.location).layers;
    if (names.size() > 1) std::ranges::rotate(found, found.begin() + 1);
    for (size_t i = 0; i < found.size(); ++i) {
      last = Note(*found[i], names[std::min(i, names.size() - 1)]);
      last->is_outermost |= ReadsTable(node);
    }
  });
  if (last) last->is_outermost = true;
}

bool Shrinker::IsKept(const Weight& weight) const {
  return std::ranges::any_of(options_.kept_layers, [&](const std::string& pattern) {
    return std::ranges::any_of(weight.names,
                               [&](const std::string& name) { return Matches(pattern, name); });
  });
}

void Shrinker::Shrink(Weight& weight) {
  const Layer* layer = AsLayer(weight.original);
  const Dims& sizes = layer ? layer->weights.sizes : weight.original.AsTensor().sizes();
  weight.reason =
      IsKept(weight)                           ? "kept"
      : layer && layer->weights.is_quantized() ? "small already"
      : ElementCount(sizes) < passes::kLeastSmallWeight || (layer && layer->filter.IsDepthwise())
          ? "too small"
      : layer && layer->filter.inputs < kLeastInputs ? "sensitive"
                                                     : nullptr;
  if (weight.reason) return;
  const Ref<const Layer> source =
      layer ? Ref<const Layer>::Share(layer)
            : Layer::Pack(context_, ops::Filter::OfMatrix(sizes), weight.original.AsTensor(), {});
  const size_t first =
      static_cast<size_t>(WeightKind::kInt4) - static_cast<size_t>(options_.weights);
  // Trained convolutions have so many dead inputs that such scales do harm.
  const bool scales_inputs = sizes.size() == 2 && !weight.is_outermost;
  for (const Width& width : std::span(kWidths).subspan(first)) {
    if (width.element != Element::kInt4 || !weight.is_outermost) {
      ops::RoundedLayer rounded =
          ops::RoundWeights(context_, *source, width.element, scales_inputs);
      const Value shrunk = Layer::Wrap(std::move(rounded.layer));
      if (StoringOf(shrunk).bytes > StoringOf(weight.original).bytes * 9 / 10) {
        if (!weight.reason) weight.reason = "small already";
        return;
      }
      if (rounded.error <= width.most_error) {
        weight.shrunk = shrunk;
        weight.error = rounded.error;
        return;
      }
    }
    weight.reason = "sensitive";
  }
}

void Shrinker::ShrinkAll() {
  for (const std::string& pattern : options_.kept_layers) {
    const auto matches = [&](const std::string& name) { return Matches(pattern, name); };
    MRT_CHECK(
        std::ranges::any_of(
            weights_, [&](const Weight& one) { return std::ranges::any_of(one.names, matches); }),
        "no layer with weights matches the pattern '", pattern, "'");
  }
  context_.BeginCall({}, InterruptScope::current());
  for (int64_t done = 0; Weight & weight : weights_) {
    options_.progress("shrinking", done++, std::ssize(weights_));
    try {
      Shrink(weight);
    } catch (const Error& error) {
      Fail(error.code(), "cannot shrink layer ", done - 1, ", '", weight.names[0],
           "': ", error.what());
    }
  }
}

Value Shrinker::Replaced(const Value& value) const {
  const auto found = by_identity_.find(value.identity());
  return found == by_identity_.end() || found->second->shrunk.is_none() ? value
                                                                        : found->second->shrunk;
}

const ir::Function& Shrinker::Rewritten(const ir::Function& function) {
  ir::Function& copy = rewritten_.emplace_back(function);
  for (ir::Variable& variable : copy.variables) {
    if (!variable.constant || !std::ranges::any_of(PartsOf(*variable.constant), AsLayer)) continue;
    std::vector<Value> parts;
    for (const Value& part : PartsOf(*variable.constant))
      parts.push_back(AsLayer(part) ? Replaced(part) : part);
    variable.constant = variable.constant->is(Value::kTuple) ? Value::NewTuple(parts) : parts[0];
    variable.constant->identity()->Freeze();
  }
  // Other operators may read a table as it is. A packed one gives float32.
  ir::ForEachBlock(copy.body, [&](ir::Block& block) {
    for (ir::Node& given : std::exchange(block.nodes, {})) {
      ir::Node& node = block.nodes.emplace_back(std::move(given));
      const Value* table = ReadsTable(node) ? copy.constant(node.inputs[0]) : nullptr;
      if (!table || !IsTable(*table) || !AsLayer(Replaced(*table))) continue;
      const DType dtype = table->AsTensor().dtype();
      node.inputs[0] = copy.NewConstant(Replaced(*table));
      if (dtype == DType::kFloat32) continue;
      const ir::Var wide = copy.NewVar();
      ir::Node cast =
          copy.MakeCall(*model_.operators().Find("aten::to.dtype"),
                        {wide, copy.NewConstant(static_cast<int>(dtype))}, node.location);
      cast.outputs[0] = std::exchange(node.outputs[0], wide);
      block.nodes.push_back(std::move(cast));
    }
  });
  return copy;
}

Value Shrinker::Report() const {
  std::vector<Value> layers;
  for (const Weight& weight : weights_) {
    const Layer* layer = AsLayer(weight.original);
    const Storing now = StoringOf(Replaced(weight.original));
    layers.push_back(MakeRecord(
        {{"name", weight.names[0]},
         {"shape",
          Value::NewIntList(layer ? layer->weights.sizes : weight.original.AsTensor().sizes())},
         {"weights", now.kind},
         {"size_before", StoringOf(weight.original).bytes},
         {"size", now.bytes},
         {"error", weight.error},
         {"reason", weight.reason ? Value(weight.reason) : Value()}}));
  }
  return Value::NewList(std::move(layers));
}

}  // namespace mrt
