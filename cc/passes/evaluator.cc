#include "cc/passes/evaluator.h"

#include <bit>

namespace mrt::passes {
namespace {

// Of the value and, for a container, of its items; deeper levels are left out.
int64_t ShallowBytes(const Value& value, bool with_items = true) {
  if (value.is(Value::kTensor)) return value.AsTensor().storage()->size();
  if (value.is(Value::kString)) return value.AsString().size();
  if (!value.is_container() || !with_items) return 0;
  int64_t bytes = 0;
  for (const Value& item : value.AsContainer().items())
    bytes += sizeof item + ShallowBytes(item, false);
  return bytes;
}

int64_t ShallowBytes(const std::vector<Value>& values) {
  int64_t bytes = 0;
  for (const Value& value : values) bytes += ShallowBytes(value);
  return bytes;
}

// A weight is known by its address. A vector is known by its contents, because passes compute them.
void AppendKey(std::string& key, const Value& value) {
  if (value.is(Value::kFloat)) AppendText(key, std::bit_cast<uint64_t>(value.AsFloat()));
  if (value.is(Value::kList)) {
    for (const Value& item : value.AsSequence()) AppendKey(key, item);
    key += ']';
    return;
  }
  key += Concat(value, ";");
  if (!value.is(Value::kTensor)) return;
  const Tensor& tensor = value.AsTensor();
  if (tensor.rank() == 1 && tensor.IsContiguous()) {
    key.append(reinterpret_cast<const char*>(tensor.bytes()),
               tensor.numel() * tensor.element_size());
  } else {
    key += Concat(reinterpret_cast<uintptr_t>(tensor.bytes()), tensor.strides());
  }
}

}  // namespace

std::optional<std::vector<Value>> Evaluator::TryFold(const Operator& op,
                                                     const std::vector<Value>& arguments) {
  constexpr int64_t kFreeBytes = 16 << 20;
  constexpr int64_t kMostGrowth = 8;
  // An operator checks for an interrupt every few milliseconds at least, and often every 32 KiB.
  constexpr int64_t kBytesPerCheck = 32 << 10, kMostWastedChecks = 4096;
  if (wasted_checks_ > kMostWastedChecks) return std::nullopt;
  const auto attempt = [&](int64_t budget) {
    // A context of its own holds the operator to a budget before it allocates.
    Context bounded(1, budget);
    bounded.BeginCall({}, InterruptScope::current());
    bounded.interrupt().Ration(budget / kBytesPerCheck);
    std::vector<Value> results = Call(op, bounded, arguments);
    // Many folds that each just get by would take as long as one that does not.
    wasted_checks_ +=
        std::max<int64_t>(kFreeBytes / kBytesPerCheck / 2 - bounded.interrupt().checks_left(), 0);
    int64_t made = bounded.allocator().statistics().live_bytes;
    for (const Value& result : results) {
      if (!result.is(Value::kTensor) && result.identity() && result.identity()->is_unique())
        made += ShallowBytes(result);
    }
    context_.allocator().CheckAffordable(folded_bytes_ + made);
    folded_bytes_ += made;
    return results;
  };
  // Measuring a large table would take longer than most of what is done with it.
  for (const bool measured : {false, true}) {
    try {
      return attempt(kFreeBytes + (measured ? kMostGrowth * ShallowBytes(arguments) : 0));
    } catch (const Error& error) {
      Checkpoint();
      const bool is_long = error.code() == ErrorCode::kDeadlineExceeded;
      if (is_long) wasted_checks_ += kFreeBytes / kBytesPerCheck;
      if (error.code() != ErrorCode::kLimitExceeded && !is_long) break;
    }
  }
  return std::nullopt;
}

Value Evaluator::Pack(const Operator& op, const std::vector<Value>& arguments) {
  return Remember(&op, arguments, [&] { return Call(op, context_, arguments)[0]; });
}

Value Evaluator::Share(const std::vector<Value>& sources, FunctionRef<Value()> make) {
  return Remember(nullptr, sources, make);
}

Value Evaluator::Remember(const Operator* op, const std::vector<Value>& arguments,
                          FunctionRef<Value()> make) {
  Checkpoint();
  std::string key = op ? op->name() : "";
  for (const Value& argument : arguments) AppendKey(key, argument);
  Packed& packed = packed_[key];
  if (packed.result.is_none()) packed = {op, arguments, make()};
  origins_[packed.result.identity()] = &packed;
  return packed.result;
}

const Evaluator::Packed* Evaluator::Origin(const Object& object) const {
  const auto found = origins_.find(&object);
  return found == origins_.end() ? nullptr : found->second;
}

}  // namespace mrt::passes
