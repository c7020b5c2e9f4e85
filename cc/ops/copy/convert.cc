#include "cc/ops/copy/convert.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "cc/base/arithmetic.h"
#include "cc/core/complex.h"
#include "cc/kernels/halves.h"
#include "cc/kernels/layout.h"
#include "cc/kernels/wide_vectors.h"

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
  } else if constexpr (std::integral<To> && sizeof(To) <= 4 && std::same_as<From, float>) {
    return static_cast<To>(std::abs(value) < 0x1p31F ? static_cast<int32_t>(value) : INT32_MIN);
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    return static_cast<To>(TruncateToInt(value));
  } else {
    return static_cast<To>(value);
  }
}

// The conversions that are common enough to pay for a vectorised copy of the loop: to and from the
// types that the engines compute in.
template <typename From, typename To>
constexpr bool kWidens =
    (std::same_as<To, float> && !std::same_as<From, float> && !kIsComplex<From>) ||
    (std::same_as<To, int64_t> && (std::unsigned_integral<From> || std::same_as<From, int32_t>)) ||
    (std::same_as<To, Complex128> && std::same_as<From, Complex64>);

// A bool is read as a byte, since a view of another dtype may have put any value there.
template <typename T>
using Stored = std::conditional_t<std::same_as<T, bool>, uint8_t, T>;

template <typename From, typename To>
void ConvertNeighbours(const Stored<From>* from, To* to, int64_t count) {
  if constexpr (std::same_as<From, Half>) {
    kernels::WidenHalves(reinterpret_cast<const uint16_t*>(from), to, count);
  } else if constexpr (std::same_as<To, Half>) {
    kernels::NarrowToHalves(from, reinterpret_cast<uint16_t*>(to), count);
  } else {
    const auto loop = [count](const Stored<From>* __restrict source, To* __restrict target) {
#pragma clang loop unroll(disable) interleave_count(1)
      for (int64_t i = 0; i < count; ++i) target[i] = Convert<To, From>(source[i]);
    };
    kernels::WithWideVectors(loop, from, to);
  }
}

template <typename From, typename To>
void ConvertElements(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
                     int64_t count) {
  if constexpr (kWidens<From, To> || kWidens<To, From>) {
    if (from_stride == sizeof(From) && to_stride == sizeof(To))
      return ConvertNeighbours<From>(reinterpret_cast<const Stored<From>*>(from),
                                     reinterpret_cast<To*>(to), count);
  }
#pragma clang loop unroll(disable) vectorize(disable)
  for (int64_t i = 0; i < count; ++i) {
    *reinterpret_cast<To*>(to + i * to_stride) =
        Convert<To, From>(*reinterpret_cast<const Stored<From>*>(from + i * from_stride));
  }
}

[[gnu::noinline]] void ConvertTwice(const std::byte* from, int64_t from_stride, std::byte* to,
                                    int64_t to_stride, int64_t count, ConvertRun first,
                                    int64_t middle_size, ConvertRun second) {
  constexpr int64_t kPiece = 256;
  alignas(64) std::byte middle[kPiece * sizeof(int64_t)];
  for (int64_t done = 0; done < count; done += kPiece) {
    const int64_t piece = std::min(kPiece, count - done);
    first(from + done * from_stride, from_stride, middle, middle_size, piece);
    second(middle, middle_size, to + done * to_stride, to_stride, piece);
  }
}

template <typename From, typename Middle, typename To>
void ConvertThrough(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
                    int64_t count) {
  ConvertTwice(from, from_stride, to, to_stride, count, ConvertElements<From, Middle>,
               sizeof(Middle), ConvertElements<Middle, To>);
}

// Narrow types meet through a wide one, which takes less code and has vectorised loops.
template <typename From, typename To>
constexpr ConvertRun ConverterOf() {
  constexpr auto kEither = []<typename T>(T) {
    return std::same_as<From, T> || std::same_as<To, T>;
  };
  if constexpr ((kIsShortFloat<From> || kIsShortFloat<To>) && !kEither(float{})) {
    return ConvertThrough<From, float, To>;
  } else if constexpr (std::integral<From> && std::integral<To> && !kEither(int64_t{})) {
    return ConvertThrough<From, int64_t, To>;
  } else {
    return ConvertElements<From, To>;
  }
}

