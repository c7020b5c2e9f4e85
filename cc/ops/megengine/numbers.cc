// MegEngine's rounding, and the checks on what enters and leaves a graph.
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Halves go away from zero. The result is plain integers.
Tensor QuantizeToIntegers(Context& context, const Tensor& self, double scale, int64_t zero_point,
                          DType dtype) {
  MRT_CHECK(IsInteger(dtype) && dtype != DType::kInt64 && zero_point >= 0 && zero_point <= 255,
            "cannot quantize to ", dtype, " with zero point ", zero_point);
  const float divisor = scale, offset = zero_point;
  const float range = std::ldexp(1.0F, 8 * ElementSize(dtype));
  const float low = (dtype == DType::kUInt8 ? 0 : -range / 2) - offset;
  const float high = dtype == DType::kInt32 ? std::nextafter(range / 2, 0.0F) : low + range - 1;
  const auto round = [=](float x) {
    constexpr float kNearlyHalf = 0.49999997F;  // With 0.5, the float just below it would round up.
    const float steps = x / divisor;
    const float clamped = steps > high ? high : steps > low ? steps : low;
    return static_cast<float>(static_cast<int32_t>(clamped + std::copysign(kNearlyHalf, clamped))) +
           offset;
  };
  return ToDType(context, MapAs<float>(context, DType::kFloat32, round, self), dtype);
}

// The rounded upper half of twice the product, as in fixed-point arithmetic.
Tensor HighProduct(Context& context, const Tensor& a, const Tensor& b) {
  MRT_CHECK(IsInteger(a.dtype()) && a.dtype() != DType::kInt64 && a.dtype() == b.dtype(),
            "expected integers of one dtype, but got ", a, " and ", b);
  const int bits = 8 * a.element_size() - (a.dtype() == DType::kUInt8 ? 0 : 1);
  const auto high = [bits](int64_t x, int64_t y) {
    return std::min((x * y + (int64_t{1} << (bits - 1))) >> bits, (int64_t{1} << bits) - 1);
  };
  return ToDType(context, MapAs<int64_t>(context, DType::kInt64, high, a, b), a.dtype());
}

// A scale of zero means that the input is not quantized.
Tensor Input(Context& context, const Tensor& given, const std::string& name, DType dtype,
             double scale, int64_t zero_point) {
  Tensor input = given.rank() == 0 ? Unsqueeze(given, 0) : given;
  if (IsQuantized(input.dtype())) input = Dequantize(context, input);
  if (scale != 0 && IsFloating(input.dtype()))
    return QuantizeToIntegers(context, input, scale, zero_point, dtype);
  MRT_CHECK(CanCast(input.dtype(), dtype), "the input ", name, " must be ", dtype, ", but is ",
            given);
  return ToDType(context, input, dtype);
}

// The error is absolute below 1, and relative above.
void AssertEqual(Context& context, const Tensor& expected, const Tensor& actual, double max_error) {
  MRT_REQUIRE(expected.sizes() == actual.sizes(), kModelRaised, "expected ", expected,
              ", but the result is ", actual);
  const Tensor wanted = Contiguous(context, ToDType(context, expected, DType::kFloat64));
  const Tensor got = Contiguous(context, ToDType(context, actual, DType::kFloat64));
  for (int64_t i = 0; i < wanted.numel(); ++i) {
    const double a = wanted.data<double>()[i], b = got.data<double>()[i];
    const double error = std::abs(a - b) / std::max(std::min(std::abs(a), std::abs(b)), 1.0);
    MRT_REQUIRE(a == b || error <= max_error, kModelRaised, "element ", i, " of ", actual, " is ",
                b, ", but ", a, " is expected, within ", max_error);
  }
}

}  // namespace

MRT_OPERATOR(
    "megengine::quantize(self: Tensor, scale: float, zero_point: int, dtype: int) -> Tensor",
    QuantizeToIntegers);
MRT_OPERATOR("megengine::round(self: Tensor) -> Tensor", [](Context& context, const Tensor& self) {
  return MapFloating<float>(context, [](float x) { return std::round(x); }, self);
});
MRT_OPERATOR("megengine::high_product(self: Tensor, other: Tensor) -> Tensor", HighProduct);
MRT_OPERATOR(
    "megengine::input(self: Tensor&, name: str, dtype: int, scale: float, zero_point: int) -> "
    "Tensor",
    Input);
MRT_OPERATOR(
    "megengine::assert_equal(expected: Tensor, actual: Tensor, max_error: float) -> () #effect",
    AssertEqual);

}  // namespace mrt::ops
