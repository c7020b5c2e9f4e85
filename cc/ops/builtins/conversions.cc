// Between numbers, strings, nested lists and tensors.
#include <cmath>
#include <cstring>

#include "cc/base/limits.h"
#include "cc/ops/builtins/sequences.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/operand.h"

namespace mrt::ops {
namespace {

Scalar NumberIn(const Value& value) {
  return value.is(Value::kTensor) ? Item(value.AsTensor()) : Scalar::From(value);
}

double RealNumberIn(const Value& value) {
  const auto [real, imag] = NumberIn(value).ToComplex();
  MRT_CHECK(imag == 0, "a complex number cannot be converted to a real one");
  return real;
}

int64_t IntegerIn(const Tensor& tensor) {
  const Scalar number = Item(tensor);
  MRT_CHECK(number.is_integral() || std::abs(RealNumberIn(tensor)) < 0x1p63, "cannot convert ",
            number.ToValue(), " to an integer");
  return number.ToInt();
}

// The compiler inserts implicit conversions where a tensor is passed for a number.
Scalar ImplicitNumber(const Tensor& tensor) {
  MRT_CHECK(tensor.rank() == 0, "only a 0-d tensor can stand for a number, not ", tensor);
  return Item(tensor);
}

std::string_view Numeral(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n\v\f\r"), text.size()));
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return text;
}

// The dtype that torch.tensor gives the elements of an empty list.
DType DeclaredDType(const List& list) {
  const Type* type = list.type().get();
  while (type && type->kind == Type::kList) type = type->elements[0].get();
  const Type::Kind kind = type ? type->kind : Type::kFloat;
  return kind == Type::kInt       ? DType::kInt64
         : kind == Type::kBool    ? DType::kBool
         : kind == Type::kComplex ? DType::kComplex64
                                  : DType::kFloat32;
}

// Stores the numbers of nested lists in a row-major tensor of int64, float64 or complex128.
void Store(Context& context, const Value& data, const Tensor& wide, int64_t dim, std::byte*& next) {
  if (dim == wide.rank()) {
    const Scalar number = Scalar::From(data);
    const int64_t integer = number.ToInt();
    const ComplexNumber parts = number.ToComplex();
    std::memcpy(next, IsInteger(wide.dtype()) ? static_cast<const void*>(&integer) : &parts,
                wide.element_size());
    next += wide.element_size();
    return;
  }
  context.CheckInterrupt();
  const std::vector<Value>& items = data.AsSequence();
  MRT_CHECK(std::ssize(items) == wide.size(dim), "expected a list of ", wide.size(dim),
            " items in dimension ", dim, ", but got one of ", items.size());
  for (const Value& item : items) Store(context, item, wide, dim + 1, next);
}

Tensor TensorFrom(Context& context, const Value& data, std::optional<DType> dtype) {
  Dims shape;
  const Value* first = &data;
  while (first && first->is_container()) {
    MRT_REQUIRE(shape.size() < kMaxRank, kLimitExceeded, "lists are nested too deep for a tensor");
    const std::vector<Value>& items = first->AsSequence();
    shape.push_back(std::ssize(items));
    first = items.empty() ? nullptr : items.data();
  }
  const DType natural =
      first ? Operand(Scalar::From(*first)).dtype() : DeclaredDType(data.AsList());
  const Tensor wide = context.Empty(IsComplex(natural)    ? DType::kComplex128
                                    : IsFloating(natural) ? DType::kFloat64
                                                          : DType::kInt64,
                                    shape);
  std::byte* next = wide.mutable_bytes();
  Store(context, data, wide, 0, next);
  return ToDType(context, wide, dtype.value_or(natural));
}

Value NestedLists(const Tensor& tensor, int64_t dim, const std::byte* data) {
  if (dim == tensor.rank()) return Scalar::Load(tensor.dtype(), data).ToValue();
  const int64_t size = tensor.sizes()[dim];
  const int64_t step =
      size > 1 && tensor.numel() > 0 ? tensor.stride(dim) * tensor.element_size() : 0;
  std::vector<Value> items;
  items.reserve(size);
  for (int64_t i = 0; i < size; ++i) items.push_back(NestedLists(tensor, dim + 1, data + i * step));
  return Value::NewList(std::move(items));
}

Value ToList(Context& context, const Tensor& tensor, int64_t rank, int64_t element_kind) {
  constexpr DType kKinds[] = {DType::kInt64, DType::kFloat64, DType::kBool, DType::kComplex128};
  MRT_CHECK(element_kind >= 0 && element_kind < std::ssize(kKinds), "there is no element kind ",
            element_kind);
  const DType element = kKinds[element_kind];
  MRT_CHECK(rank == tensor.rank() && !IsQuantized(tensor.dtype()) &&
                (Category(element) == Category(tensor.dtype()) || tensor.numel() == 0),
            tensor, " is not the ", rank, "-d list of ", element, " that the model declares");
  int64_t items = 1;
  int64_t bytes = 0;
  for (const int64_t size : tensor.sizes()) {
    bytes = CheckedAdd(bytes, CheckedMul(items, kBytesPerObject));
    items *= size;
  }
  context.allocator().CheckAffordable(CheckedAdd(bytes, CheckedMul(items, sizeof(Value))));
  return NestedLists(tensor, 0, tensor.bytes());
}

}  // namespace

MRT_OPERATOR("aten::{item,_local_scalar_dense}", Item);
MRT_OPERATOR("aten::{Bool.Tensor,Bool.int,Bool.float,is_nonzero}",
             [](const Value& a) { return NumberIn(a).ToBool(); });
MRT_OPERATOR("aten::Int.{bool,float,Scalar}", [](const Scalar& a) { return a.ToInt(); });
MRT_OPERATOR("aten::Int.Tensor", IntegerIn);
MRT_OPERATOR("aten::Float.{Tensor,int,bool,Scalar}", RealNumberIn);
MRT_OPERATOR("aten::Complex.Scalar", [](const Scalar& a) { return a.ToComplex(); });

MRT_OPERATOR("aten::Complex.{int,float,bool,Tensor}_{int,float,bool,Tensor}",
             [](const Value& real, const Value& imag) {
               return ComplexNumber{RealNumberIn(real), RealNumberIn(imag)};
             });

MRT_OPERATOR("aten::ScalarImplicit", ImplicitNumber);
MRT_OPERATOR("aten::FloatImplicit", [](const Tensor& a) { return ImplicitNumber(a).ToFloat(); });
MRT_OPERATOR("aten::ComplexImplicit",
             [](const Tensor& a) { return ImplicitNumber(a).ToComplex(); });

MRT_OPERATOR("aten::IntImplicit", [](const Tensor& a) {
  MRT_CHECK(IsInteger(a.dtype()), a, " cannot stand for an integer");
  return ImplicitNumber(a).ToInt();
});

MRT_OPERATOR("aten::Int.str", [](std::string_view text) {
  const std::optional<int64_t> number = ParseInteger(Numeral(text));
  MRT_CHECK(number, Value(std::string(text)), " is not an integer");
  return *number;
});

MRT_OPERATOR("aten::Float.str", [](std::string_view text) {
  const std::optional<double> number = ParseFloat(Numeral(text));
  MRT_CHECK(number, Value(std::string(text)), " is not a number");
  return *number;
});

MRT_OPERATOR("prim::NumToTensor.{Scalar,bool}", [](Context& context, const Scalar& number) {
  return Full(context, number.dtype(), {}, number);
});

MRT_OPERATOR("aten::tensor{,.bool,.int,.float,.complex}",
             [](Context& context, const Value& data, std::optional<DType> dtype, Ignored, Ignored) {
               return TensorFrom(context, data, dtype);
             });

MRT_OPERATOR("aten::as_tensor{,.bool,.int,.float,.complex,.list}",
             [](Context& context, const Value& data, std::optional<DType> dtype, Ignored) {
               if (!data.is(Value::kTensor)) return TensorFrom(context, data, dtype);
               return ToDType(context, data.AsTensor(), dtype.value_or(data.AsTensor().dtype()));
             });

MRT_OPERATOR("prim::tolist", [](Context& context, Arguments arguments) {
  MRT_CHECK(arguments.size() == 3, "tolist takes a tensor, a rank and an element kind");
  return ToList(context, arguments[0].AsTensor(), arguments[1].AsInt(), arguments[2].AsInt());
});

MRT_OPERATOR("aten::_tensor_to_list",
             [](Context& context, const Tensor& tensor) { return ToList(context, tensor, 1, 0); });

MRT_OPERATOR("aten::_list_to_tensor", [](Context& context, const Value& list) {
  return TensorFrom(context, list, DType::kInt32);
});

MRT_TRAITS("aten::as_tensor.list data&");
MRT_FACTS("prim::NumToTensor.Scalar",
          [](const Inputs& inputs) { return Facts::OfTensor(inputs[0].dtype, {}); });
MRT_IDENTITY("Int.Tensor(prim::NumToTensor(n)) => n where prim::dtype(prim::NumToTensor(n)) == 4");
// Bytecode has instructions for these, which PyTorch's lists of operators therefore leave out.
MRT_BECOMES("* -> prim::{NumToTensor.Scalar,tolist}");

}  // namespace mrt::ops
