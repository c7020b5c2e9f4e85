#include "cc/formats/pt2/attributes.h"

#include "cc/base/interrupt.h"

namespace mrt::pt2 {
namespace {

constexpr const char* kModuleClass = "__torch__.torch.nn.Module";

uint32_t AddSlot(Object& module, std::string name, Value value) {
  const uint32_t slot = module.slot_names.size();
  module.slot_names.push_back(std::move(name));
  module.SetSlot(slot, std::move(value));
  return slot;
}

bool IsSameView(const Tensor& a, const Tensor& b) {
  return a.storage().get() == b.storage().get() && HaveSameLayout(a, b);
}

}  // namespace

// The mode is fixed in the graph: eval() would change nothing.
Attributes::Attributes() { AddSlot(root_.AsObject(), "training", false); }

Places Attributes::Add(const std::string& method, const Weights& weights) {
  Places places;
  for (const auto& [name, view] : weights) {
    Checkpoint();
    const Tensor& first = tied_.emplace(view.storage().get(), view).first->second;
    const Tensor& weight = IsSameView(first, view) ? first : view;
    Dims& place = places[name] = Place(name, weight);
    if (place.empty())
      place.push_back(AddSlot(root_.AsObject(), Concat(method, ":", name), weight));
  }
  return places;
}

Dims Attributes::Place(const std::string& name, const Tensor& weight) {
  Dims place;
  Value owner = root_;
  for (size_t start = 0, end = 0; end < name.size() || place.empty(); start = end + 1) {
    if (!owner.is(Value::kObject)) return {};
    CheckNesting(std::ssize(place) + 2, "a module");
    end = std::min(name.find('.', start), name.size());
    const auto [slot, is_new] = slots_.emplace(name.substr(0, end), 0);
    if (is_new) {
      slot->second =
          AddSlot(owner.AsObject(), name.substr(start, end - start),
                  end == name.size() ? Value(weight) : Make<Object>(Type::Named(kModuleClass)));
    }
    place.push_back(slot->second);
    owner = owner.AsObject().slot(slot->second);
  }
  return owner.is(Value::kTensor) && IsSameView(owner.AsTensor(), weight) ? place : Dims();
}

}  // namespace mrt::pt2