template <typename Visitor>
ConvertRun DispatchAny(DType dtype, const Visitor& visit) {
  return DispatchDType<float, int64_t, double, bool, int32_t, uint8_t, int8_t, int16_t, Half,
                       BFloat16, Complex64, Complex128>(dtype, visit);
}

template <typename Word>
void MoveRows(const Grid& source, const Grid& target, int64_t rows, int64_t columns) {
  // Locals, which no store through a byte pointer can change. On arm64, arguments would not do.
  Grid from = source, to = target;
  constexpr int64_t kSize = sizeof(Word);
  for (; rows > 0; --rows, from.data += from.row_stride, to.data += to.row_stride) {
    if (to.stride == kSize && from.stride == kSize) {
      std::memcpy(to.data, from.data, columns * kSize);
    } else if (to.stride == kSize && from.stride == 0) {
      Word word;
      std::memcpy(&word, from.data, kSize);
      for (int64_t i = 0; i < columns; ++i) std::memcpy(to.data + i * kSize, &word, kSize);
    } else if (kSize == 4 && to.stride == kSize && from.stride == 2 * kSize) {
      const auto* __restrict pairs = reinterpret_cast<const Word*>(from.data);
      auto* __restrict words = reinterpret_cast<Word*>(to.data);
#pragma clang loop unroll(disable) interleave_count(1)
      for (int64_t i = 0; i < columns; ++i) words[i] = pairs[2 * i];
    } else {
#pragma clang loop unroll_count(4) vectorize(disable)
      for (int64_t i = 0; i < columns; ++i)
        std::memcpy(to.data + i * to.stride, from.data + i * from.stride, kSize);
    }
  }
}

void ConvertRows(const Grid& source, const Grid& target, int64_t rows, int64_t columns) {
  Grid from = source, to = target;
  const ConvertRun convert = Converter(from.dtype, to.dtype);
  for (; rows > 0; --rows, from.data += from.row_stride, to.data += to.row_stride)
    convert(from.data, from.stride, to.data, to.stride, columns);
}

Grid Turned(const Grid& grid) { return {grid.dtype, grid.data, grid.stride, grid.row_stride}; }

}  // namespace

ConvertRun Converter(DType from, DType to) {
  return DispatchAny(from, [&]<typename From>() {
    return DispatchAny(to, []<typename To>() { return ConverterOf<From, To>(); });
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
  const int64_t size = ElementSize(to.dtype);
  const bool converts = from.dtype != to.dtype;
  const bool transposes = !converts && from.row_stride == size && to.stride == size && rows > 1 &&
                          (from.stride != 0 || columns <= 4);
  if (transposes && size == 4) {
    return kernels::Transpose(reinterpret_cast<const float*>(from.data), from.stride / 4, columns,
                              rows, reinterpret_cast<float*>(to.data), to.row_stride / 4);
  }
  if (transposes && size == 1) {
    return kernels::TransposeBytes(reinterpret_cast<const uint8_t*>(from.data), from.stride,
                                   columns, rows, reinterpret_cast<uint8_t*>(to.data),
                                   to.row_stride);
  }
  if (from.row_stride == columns * from.stride && to.row_stride == columns * to.stride)
    columns *= std::exchange(rows, 1);
  const auto copy = converts    ? ConvertRows
                    : size == 1 ? MoveRows<uint8_t>
                    : size == 2 ? MoveRows<uint16_t>
                    : size == 4 ? MoveRows<uint32_t>
                    : size == 8 ? MoveRows<uint64_t>
                                : MoveRows<std::array<uint64_t, 2>>;
  // Short rows are copied as columns. Those, like a transposition, go in strips, so that the lines
  // of one pass are still cached for the next.
  const bool turns = columns <= 4 && rows > columns;
  Grid source = turns ? Turned(from) : from, target = turns ? Turned(to) : to;
  if (turns) std::swap(rows, columns);
  // Lines that lie a multiple of 1 KB apart compete for a few places there.
  const int64_t lines = from.stride % 1024 == 0 ? 8 : 64;
  const int64_t strip = turns ? 256 : rows > 1 && from.row_stride < from.stride ? lines : columns;
  for (; columns > 0; columns -= strip) {
    copy(source, target, rows, std::min(strip, columns));
    source.data += strip * source.stride;
    target.data += strip * target.stride;
  }
}

}  // namespace mrt::ops
