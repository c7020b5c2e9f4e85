#include "cc/ops/copy/convert.h"

#include <algorithm>
#include <array>
#include <cstring>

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

// The grids come by value, since a store through a byte pointer could change a reference.
template <typename Word>
void MoveGrid(Grid from, Grid to, int64_t rows, int64_t columns) {
  constexpr int64_t kSize = sizeof(Word);
  if (to.stride == kSize && (from.stride == kSize || from.stride == 0)) {
    for (int64_t row = 0; row < rows;
         ++row, from.data += from.row_stride, to.data += to.row_stride) {
      if (from.stride == kSize) {
        std::memcpy(to.data, from.data, columns * kSize);
      } else {
        Word word;
        std::memcpy(&word, from.data, kSize);
        for (int64_t i = 0; i < columns; ++i) std::memcpy(to.data + i * kSize, &word, kSize);
      }
    }
    return;
  }
  // A transposition goes in strips, so that the lines it reads are still cached for the next row.
  const int64_t strip = from.row_stride < from.stride ? 32 : columns;
  for (int64_t start = 0; start < columns; start += strip) {
    const int64_t end = std::min(start + strip, columns);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t i = start; i < end; ++i) {
        std::memcpy(to.data + row * to.row_stride + i * to.stride,
                    from.data + row * from.row_stride + i * from.stride, kSize);
      }
    }
  }
}

}  // namespace

ConvertRun Converter(DType from, DType to) {
  return DispatchAny(from, [&]<typename From>() {
    return DispatchAny(to, []<typename To>() -> ConvertRun { return ConvertElements<From, To>; });
  });
}

void StoreScalar(const Scalar& value, DType dtype, std::byte* element) {
  const int64_t integer = value.ToInt();
  const ComplexNumber number = value.ToComplex();
  const void* from = value.is_integral() ? static_cast<const void*>(&integer) : &number;
  Converter(value.is_integral() ? DType::kInt64 : DType::kComplex128, dtype)(
      static_cast<const std::byte*>(from), 0, element, 0, 1);
}

void CopyGrid(const Grid& from, const Grid& to, int64_t rows, int64_t columns) {
  if (from.dtype != to.dtype) {
    const ConvertRun convert = Converter(from.dtype, to.dtype);
    for (int64_t row = 0; row < rows; ++row) {
      convert(from.data + row * from.row_stride, from.stride, to.data + row * to.row_stride,
              to.stride, columns);
    }
    return;
  }
  switch (ElementSize(to.dtype)) {
    case 1:
      return MoveGrid<uint8_t>(from, to, rows, columns);
    case 2:
      return MoveGrid<uint16_t>(from, to, rows, columns);
    case 4:
      return MoveGrid<uint32_t>(from, to, rows, columns);
    case 8:
      return MoveGrid<uint64_t>(from, to, rows, columns);
    default:
      return MoveGrid<std::array<uint64_t, 2>>(from, to, rows, columns);
  }
}

}  // namespace mrt::ops
