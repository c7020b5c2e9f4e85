#pragma once

#include <cstdint>
#include <string>

#include "cc/base/error.h"
#include "cc/core/half.h"

namespace mrt {

// The numbers are PyTorch's: models hold them as plain integers.
enum class DType : uint8_t {
  kUInt8,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kFloat16,
  kFloat32,
  kFloat64,
  kComplex32,
  kComplex64,
  kComplex128,
  kBool,
  kQInt8,
  kQUInt8,
  kQInt32,
  kBFloat16,
};
inline constexpr int kDTypeCount = 16;

// Throws for a number that names no dtype of ours.
DType DTypeFromNumber(int64_t number);

constexpr int64_t ElementSize(DType dtype) {
  constexpr int8_t kSizes[kDTypeCount] = {1, 1, 2, 4, 8, 2, 4, 8, 4, 8, 16, 1, 1, 1, 4, 2};
  return kSizes[static_cast<int>(dtype)];
}

constexpr bool IsInteger(DType dtype) { return dtype <= DType::kInt64; }  // Not bool.
constexpr bool IsFloating(DType dtype) {
  return (dtype >= DType::kFloat16 && dtype <= DType::kFloat64) || dtype == DType::kBFloat16;
}
constexpr bool IsComplex(DType dtype) {
  return dtype >= DType::kComplex32 && dtype <= DType::kComplex128;
}
constexpr bool IsQuantized(DType dtype) {
  return dtype >= DType::kQInt8 && dtype <= DType::kQInt32;
}

// Bool, integer, floating and complex, in the order in which promotion climbs.
constexpr int Category(DType dtype) {
  return IsComplex(dtype) ? 3 : IsFloating(dtype) ? 2 : dtype == DType::kBool ? 0 : 1;
}

// Whether a result may be written to a tensor of dtype `to`, in place or as `out`.
constexpr bool CanCast(DType from, DType to) { return Category(from) <= Category(to); }

DType PromoteTypes(DType a, DType b);

// Between a complex dtype and that of its parts. Others come back unchanged.
DType RealDType(DType dtype);
DType ComplexDType(DType dtype);

// The integers that a quantized dtype is stored as. Others come back unchanged.
DType StoredDType(DType dtype);

const char* DTypeName(DType dtype);  // "float32"
void AppendText(std::string& out, DType dtype);

// kDTypeOf<T> is the dtype stored as T. complex.h adds the complex ones.
template <typename T>
extern const DType kDTypeOf;
// clang-format off
template <> inline constexpr DType kDTypeOf<bool> = DType::kBool;
template <> inline constexpr DType kDTypeOf<uint8_t> = DType::kUInt8;
template <> inline constexpr DType kDTypeOf<int8_t> = DType::kInt8;
template <> inline constexpr DType kDTypeOf<int16_t> = DType::kInt16;
template <> inline constexpr DType kDTypeOf<int32_t> = DType::kInt32;
template <> inline constexpr DType kDTypeOf<int64_t> = DType::kInt64;
template <> inline constexpr DType kDTypeOf<Half> = DType::kFloat16;
template <> inline constexpr DType kDTypeOf<BFloat16> = DType::kBFloat16;
template <> inline constexpr DType kDTypeOf<float> = DType::kFloat32;
template <> inline constexpr DType kDTypeOf<double> = DType::kFloat64;
// clang-format on

// Calls `visit.operator()<T>()` for the T among Types that `dtype` is stored as, or throws:
//   DispatchDType<float, double>(x.dtype(), [&]<typename T> () { ... });
template <typename First, typename... Rest, typename Visitor>
decltype(auto) DispatchDType(DType dtype, const Visitor& visit) {
  if constexpr (sizeof...(Rest) > 0) {
    if (dtype != kDTypeOf<First>) return DispatchDType<Rest...>(dtype, visit);
  }
  MRT_REQUIRE(dtype == kDTypeOf<First>, kUnsupported, "not implemented for ", dtype, " tensors");
  return visit.template operator()<First>();
}

}  // namespace mrt
