// The values that models compute with. Every accessor checks the kind, so a file that lies about
// its types gets an error and not a stray read.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cc/core/tensor.h"
#include "cc/core/type.h"

namespace mrt {

class Container;
class Dict;
class List;
class Object;

struct ComplexNumber {
  double real = 0;
  double imag = 0;

  bool operator==(const ComplexNumber&) const = default;
};

// Two words. Numbers are held inline; all else is shared by reference.
class Value {
 public:
  enum Kind : uint8_t {
    kNone,
    kBool,
    kInt,
    kFloat,
    kComplex,  // The first that lives on the heap.
    kString,
    kDevice,
    kTensor,
    kList,  // The first that is a Container.
    kTuple,
    kDict,
    kObject,
    kEnum,
  };

  Value() {}
  template <std::integral T>
  Value(T value) : kind_(std::same_as<T, bool> ? kBool : kInt) {
    int_ = static_cast<int64_t>(value);
  }
  Value(double value) : kind_(kFloat) { float_ = value; }
  Value(ComplexNumber value);
  Value(std::string value);
  Value(const char* value) : Value(std::string(value)) {}
  Value(Tensor value) : Value(value.defined() ? kTensor : kNone, value.impl_.Leak()) {}
  Value(Ref<List> value);
  Value(Ref<Dict> value);
  Value(Ref<Object> value);

  // The types are optional: they name a NamedTuple's fields, and say what an empty list is for.
  static Value NewList(std::vector<Value> items = {}, TypeRef type = nullptr);
  static Value NewTuple(std::vector<Value> items, TypeRef type = nullptr);
  static Value NewIntList(const Dims& items);
  static Value NewEnum(TypeRef type, Value value);
  static Value NewDevice(std::string name = "cpu");

  Value(const Value& other) : int_(other.int_), kind_(other.kind_) {
    if (on_heap()) heap_->Retain();
  }
  Value(Value&& other) noexcept : int_(other.int_), kind_(std::exchange(other.kind_, kNone)) {}
  ~Value() {
    if (on_heap()) heap_->Release();
  }

  Value& operator=(Value other) noexcept {
    std::swap(int_, other.int_);
    std::swap(kind_, other.kind_);
    return *this;
  }

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool is_none() const { return kind_ == kNone; }
  bool is_number() const { return kind_ >= kBool && kind_ <= kComplex; }
  bool is_container() const { return kind_ >= kList; }

  bool AsBool() const { return Expect(kBool).int_ != 0; }
  int64_t AsInt() const { return Expect(kInt).int_; }
  double AsFloat() const { return Expect(kFloat).float_; }
  const Tensor& AsTensor() const { return Expect(kTensor).tensor_; }
  ComplexNumber AsComplex() const;
  const std::string& AsString() const;
  const std::string& AsDevice() const;
  List& AsList() const;
  Dict& AsDict() const;
  Object& AsObject() const;
  const std::vector<Value>& AsTuple() const;
  const std::vector<Value>& AsSequence() const;  // A list or a tuple.
  const Value& ItemAt(size_t index) const;       // Of a list or a tuple.
  Dims AsInts() const;                           // A list or a tuple of integers.
  const Value& AsEnumValue() const;
  Container& AsContainer() const;

  // What `is` compares; null for values that are held inline.
  const HeapObject* identity() const { return on_heap() ? heap_ : nullptr; }

 private:
  friend class Container;

  Value(Kind kind, HeapObject* adopted) : kind_(kind) { heap_ = adopted; }

  bool on_heap() const { return kind_ >= kComplex; }
  const Value& Expect(Kind kind) const {
    if (kind_ != kind) [[unlikely]]
      FailKind(kind);
    return *this;
  }
  [[noreturn]] void FailKind(Kind expected) const;

  union {
    int64_t int_ = 0;
    double float_;
    HeapObject* heap_;
    Tensor tensor_;  // The same pointer as heap_.
  };
  Kind kind_ = kNone;
};

const char* KindName(Value::Kind kind);

// A short description for messages: "float32[1, 3]", "[1, 1]", "a list of 300 items".
void AppendText(std::string& out, const Value& value);

// What lists, tuples, dicts, objects and enums have in common, so that one walk serves them all.
class Container : public HeapObject {
 public:
  explicit Container(std::vector<Value> items = {}, TypeRef type = nullptr)
      : items_(std::move(items)), type_(std::move(type)) {}

  // A dict's keys and values alternate; an object's items are its slots.
  const std::vector<Value>& items() const {
    if (gaps_ > 0) [[unlikely]]
      CloseGaps();
    return items_;
  }

  // Null where it is not known; objects and enums always have one.
  const TypeRef& type() const { return type_; }
  void set_type(TypeRef type) { type_ = std::move(type); }

  // For the interpreter's proof that no container holds itself; see cc/vm/containers.h.
  int64_t level = 0;

 protected:
  std::vector<Value>& mutable_items();  // Throws if the container is frozen.

 private:
  friend class Dict;

  void CloseGaps() const;

  // Without recursion: a model can nest values deeper than any stack.
  void Destroy() noexcept override;

  // Entries that were erased from a dict, and stay as None until its items are next read. Whatever
  // shares a dict between threads has read them.
  uint32_t gaps_ = 0;
  std::vector<Value> items_;
  TypeRef type_;
  Container* next_to_destroy_ = nullptr;
};

class List final : public Container {
 public:
  using Container::Container;
  using Container::mutable_items;
};

// Keeps insertion order. Keys are numbers, strings or tensors, the last by identity.
class Dict final : public Container {
 public:
  explicit Dict(TypeRef type = nullptr) : Container({}, std::move(type)) {}

  size_t size() const { return items_.size() / 2 - gaps_; }
  const Value& key(size_t index) const { return items()[2 * index]; }
  const Value& value(size_t index) const { return items()[2 * index + 1]; }

  // These take constant time, which the two above do not straight after an Erase.
  const Value& first_key() const { return items_[2 * size_t{first_}]; }
  const Value* Find(const Value& key) const;
  void Set(Value key, Value value);
  bool Erase(const Value& key);

  void Clear();

  // Whether the next Set may need more memory.
  bool is_full() const { return items_.size() >= buckets_.size(); }

 private:
  friend class Container;

  // The bucket that holds `key`, or the empty one where it belongs.
  size_t Probe(const Value& key) const;

  // Closes the gaps, and makes room for half as many entries as there are buckets.
  void Rehash(size_t bucket_count);

  std::vector<uint32_t> buckets_;  // An entry's index plus one, or zero.
  uint32_t first_ = 0;             // The first entry that is no gap.
};

class Object final : public Container {
 public:
  explicit Object(TypeRef type) : Container({}, std::move(type)) {}

  // An object of one of our own classes, such as packed weights.
  static Ref<Object> Wrap(std::string class_name, Ref<const Native> native);

  const std::string& class_name() const { return type()->name; }

  const Value& slot(size_t index) const;
  void SetSlot(size_t index, Value value);  // Adds slots as needed.

  template <typename T>
  const T& native_as() const {
    const auto* typed = dynamic_cast<const T*>(native.get());
    MRT_CHECK(typed, "an object of class ", class_name(), " does not belong here");
    return *typed;
  }

  std::vector<std::string> slot_names;  // As far as they are known.
  Ref<const Native> native;
};

}  // namespace mrt
