#include "cc/kernels/doubles.h"

#include <cmath>

#include "cc/kernels/simd.h"
#include "hwy/contrib/math/math-inl.h"

MRT_BEGIN_TIER
namespace {

// The formula serves the arguments between `low` and `high`, if the tier has vectors of doubles.
HWY_INLINE void MapDoubles(const double* x, double* y, int64_t count, [[maybe_unused]] double low,
                           [[maybe_unused]] double high, [[maybe_unused]] const auto& formula,
                           double (*otherwise)(double)) {
#if HWY_HAVE_FLOAT64
  constexpr hn::ScalableTag<double> kTag;
  constexpr int64_t kWidth = hn::MaxLanes(kTag);
  MRT_NO_UNROLL for (int64_t i = 0; i < count; i += kWidth) {
    const bool is_whole = i + kWidth <= count;
    const auto v = is_whole ? hn::LoadU(kTag, x + i) : hn::LoadN(kTag, x + i, count - i);
    const auto holds = hn::And(v >= hn::Set(kTag, low), v <= hn::Set(kTag, high));
    auto results = formula(kTag, v);
    if (!hn::AllTrue(kTag, holds)) [[unlikely]] {
      MRT_NO_UNROLL for (int lane = 0; lane < kWidth; ++lane) {
        if (!(v.raw[lane] >= low && v.raw[lane] <= high))
          results.raw[lane] = otherwise(v.raw[lane]);
      }
    }
    is_whole ? hn::StoreU(results, kTag, y + i) : hn::StoreN(results, kTag, y + i, count - i);
  }
#else
  std::transform(x, x + count, y, otherwise);
#endif
}

double Logistic(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

#define MRT_DOUBLE_UNARY(name, low, high, expression, otherwise)                   \
  void name(const double* input, double* output, int64_t count) {                  \
    MapDoubles(                                                                    \
        input, output, count, low, high,                                           \
        [](auto tag, auto x) MRT_INLINE_LAMBDA { return expression; }, otherwise); \
  }

MRT_DOUBLE_UNARY(DoubleExp, -700, 700, hn::Exp(tag, x), std::exp)
MRT_DOUBLE_UNARY(DoubleLog, 1e-300, 1e300, hn::Log(tag, x), std::log)
MRT_DOUBLE_UNARY(DoubleSin, -39000, 39000, hn::Sin(tag, x), std::sin)
MRT_DOUBLE_UNARY(DoubleCos, -39000, 39000, hn::Cos(tag, x), std::cos)
MRT_DOUBLE_UNARY(DoubleTanh, -1e300, 1e300, hn::Tanh(tag, x), std::tanh)
MRT_DOUBLE_UNARY(DoubleSigmoid, -700, 700,
                 hn::Set(tag, 1) / (hn::Set(tag, 1) + hn::Exp(tag, hn::Neg(x))), Logistic)

MRT_END_TIER

MRT_EXPORT_KERNEL(DoubleExp);
MRT_EXPORT_KERNEL(DoubleLog);
MRT_EXPORT_KERNEL(DoubleSin);
MRT_EXPORT_KERNEL(DoubleCos);
MRT_EXPORT_KERNEL(DoubleTanh);
MRT_EXPORT_KERNEL(DoubleSigmoid);
