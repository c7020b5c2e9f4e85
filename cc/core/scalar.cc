#include "cc/core/scalar.h"

namespace mrt {

Scalar Scalar::From(const Value& value) {
  if (value.is(Value::kInt)) return value.AsInt();
  if (value.is(Value::kFloat)) return value.AsFloat();
  if (value.is(Value::kBool)) return value.AsBool();
  MRT_CHECK(value.is(Value::kComplex), "expected a number, but got ", value);
  return value.AsComplex();
}

Scalar Scalar::Load(DType dtype, const std::byte* element) {
  if (dtype == DType::kBool) return *element != std::byte{0};
  if (IsComplex(dtype)) {
    const DType part = RealDType(dtype);
    return ComplexNumber{Load(part, element).ToFloat(),
                         Load(part, element + ElementSize(part)).ToFloat()};
  }
  return DispatchDType<float, int64_t, double, int32_t, int16_t, int8_t, uint8_t, Half, BFloat16>(
      StoredDType(dtype), [&]<typename T>() -> Scalar {
        using Wide = std::conditional_t<std::integral<T>, int64_t, double>;
        return static_cast<Wide>(*reinterpret_cast<const T*>(element));
      });
}

Value Scalar::ToValue() const {
  if (dtype_ == DType::kInt64) return int_;
  if (dtype_ == DType::kFloat64) return number_.real;
  if (dtype_ == DType::kBool) return int_ != 0;
  return number_;
}

Scalar Item(const Tensor& tensor) {
  MRT_CHECK(tensor.numel() == 1, "only a tensor of one element can be read as a number, not ",
            tensor);
  const Scalar stored = Scalar::Load(tensor.dtype(), tensor.bytes());
  if (!IsQuantized(tensor.dtype())) return stored;
  const Quantizer& quantizer = tensor.quantizer();
  return static_cast<float>((stored.ToFloat() - quantizer.zero_points[0]) * quantizer.scales[0]);
}

}  // namespace mrt
