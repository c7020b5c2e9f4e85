// What an elementwise operator takes, and the dtype that several such operands have in common.
#pragma once

#include <initializer_list>

#include "cc/ops/define.h"

namespace mrt::ops {

// A tensor or a Python number. It borrows the tensor, so it is for parameters only.
class Operand {
 public:
  Operand(const Tensor& tensor) : tensor_(&tensor) {}
  Operand(const Scalar& number) : number_(number) {}
  template <typename T>
    requires std::is_arithmetic_v<T>
  Operand(T number) : number_(number) {}

  bool is_tensor() const { return tensor_ != nullptr; }
  const Tensor& tensor() const { return *tensor_; }
  const Scalar& number() const { return number_; }

  // A Python float counts as float32, and a Python complex as complex64.
  DType dtype() const;

 private:
  const Tensor* tensor_ = nullptr;
  Scalar number_ = 0;
};

template <>
struct Unbox<Operand> {
  static Operand From(const Value& value) {
    return value.is(Value::kTensor) ? Operand(value.AsTensor()) : Operand(Scalar::From(value));
  }
};

using Operands = std::initializer_list<Operand>;

// PyTorch's promotion. Tensors with dimensions outrank 0-d tensors, which outrank numbers; a lower
// rank has a say only if it is of a higher category.
DType CommonDType(Operands operands);

// Integers and bools become float32.
constexpr DType FloatingDType(DType dtype) {
  return Category(dtype) < 2 && !IsQuantized(dtype) ? DType::kFloat32 : dtype;
}

// The dtype that arithmetic is done in: float32 for the 16-bit floats, which only store.
constexpr DType ArithmeticDType(DType dtype) {
  return IsFloating(dtype) && dtype != DType::kFloat64 ? DType::kFloat32 : dtype;
}

// The tensor itself, or the number as a 0-d tensor, converted to `dtype`.
Tensor ToTensor(Context& context, const Operand& operand, DType dtype);

}  // namespace mrt::ops
