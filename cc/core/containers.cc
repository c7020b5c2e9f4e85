#include <algorithm>
#include <bit>

#include "cc/core/value.h"

namespace mrt {
namespace {

size_t HashKey(const Value& key) {
  const auto mix = [](uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    return static_cast<size_t>(bits ^ bits >> 32);
  };
  // Adding zero gives -0.0 the bits of 0.0, which it equals.
  const auto mix_float = [&](double value) { return mix(std::bit_cast<uint64_t>(value + 0.0)); };
  switch (key.kind()) {
    case Value::kBool:
      return key.AsBool();
    case Value::kInt:
      return mix(key.AsInt());
    case Value::kFloat:
      return mix_float(key.AsFloat());
    case Value::kComplex:
      return mix_float(key.AsComplex().real) + 3 * mix_float(key.AsComplex().imag);
    case Value::kString:
      return std::hash<std::string_view>()(key.AsString());
    case Value::kDevice:
      return std::hash<std::string_view>()(key.AsDevice());
    case Value::kTensor:
      return mix(reinterpret_cast<uintptr_t>(key.identity()));
    default:
      Fail(ErrorCode::kInvalidArgument, key, " cannot be the key of a dict");
  }
}

bool SameKey(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  switch (a.kind()) {
    case Value::kBool:
      return a.AsBool() == b.AsBool();
    case Value::kInt:
      return a.AsInt() == b.AsInt();
    case Value::kFloat:
      return a.AsFloat() == b.AsFloat();
    case Value::kComplex:
      return a.AsComplex() == b.AsComplex();
    case Value::kString:
      return a.AsString() == b.AsString();
    case Value::kDevice:
      return a.AsDevice() == b.AsDevice();
    default:
      return a.identity() == b.identity();
  }
}

// Leaves room for at least half as many entries again.
size_t BucketsFor(size_t entries) { return std::bit_ceil(std::max<size_t>(8, 3 * entries)); }

}  // namespace

std::vector<Value>& Container::mutable_items() {
  MRT_REQUIRE(!is_frozen(), kUnsupported,
              "cannot change a value that the model shares between sessions");
  return items_;
}

void Container::Destroy() noexcept {
  for (Container* dying = this; dying;) {
    Container* next = dying->next_to_destroy_;
    for (Value& item : dying->items_) {
      if (!item.is_container()) continue;
      auto* child = static_cast<Container*>(item.heap_);
      item.kind_ = Value::kNone;
      if (child->Unreference()) child->next_to_destroy_ = std::exchange(next, child);
    }
    delete dying;
    dying = next;
  }
}

// The buckets shrink with the entries, or a dict that was once large would stay slow to read.
void Container::CloseGaps() const {
  auto& dict = const_cast<Dict&>(static_cast<const Dict&>(*this));
  dict.Rehash(std::min(dict.buckets_.size(), BucketsFor(dict.size())));
}

// A gap keeps its bucket, and matches no key.
size_t Dict::Probe(const Value& key) const {
  const size_t mask = buckets_.size() - 1;
  size_t bucket = HashKey(key) & mask;
  while (buckets_[bucket] != 0 && !SameKey(items_[2 * size_t{buckets_[bucket] - 1}], key)) {
    bucket = (bucket + 1) & mask;
  }
  return bucket;
}

void Dict::Rehash(size_t bucket_count) {
  items_.reserve(bucket_count);
  buckets_.assign(bucket_count, 0);
  size_t kept = 0;
  for (size_t i = 0; i < items_.size(); i += 2) {
    if (items_[i].is_none()) continue;
    buckets_[Probe(items_[i])] = kept / 2 + 1;
    std::swap(items_[kept++], items_[i]);
    std::swap(items_[kept++], items_[i + 1]);
  }
  items_.resize(kept);
  gaps_ = first_ = 0;
}

const Value* Dict::Find(const Value& key) const {
  const size_t entry = buckets_.empty() ? 0 : buckets_[Probe(key)];
  return entry == 0 ? nullptr : &items_[2 * entry - 1];
}

void Dict::Set(Value key, Value value) {
  std::vector<Value>& entries = mutable_items();
  if (is_full()) Rehash(BucketsFor(size()));
  uint32_t& entry = buckets_[Probe(key)];
  if (entry == 0) {
    entries.push_back(std::move(key));
    entries.emplace_back();
    entry = entries.size() / 2;
  }
  entries[2 * size_t{entry} - 1] = std::move(value);
}

bool Dict::Erase(const Value& key) {
  std::vector<Value>& entries = mutable_items();
  const Value* found = Find(key);
  if (!found) return false;
  std::fill_n(entries.begin() + (found - entries.data()) - 1, 2, Value());
  ++gaps_;
  while (2 * size_t{first_} < entries.size() && first_key().is_none()) ++first_;
  return true;
}

void Dict::Clear() {
  mutable_items().clear();
  buckets_.clear();
  gaps_ = first_ = 0;
}

Ref<Object> Object::Wrap(std::string class_name, Ref<const Native> native) {
  Ref<Object> object = Make<Object>(Type::Named(std::move(class_name)));
  object->native = std::move(native);
  return object;
}

const Value& Object::slot(size_t index) const {
  MRT_CHECK(index < items().size(), "an object of class ", class_name(), " has no slot ", index);
  return items()[index];
}

void Object::SetSlot(size_t index, Value value) {
  constexpr size_t kMaxSlots = 1 << 20;
  MRT_REQUIRE(index < kMaxSlots, kLimitExceeded, "an object has more than ", kMaxSlots, " slots");
  std::vector<Value>& slots = mutable_items();
  if (index >= slots.size()) slots.resize(index + 1);
  slots[index] = std::move(value);
}

}  // namespace mrt
