#include "cc/runtime/recording/composite.h"

#include "cc/formats/megengine/writer/rules.h"
#include "cc/ops/call.h"

namespace mrt {
namespace {

constexpr std::string_view kAten = "aten::";

}  // namespace

Composite::Composite(Recorder& recorder, const Operator& op, Arguments arguments)
    : recorder_(recorder), call_{&op, ArgumentList(arguments).values()} {}

std::vector<Tensor> Composite::Decompose() {
  if (!call_.op->name().starts_with(kAten)) return {};
  const CompositeRule* rule =
      megengine::FindRule({AttentionComposites(), EinsumComposites(), FormulaComposites(),
                           RecurrentComposites(), SpatialComposites()},
                          name());
  // Rules are for plain tensors, not for quantized or nested ones.
  if (!rule || (arguments()[0].is(Value::kTensor) && input().attachment())) return {};
  return rule->apply(*this);
}

std::string_view Composite::name() const {
  return std::string_view(call_.op->name()).substr(kAten.size());
}

Value Composite::Step(std::string_view name, std::vector<Value> arguments) {
  return recorder_.Call(Concat(kAten, name), std::move(arguments));
}

}  // namespace mrt
