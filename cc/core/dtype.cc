#include "cc/core/dtype.h"

#include <algorithm>

namespace mrt {

using enum DType;

DType DTypeFromNumber(int64_t number) {
  MRT_REQUIRE(number >= 0 && number < kDTypeCount, kUnsupported, "dtype number ", number,
              " is not supported");
  return static_cast<DType>(number);
}

DType PromoteTypes(DType a, DType b) {
  if (a == b) return a;
  MRT_CHECK(!IsQuantized(a) && !IsQuantized(b), a, " and ", b, " have no common dtype");
  if (Category(a) < Category(b)) std::swap(a, b);
  if (IsComplex(a)) return ComplexDType(PromoteTypes(RealDType(a), RealDType(b)));
  if (Category(a) != Category(b)) return a;
  // Neither of two dtypes of one size holds the other: uint8 and int8, or the 16-bit floats.
  if (ElementSize(a) == ElementSize(b)) return IsFloating(a) ? kFloat32 : kInt16;
  return ElementSize(a) > ElementSize(b) ? a : b;
}

DType RealDType(DType dtype) {
  if (!IsComplex(dtype)) return dtype;
  return dtype == kComplex128 ? kFloat64 : dtype == kComplex64 ? kFloat32 : kFloat16;
}

DType ComplexDType(DType dtype) {
  if (!IsFloating(dtype)) return dtype;
  return dtype == kFloat64 ? kComplex128 : dtype == kFloat16 ? kComplex32 : kComplex64;
}

DType StoredDType(DType dtype) {
  if (!IsQuantized(dtype)) return dtype;
  return dtype == kQInt8 ? kInt8 : dtype == kQUInt8 ? kUInt8 : kInt32;
}

const char* DTypeName(DType dtype) {
  static constexpr const char* kNames[kDTypeCount] = {
      "uint8",     "int8",      "int16",      "int32", "int64", "float16", "float32", "float64",
      "complex32", "complex64", "complex128", "bool",  "qint8", "quint8",  "qint32",  "bfloat16"};
  return kNames[static_cast<int>(dtype)];
}

void AppendText(std::string& out, DType dtype) { out += DTypeName(dtype); }

}  // namespace mrt
