#include "cc/runtime/recording/composite.h"

#include <algorithm>

namespace mrt {
namespace {

constexpr std::string_view kAten = "aten::";

}  // namespace

std::vector<Tensor> Composite::Decompose() {
  if (!name().starts_with(kAten) || arguments_.empty()) return {};
  // Rules are for plain tensors, not for quantized or nested ones.
  if (arguments_[0].is(Value::kTensor) && input().attachment()) return {};
  const std::string word = Concat(" ", name().substr(kAten.size()), " ");
  for (const std::span<const CompositeRule> rules :
       {AttentionComposites(), EinsumComposites(), FormulaComposites(), RecurrentComposites(),
        SpatialComposites()}) {
    for (const CompositeRule& rule : rules) {
      if (Concat(" ", rule.names).find(word) != std::string::npos) return rule.apply(*this);
    }
  }
  return {};
}

Value Composite::operator[](std::string_view parameter) const {
  const std::vector<Parameter>& parameters = op_.signature.parameters;
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return found == parameters.end() ? Value() : arguments_[found - parameters.begin()];
}

Value Composite::Step(std::string_view name, std::vector<Value> arguments) {
  return recorder_.Call(Concat(kAten, name), std::move(arguments));
}

}  // namespace mrt
