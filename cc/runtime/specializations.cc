#include "cc/runtime/specializations.h"

#include <algorithm>
#include "cc/passes/aliases.h"

namespace mrt {
namespace {

// A check of the rules gets all sizes but the first, so that it tries both numbers and symbols.
Facts TypeOf(const Value& argument, bool with_sizes) {
  Facts facts = argument.is(Value::kTensor) ? Facts::Of(argument).OnlySizes() : Facts();
  std::fill_n(facts.sizes.begin(),
              with_sizes ? std::min<size_t>(facts.sizes.size(), 1) : facts.sizes.size(), kUnknown);
  return facts;
}

}  // namespace

std::unique_ptr<Methods::Choice> Specializations::Optimize(Methods& methods,
                                                           ir::Function& function) {
  std::optional<ir::Function> folded =
      passes::Optimize(methods.environment(), methods.compiler().passes, function);
  return folded ? std::make_unique<Specializations>(methods, *std::move(folded)) : nullptr;
}

std::unique_ptr<const vm::Code> Specializations::Compile(std::span<const Value> arguments) const {
  ir::Function function = folded_;
  const passes::Aliases aliases(function, methods_.mutability());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ir::Var parameter = function.body.parameters[i];
    if (!aliases.MayChange(parameter, passes::kReshapes))
      function.variables[parameter].facts =
          std::make_shared<Facts>(TypeOf(arguments[i], knows_sizes_));
  }
  try {
    passes::Optimize(methods_.environment(), methods_.compiler().passes, function);
  } catch (const Error&) {
    Checkpoint();
    return nullptr;  // As when the model's memory is used up. The general code is there already.
  }
  return methods_.Publish(std::move(function));
}

const vm::Code* Specializations::For(std::span<const Value> arguments) {
  Dims key;
  for (const Value& argument : arguments) {
    const Facts type = TypeOf(argument, knows_sizes_);
    key.push_back(type.dtype ? type.rank * kDTypeCount + static_cast<int>(*type.dtype) : -1);
    if (knows_sizes_) key.append(type.sizes.begin(), type.sizes.end());
  }
  const auto find = [&]() -> const Variant* {
    const std::span known(variants_.data(), count_.load(std::memory_order_acquire));
    const auto found = std::ranges::find(known, key, &Variant::key);
    return found == known.end() ? nullptr : &*found;
  };
  if (const Variant* variant = find()) return variant->code.get();
  if (count_ == variants_.size()) return nullptr;

  const std::lock_guard lock(methods_.compiler().mutex);
  if (const Variant* variant = find()) return variant->code.get();
  if (count_ == variants_.size()) return nullptr;
  variants_[count_] = {key, Compile(arguments)};
  methods_.compiler().evaluator.context().allocator().Trim();
  return variants_[count_.fetch_add(1, std::memory_order_release)].code.get();
}

}  // namespace mrt
