// Equality, order, identity and hashes of values.
#include "cc/ops/builtins/comparison.h"

#include <cmath>
#include <compare>

#include "cc/base/limits.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/comparison.h"

namespace mrt::ops {
namespace {

std::partial_ordering Compare(const Scalar& a, const Scalar& b) {
  if (a.is_integral() && b.is_integral()) return a.ToInt() <=> b.ToInt();
  if (a.ToComplex().imag != b.ToComplex().imag) return std::partial_ordering::unordered;
  return a.ToFloat() <=> b.ToFloat();
}

// Of two numbers or two strings.
std::partial_ordering CompareAtoms(const Value& a, const Value& b) {
  if (a.is(Value::kString)) return a.AsString() <=> b.AsString();
  return Compare(Scalar::From(a), Scalar::From(b));
}

std::partial_ordering Order(Context& context, const Value& a, const Value& b, int depth) {
  if (a.is(Value::kString)) return CompareAtoms(a, b);
  if (!a.is_container()) {
    const Scalar x = a.is(Value::kTensor) ? Item(a.AsTensor()) : Scalar::From(a);
    const Scalar y = b.is(Value::kTensor) ? Item(b.AsTensor()) : Scalar::From(b);
    const std::partial_ordering order = Compare(x, y);
    if (order != std::partial_ordering::unordered) return order;
    return std::isnan(x.ToFloat()) <=> std::isnan(y.ToFloat());
  }
  CheckNesting(depth, "a value being compared");
  context.CheckInterrupt();
  const std::vector<Value>& left = a.AsSequence();
  const std::vector<Value>& right = b.AsSequence();
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (const auto order = Order(context, left[i], right[i], depth + 1); order != 0) return order;
  }
  return left.size() <=> right.size();
}

bool AtomsEqual(const Value& a, const Value& b) {
  if (a.is(Value::kDevice)) return a.AsDevice() == b.AsDevice();
  if (!a.is(Value::kEnum)) return CompareAtoms(a, b) == 0;
  return CompareAtoms(a.AsEnumValue(), b.AsEnumValue()) == 0 &&
         a.AsContainer().type()->name == b.AsContainer().type()->name;
}

bool ListsEqual(Context& context, const List& a, const List& b) {
  return std::ranges::equal(a.items(), b.items(), [&](const Value& x, const Value& y) {
    return ValuesEqual(context, x, y);
  });
}

bool Identical(const Value& a, const Value& b) {
  if (a.kind() != b.kind() || a.identity() != b.identity()) return false;
  // A NaN is itself too.
  if (a.is(Value::kFloat) && std::isnan(a.AsFloat())) return std::isnan(b.AsFloat());
  return a.is_none() || a.identity() || AtomsEqual(a, b);
}

// The number of its type, and below that its index as a byte, which is 255 if it has none.
int64_t HashDevice(std::string_view name) {
  const size_t colon = name.find(':');
  const int64_t index = colon == name.npos ? -1 : ParseInteger(name.substr(colon + 1)).value_or(-1);
  return int64_t{name.starts_with("cpu") ? 0 : 1} << 16 | (index & 0xff);
}

// As in PyTorch, floats and strings get the C++ library's hashes, which differ between systems.
int64_t Hash(Context& context, const Value& value, int depth) {
  CheckNesting(depth, "a value being hashed");
  switch (value.kind()) {
    case Value::kNone:
      return 0;
    case Value::kBool:
    case Value::kInt:
      return Scalar::From(value).ToInt();
    case Value::kFloat:
      return static_cast<int64_t>(std::hash<double>()(value.AsFloat()));
    case Value::kString:
      return static_cast<int64_t>(std::hash<std::string>()(value.AsString()));
    case Value::kDevice:
      return HashDevice(value.AsDevice());
    case Value::kTensor:
      return reinterpret_cast<intptr_t>(value.identity());
    default:
      break;
  }
  MRT_CHECK(value.is(Value::kTuple), value, " cannot be hashed");
  context.CheckInterrupt();
  uint64_t hash = 0;
  for (const Value& item : value.AsTuple())
    hash ^= Hash(context, item, depth + 1) + uint64_t{0x9e3779b9} + (hash << 6) + (hash >> 2);
  return static_cast<int64_t>(hash);
}

}  // namespace

bool ValuesEqual(Context& context, const Value& a, const Value& b) {
  if (!a.is(Value::kTensor)) return AtomsEqual(a, b);
  return Item(Eq(context, a.AsTensor(), b.AsTensor())).ToBool();
}

bool SortsBefore(Context& context, const Value& a, const Value& b) {
  return Order(context, a, b, 0) < 0;
}

MRT_OPERATOR(
    "aten::eq{,.int,.float,.int_float,.float_int,.bool,.complex,.float_complex,"
    ".complex_float,.str,.device,.enum}",
    AtomsEqual);
MRT_OPERATOR(
    "aten::ne{,.int,.float,.int_float,.float_int,.bool,.complex,.float_complex,"
    ".complex_float,.str,.device,.enum}",
    [](const Value& a, const Value& b) { return !AtomsEqual(a, b); });
MRT_OPERATOR("aten::lt{,.int,.float,.int_float,.float_int,.str}",
             [](const Value& a, const Value& b) { return CompareAtoms(a, b) < 0; });
MRT_OPERATOR("aten::le{,.int,.float,.int_float,.float_int,.str}",
             [](const Value& a, const Value& b) { return CompareAtoms(a, b) <= 0; });
MRT_OPERATOR("aten::gt{,.int,.float,.int_float,.float_int,.str}",
             [](const Value& a, const Value& b) { return CompareAtoms(a, b) > 0; });
MRT_OPERATOR("aten::ge{,.int,.float,.int_float,.float_int,.str}",
             [](const Value& a, const Value& b) { return CompareAtoms(a, b) >= 0; });

MRT_OPERATOR("aten::eq.{int,float,bool,str,Tensor}_list", ListsEqual);
MRT_OPERATOR("aten::ne.{int,float,bool,str,Tensor}_list",
             [](Context& context, const List& a, const List& b) {
               return !ListsEqual(context, a, b);
             });

MRT_OPERATOR("aten::__is__", Identical);
MRT_OPERATOR("aten::__isnot__", [](const Value& a, const Value& b) { return !Identical(a, b); });
MRT_OPERATOR("prim::id", [](const Value& a) { return reinterpret_cast<intptr_t>(a.identity()); });
MRT_OPERATOR("aten::hash.generic",
             [](Context& context, const Value& value) { return Hash(context, value, 0); });

MRT_FACTS("aten::{eq,ne}.int", [](const Inputs& inputs) {
  const bool is_same = IsSymbol(inputs[0].value) && inputs[0].value == inputs[1].value;
  return is_same ? Facts::Of(inputs.signature.name == "aten::eq.int") : Facts();
});
// Bytecode has instructions for these, which PyTorch's lists of operators therefore leave out.
MRT_BECOMES("* -> aten::{__is__,__isnot__}");

}  // namespace mrt::ops
