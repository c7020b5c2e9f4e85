// Complex elements. Apart from dtype.h, because <complex> is slow to compile.
#pragma once

#include <complex>

#include "cc/core/dtype.h"

namespace mrt {

using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;

template <>
inline constexpr DType kDTypeOf<Complex64> = DType::kComplex64;
template <>
inline constexpr DType kDTypeOf<Complex128> = DType::kComplex128;

}  // namespace mrt
