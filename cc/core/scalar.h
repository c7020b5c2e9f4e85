#pragma once

#include "cc/base/arithmetic.h"
#include "cc/core/value.h"

namespace mrt {

// A Python number, as operators take it: a bool, an int, a float or a complex.
class Scalar {
 public:
  template <std::integral T>
  Scalar(T value)
      : dtype_(std::same_as<T, bool> ? DType::kBool : DType::kInt64),
        int_(value),
        number_{static_cast<double>(value), 0} {}
  Scalar(double value) : dtype_(DType::kFloat64), int_(TruncateToInt(value)), number_{value, 0} {}
  Scalar(ComplexNumber value)
      : dtype_(DType::kComplex128), int_(TruncateToInt(value.real)), number_(value) {}

  // Throws unless the value is a number.
  static Scalar From(const Value& value);

  // The element of `dtype` at `element`; a quantized one as the integer that is stored.
  static Scalar Load(DType dtype, const std::byte* element);

  // One of bool, int64, float64 and complex128.
  DType dtype() const { return dtype_; }
  bool is_integral() const { return Category(dtype_) <= 1; }

  bool ToBool() const { return number_ != ComplexNumber(); }
  int64_t ToInt() const { return int_; }
  double ToFloat() const { return number_.real; }
  ComplexNumber ToComplex() const { return number_; }
  Value ToValue() const;

 private:
  DType dtype_;
  int64_t int_;
  ComplexNumber number_;
};

// The only element of a tensor. Throws if it has another number of them.
Scalar Item(const Tensor& tensor);

}  // namespace mrt
