#include "cc/core/value.h"

namespace mrt {
namespace {

template <typename T>
struct Boxed final : HeapObject {
  explicit Boxed(T contents) : value(std::move(contents)) {}
  const T value;
};

template <typename T>
const T& Unbox(const HeapObject* object) {
  return static_cast<const Boxed<T>*>(object)->value;
}

void Describe(std::string& out, const Value& value, int depth) {
  constexpr size_t kLongestSequence = 8;
  constexpr size_t kLongestString = 60;
  switch (value.kind()) {
    case Value::kNone:
      return AppendText(out, "None");
    case Value::kBool:
      return AppendText(out, value.AsBool() ? "True" : "False");
    case Value::kInt:
      return AppendText(out, value.AsInt());
    case Value::kFloat:
      return AppendText(out, value.AsFloat());
    case Value::kComplex:
      return AppendText(
          out, Concat("complex(", value.AsComplex().real, ", ", value.AsComplex().imag, ")"));
    case Value::kString:
      return AppendText(out, Concat("\"", value.AsString().substr(0, kLongestString),
                                    value.AsString().size() > kLongestString ? "...\"" : "\""));
    case Value::kDevice:
      return AppendText(out, value.AsDevice());
    case Value::kTensor:
      return AppendText(out, value.AsTensor());
    case Value::kDict:
      return AppendText(out, Concat("a dict of ", value.AsDict().size(), " items"));
    case Value::kObject:
    case Value::kEnum:
      return AppendText(out, value.AsContainer().type());
    case Value::kList:
    case Value::kTuple:
      break;
  }
  const std::vector<Value>& items = value.AsSequence();
  if (items.size() > kLongestSequence || depth == 2) {
    return AppendText(out, Concat("a ", KindName(value.kind()), " of ", items.size(), " items"));
  }
  out += value.is(Value::kList) ? '[' : '(';
  for (const Value& item : items) {
    if (&item != items.data()) out += ", ";
    Describe(out, item, depth + 1);
  }
  out += value.is(Value::kList) ? ']' : ')';
}

}  // namespace

Value::Value(ComplexNumber value) : Value(kComplex, new Boxed(value)) {}
Value::Value(std::string value) : Value(kString, new Boxed(std::move(value))) {}
Value::Value(Ref<List> value) : Value(kList, value.Leak()) {}
Value::Value(Ref<Dict> value) : Value(kDict, value.Leak()) {}
Value::Value(Ref<Object> value) : Value(kObject, value.Leak()) {}

Value Value::NewList(std::vector<Value> items, TypeRef type) {
  return Make<List>(std::move(items), std::move(type));
}

Value Value::NewTuple(std::vector<Value> items, TypeRef type) {
  return {kTuple, new Container(std::move(items), std::move(type))};
}

Value Value::NewIntList(const Dims& items) { return NewList({items.begin(), items.end()}); }

Value Value::NewEnum(TypeRef type, Value value) {
  return {kEnum, new Container({std::move(value)}, std::move(type))};
}

Value Value::NewDevice(std::string name) { return {kDevice, new Boxed(std::move(name))}; }

ComplexNumber Value::AsComplex() const { return Unbox<ComplexNumber>(Expect(kComplex).heap_); }
const std::string& Value::AsString() const { return Unbox<std::string>(Expect(kString).heap_); }
const std::string& Value::AsDevice() const { return Unbox<std::string>(Expect(kDevice).heap_); }
List& Value::AsList() const { return static_cast<List&>(*Expect(kList).heap_); }
Dict& Value::AsDict() const { return static_cast<Dict&>(*Expect(kDict).heap_); }
Object& Value::AsObject() const { return static_cast<Object&>(*Expect(kObject).heap_); }
const std::vector<Value>& Value::AsTuple() const { return Expect(kTuple).AsContainer().items(); }
const Value& Value::AsEnumValue() const { return Expect(kEnum).AsContainer().items()[0]; }

const std::vector<Value>& Value::AsSequence() const {
  return is(kTuple) ? AsTuple() : AsList().items();
}

const Value& Value::ItemAt(size_t index) const {
  MRT_CHECK(index < AsSequence().size(), *this, " has no item ", index);
  return AsSequence()[index];
}

Dims Value::AsInts() const {
  Dims ints;
  for (const Value& item : AsSequence()) ints.push_back(item.AsInt());
  return ints;
}

Container& Value::AsContainer() const {
  if (!is_container()) FailKind(kList);
  return static_cast<Container&>(*heap_);
}

void Value::FailKind(Kind expected) const {
  Fail(ErrorCode::kInvalidArgument, "expected a value of kind ", KindName(expected), ", but got ",
       *this);
}

const char* KindName(Value::Kind kind) {
  static constexpr const char* kNames[] = {"None", "bool",   "int",    "float", "complex",
                                           "str",  "device", "Tensor", "list",  "tuple",
                                           "dict", "object", "enum"};
  return kNames[kind];
}

void AppendText(std::string& out, const Value& value) { Describe(out, value, 0); }

}  // namespace mrt
