#include "cc/ops/operator.h"

#include <algorithm>
#include <cstring>

namespace mrt {
namespace {

std::string_view UpTo(const char* text, const char* stops) {
  return {text, std::strcspn(text, stops)};
}

// An entry that ends in @N serves only files below version N.
bool Serves(const char* signature, int version) {
  const char* end = signature + UpTo(signature, "@(").size();
  return *end != '@' || version < ParseInteger(UpTo(end + 1, "("));
}

}  // namespace

void OperatorSet::Define(Signature signature,
                         std::shared_ptr<const Implementation> implementation) {
  Operator& op = defined_[signature.name];
  op = {std::move(signature), implementation.get()};
  defined_implementations_.push_back(std::move(implementation));
}

std::span<const OperatorTable::Entry> OperatorSet::EntriesNamed(std::string_view base_name) const {
  const auto name_of = [&](const Entry& entry) {
    return UpTo(table_.signatures + entry.signature, ".@(");
  };
  const auto first =
      std::partition_point(table_.entries.begin(), table_.entries.end(),
                           [&](const Entry& entry) { return name_of(entry) < base_name; });
  return {first, std::find_if(first, table_.entries.end(),
                              [&](const Entry& entry) { return name_of(entry) != base_name; })};
}

const Operator* OperatorSet::Parsed(const Entry& entry) {
  if (const auto found = parsed_.find(&entry); found != parsed_.end()) return &found->second;
  Operator op{Signature::Parse(table_.signatures + entry.signature),
              table_.implementations[entry.implementation], entry.form, table_.call_derived,
              entry.type_rule == 0 ? nullptr : *table_.type_rules[entry.type_rule]};
  if (op.form == Form::kInPlace) {
    Signature pure = op.signature;
    pure.parameters[0].access = Parameter::kRead;
    op.without_write = std::make_unique<Operator>(
        Operator{std::move(pure), op.implementation, Form::kInPlaceAvoided, op.call_derived});
  }
  return &parsed_.emplace(&entry, std::move(op)).first->second;
}

const Operator* OperatorSet::Find(std::string_view name, int version) {
  if (const auto found = defined_.find(name); found != defined_.end()) return &found->second;
  // An old meaning stands before the current one.
  for (const Entry& entry : EntriesNamed(name.substr(0, name.find('.')))) {
    const char* text = table_.signatures + entry.signature;
    if (UpTo(text, "@(") == name && Serves(text, version)) return Parsed(entry);
  }
  return nullptr;
}

const Operator* OperatorSet::FindImplemented(std::string_view name) {
  const Operator* op = Find(name);
  return op && op->implementation ? op : nullptr;
}

const Operator* OperatorSet::Unknown(std::string_view name, size_t result_count) {
  Operator& op = unknown_[{std::string(name), result_count}];
  if (op.signature.variadic) return &op;
  op.signature.name = name;
  op.signature.results.assign(result_count, Type::Of(Type::kAny));
  op.signature.variadic = true;
  op.signature.effect = true;
  return &op;
}

std::vector<const Operator*> OperatorSet::Overloads(std::string_view base_name, int version) {
  std::vector<const Operator*> overloads;
  const auto add = [&](const Operator* op) {
    if (op && std::find(overloads.begin(), overloads.end(), op) == overloads.end())
      overloads.push_back(op);
  };
  std::string_view previous;  // An old meaning stands before the current one.
  for (const Entry& entry : EntriesNamed(base_name)) {
    const char* text = table_.signatures + entry.signature;
    const std::string_view name = UpTo(text, "@(");
    if (name == previous || !Serves(text, version)) continue;
    previous = name;
    add(defined_.contains(name) ? Find(name) : Parsed(entry));
  }
  for (const auto& [name, op] : defined_) {
    if (op.signature.base_name() == base_name) add(&op);
  }
  return overloads;
}

const Operator* OperatorSet::SourceOf(const Operator& derived) {
  std::string name(derived.signature.base_name());
  if (derived.form == Form::kOnCopy) {
    name += '_';
  } else if (name.ends_with('_')) {
    name.pop_back();
  }
  for (const Entry& entry : EntriesNamed(name)) {
    if (entry.form != Form::kDirect ||
        table_.implementations[entry.implementation] != derived.implementation)
      continue;
    const Operator* source = Parsed(entry);
    const auto same_type = [](const Parameter& a, const Parameter& b) {
      return *a.type == *b.type;
    };
    if (std::ranges::equal(source->signature.parameters, derived.signature.parameters, same_type))
      return source;
  }
  return nullptr;
}

}  // namespace mrt
