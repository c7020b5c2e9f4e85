#include "cc/ops/engine/convert.h"

#include "cc/base/arithmetic.h"
#include "cc/core/complex.h"

namespace mrt::ops {
namespace {

template <typename T>
constexpr bool kIsComplex = IsComplex(kDTypeOf<T>);
template <typename T>
constexpr bool kIsShortFloat = std::same_as<T, Half> || std::same_as<T, BFloat16>;

template <typename To, typename From>
To Convert(From value) {
  if constexpr (kIsShortFloat<From>) {
    return Convert<To, float>(value);
  } else if constexpr (std::same_as<To, bool>) {
    return value != From();
  } else if constexpr (kIsComplex<From> && !kIsComplex<To>) {
    return Convert<To>(value.real());
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    return static_cast<To>(TruncateToInt(value));
  } else {
    return static_cast<To>(value);
  }
}

template <typename From, typename To>
void ConvertElements(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
                     int64_t count) {
  // A bool is read as a byte, since a view of another dtype may have put any value there.
  using Stored = std::conditional_t<std::same_as<From, bool>, uint8_t, From>;
  const auto convert = [](Stored value) { return Convert<To>(static_cast<From>(value)); };
  // Only conversions to and from float are common enough to pay for a vectorised copy of the loop.
  if constexpr (std::same_as<From, float> != std::same_as<To, float>) {
    if (from_stride == sizeof(From) && to_stride == sizeof(To)) {
      const auto* __restrict source = reinterpret_cast<const Stored*>(from);
      auto* __restrict target = reinterpret_cast<To*>(to);
      for (int64_t i = 0; i < count; ++i) target[i] = convert(source[i]);
      return;
    }
  }
#pragma clang loop unroll(disable) vectorize(disable)
  for (int64_t i = 0; i < count; ++i) {
    *reinterpret_cast<To*>(to + i * to_stride) =
        convert(*reinterpret_cast<const Stored*>(from + i * from_stride));
  }
}

template <typename Visitor>
ConvertRun DispatchAny(DType dtype, const Visitor& visit) {
  return DispatchDType<float, int64_t, double, bool, int32_t, uint8_t, int8_t, int16_t, Half,
                       BFloat16, Complex64, Complex128>(dtype, visit);
}

}  // namespace

ConvertRun Converter(DType from, DType to) {
  return DispatchAny(from, [&]<typename From>() {
    return DispatchAny(to, []<typename To>() -> ConvertRun { return ConvertElements<From, To>; });
  });
}

}  // namespace mrt::ops
