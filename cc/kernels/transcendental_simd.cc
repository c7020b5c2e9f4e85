#include "cc/kernels/transcendental.h"

#include <cmath>
#include <numbers>

#include "cc/kernels/simd_map.h"
#include "cc/kernels/simd_math.h"
#include "hwy/contrib/math/math-inl.h"

MRT_BEGIN_TIER
namespace {

using Truths = hn::Mask<hn::ScalableTag<float>>;
using LibraryFunction = float (*)(float a, float b);

HWY_NOINLINE Floats Mended(Floats results, Floats unsure, LibraryFunction function, Floats a,
                           Floats b) {
  for (int lane = 0; lane < kLanes; ++lane) {
    if (unsure.raw[lane] != 0) results.raw[lane] = function(a.raw[lane], b.raw[lane]);
  }
  return results;
}

// Leaves the rare arguments for which a formula does not hold to the C library.
HWY_INLINE Floats Provided(Truths holds, Floats formula, LibraryFunction otherwise, Floats a,
                           Floats b) {
  if (hn::AllTrue(kFloats, holds)) [[likely]]
    return formula;
  return Mended(formula, hn::IfThenZeroElse(holds, Splat(1)), otherwise, a, b);
}

template <float (*kOtherwise)(float)>
float OfFirst(float a, float) {
  return kOtherwise(a);
}

template <float (*kOtherwise)(float)>
HWY_INLINE Floats Between(float low, float high, Floats x, Floats formula) {
  return Provided(hn::And(x >= Splat(low), x <= Splat(high)), formula, OfFirst<kOtherwise>, x, x);
}

constexpr float kWidestAngle = 39000;  // Of Highway's sine and cosine.

HWY_INLINE Floats SinOf(Floats x) {
  return Between<sinf>(-kWidestAngle, kWidestAngle, x, hn::Sin(kFloats, x));
}

HWY_INLINE Floats CosOf(Floats x) {
  return Between<cosf>(-kWidestAngle, kWidestAngle, x, hn::Cos(kFloats, x));
}

HWY_INLINE Floats Atan2Of(Floats y, Floats x) {
  const Floats rise = hn::Abs(y), run = hn::Abs(x);
  const Floats diagonal = hn::IfThenElseZero(run > Splat(0), Splat(1));
  const Floats acute =
      hn::Atan(kFloats, hn::IfThenElse(rise == run, diagonal, Quotient(rise, run)));
  return hn::CopySign(hn::IfNegativeThenElse(x, Splat(std::numbers::pi_v<float>) - acute, acute),
                      y);
}

HWY_INLINE Floats HypotOf(Floats a, Floats b) {
  const Floats squares = hn::MulAdd(a, a, b * b);
  const Truths is_normal = hn::And(squares > Splat(0x1p-100F), squares < Splat(kInfinity));
  return Provided(hn::Or(is_normal, hn::Or(a, b) == Splat(0)), SquareRoot(squares), hypotf, a, b);
}

HWY_INLINE Floats Expm1Of(Floats x) {
  const ExpParts parts(Clamped(x, Splat(-88), Splat(88)));
  const Floats formula = hn::MulAdd(parts.power(), parts.excess(), parts.power() - Splat(1));
  return Between<expm1f>(-kInfinity, 88, x, hn::CopySign(formula, x));
}

HWY_INLINE Floats Exp2Of(Floats x) {
  return Between<exp2f>(-kInfinity, 127, x, hn::Exp2(kFloats, x));
}

HWY_INLINE Floats SinhOf(Floats x) {
  const Floats grown = Expm1Of(hn::Abs(x));
  const Floats formula = Splat(0.5F) * (grown + Quotient(grown, grown + Splat(1)));
  return Between<sinhf>(-88, 88, x, hn::CopySign(formula, x));
}

HWY_INLINE Floats CoshOf(Floats x) {
  const Floats power = ExpOf(hn::Abs(x));
  return Between<coshf>(-88, 88, x, Splat(0.5F) * power + Quotient(Splat(0.5F), power));
}

HWY_INLINE Floats Log2Of(Floats x) {
  const LogParts parts(x);
  return hn::MulAdd(parts.rest(), Splat(std::numbers::log2e_v<float>), parts.exponent());
}

// With log10(2) in two parts, powers of ten give whole numbers.
HWY_INLINE Floats Log10Of(Floats x) {
  const LogParts parts(x);
  const Floats small = hn::MulAdd(parts.exponent(), Splat(4.60503907e-6F),
                                  parts.rest() * Splat(std::numbers::log10e_v<float>));
  return hn::MulAdd(parts.exponent(), Splat(0.301025390625F), small);
}

// The second term makes up for the rounding of 1 + x.
HWY_INLINE Floats Log1pOf(Floats x) {
  const Floats sum = x + Splat(1);
  const Floats lost = Quotient(x - (sum - Splat(1)), sum);
  return hn::CopySign(LogOf(sum) + hn::IfThenZeroElse(hn::IsNaN(lost), lost), x);
}

// log(1 + e^-|x|), as 2 atanh(z) with z at most 1/3.
HWY_INLINE Floats SoftplusExcess(Floats x) {
  const Floats power = ExpOfNegative(hn::Neg(hn::Abs(x)));
  const Floats z = Quotient(power, power + Splat(2));
  return z * Polynomial(z * z, 2.F, 2.F / 3, 2.F / 5, 2.F / 7, 2.F / 9, 2.F / 11, 2.F / 13);
}

HWY_INLINE Floats LogAddExp2Of(Floats a, Floats b) {
  const Floats gap = hn::IfThenZeroElse(a == b, a - b) * Splat(std::numbers::ln2_v<float>);
  return hn::MulAdd(SoftplusExcess(gap), Splat(std::numbers::log2e_v<float>), Larger(a, b));
}

HWY_INLINE Floats TimesLogarithm(Floats x, Floats argument, Floats logarithm) {
  return hn::IfThenZeroElse(hn::AndNot(hn::IsNaN(argument), x == Splat(0)), x * logarithm);
}

HWY_INLINE Floats SincOf(Floats x) {
  const Floats angle = x * Splat(std::numbers::pi_v<float>);
  return hn::IfThenElse(hn::Abs(x) < Splat(1e-5F), Splat(1), Quotient(SinOf(angle), angle));
}

// The square of x is taken in two parts, of which the first is exact.
HWY_INLINE Floats ErfcOf(Floats x) {
  const Floats size = AtMost(hn::Abs(x), Splat(10));
  const Floats head = hn::And(size, hn::BitCast(kFloats, hn::Set(kInts, -(1 << 12))));
  const Floats t = Quotient(Splat(2), size + Splat(2)), s = Splat(0.5F) * size * t;
  const Floats fit =
      s * Polynomial(s, -1.25676632F, -0.302860006F, 0.155296065F, 0.241930859F, -0.159224155F,
                     0.495322118F, -0.910103349F, 0.613430801F, -0.142472572F);
  const Floats tail = t * ExpOfNegative(hn::Neg(head * head)) *
                      ExpOfNegative(hn::NegMulAdd(size - head, size + head, fit));
  return hn::IfNegativeThenElse(x, Splat(2) - tail, tail);
}

// erfinv(x) / x is smooth in w = -log(1 - x^2), and in the tails in its root.
HWY_INLINE Floats ErfinvOf(Floats x) {
  const Floats w = hn::Neg(LogOf((Splat(1) - x) * (Splat(1) + x)));
  const Floats middle = Polynomial(
      w - Splat(3), 1.62354213F, 0.241630406F, -0.0057387843F, -0.000836233897F, 0.000195601316F,
      -1.26781609e-05F, -1.9092344e-06F, 4.42141518e-07F, -2.93317737e-09F, -5.09256137e-09F);
  const Truths is_middle = w < Splat(6.25F);
  if (hn::AllTrue(kFloats, is_middle)) return x * middle;
  const Floats tail = Polynomial(SquareRoot(w) - Splat(3), 2.83297681F, 1.00167564F, 0.0094447278F,
                                 -0.00765298917F, 0.00570160655F, -0.00350535248F, 0.00136534745F,
                                 -0.000191023476F, -3.09367551e-05F);
  return x * hn::IfThenElse(is_middle, middle, hn::IfThenElse(hn::IsInf(w), w, tail));
}

#if HWY_HAVE_FLOAT64
constexpr hn::Repartition<double, hn::ScalableTag<float>> kDoubles;
using Doubles = hn::Vec<hn::ScalableTag<double>>;

template <typename... Rest>
HWY_INLINE Doubles Series(Doubles x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return hn::Set(kDoubles, first);
  } else {
    return hn::MulAdd(Series(x, rest...), x, hn::Set(kDoubles, first));
  }
}

// (2^exponent * (1 + excess))^y, to nine digits.
HWY_INLINE auto PowerOfParts(Doubles exponent, Doubles excess, Doubles y) {
  const auto number = [](double value) MRT_INLINE_LAMBDA { return hn::Set(kDoubles, value); };
  const Doubles z = excess / (excess + number(2));
  const Doubles rest = z * Series(z * z, 2., 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13);
  const Doubles log2 = y * hn::MulAdd(rest, number(std::numbers::log2e), exponent);
  const Doubles bounded = hn::Min(hn::Max(log2, number(-200)), number(200));
  // Adding this rounds to an integer, and leaves it with an exponent's bias in the lowest bits.
  const Doubles rounder = number(0x1.8p52 + 1023), biased = bounded + rounder;
  const Doubles r = (bounded - (biased - rounder)) * number(std::numbers::ln2);
  const auto power = hn::ShiftLeft<52>(hn::BitCast(hn::ScalableTag<uint64_t>(), biased));
  return hn::DemoteTo(
      hn::Half<hn::ScalableTag<float>>(),
      hn::BitCast(kDoubles, power) *
          Series(r, 1., 1., 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320));
}

// In single precision, the error of the logarithm would grow with the exponent.
HWY_INLINE Floats PowOf(Floats x, Floats y) {
  const LogParts parts(hn::Abs(x));
  const auto lower = [](Floats v) MRT_INLINE_LAMBDA { return hn::PromoteLowerTo(kDoubles, v); };
  const auto upper = [](Floats v) MRT_INLINE_LAMBDA { return hn::PromoteUpperTo(kDoubles, v); };
  const Floats size =
      hn::Combine(kFloats, PowerOfParts(upper(parts.exponent()), upper(parts.excess()), upper(y)),
                  PowerOfParts(lower(parts.exponent()), lower(parts.excess()), lower(y)));
  const Floats half = y * Splat(0.5F);
  const Floats sign = hn::IfThenZeroElse(hn::Trunc(half) == half, x);
  const Truths is_ordinary = hn::And(hn::IsFinite(x * y), y != Splat(0));
  const Truths is_real = hn::Or(x >= Splat(0), hn::Trunc(y) == y);
  const Floats signed_size = hn::IfThenElse(hn::Trunc(y) == y, hn::CopySign(size, sign), size);
  return Provided(hn::And(is_ordinary, is_real), signed_size, powf, x, y);
}
#else
HWY_INLINE Floats PowOf(Floats x, Floats y) { return Mended(x, Splat(1), powf, x, y); }
#endif

// The quotient may round up to the next whole number. The fused product is exact even then.
HWY_INLINE Floats TruncatedRemainderOf(Floats a, Floats b) {
  const Floats size = hn::Abs(a), step = hn::Abs(b), times = hn::Floor(Quotient(size, step));
  const Floats rest = hn::NegMulAdd(times, step, size);
  const Truths is_exact =
      hn::And(times < Splat(HWY_NATIVE_FMA ? 0x1p23F : 0), step < Splat(kInfinity));
  return Provided(is_exact, hn::CopySign(rest + hn::IfThenElseZero(rest < Splat(0), step), a),
                  fmodf, a, b);
}

HWY_INLINE Floats FlooredRemainderOf(Floats a, Floats b) {
  const Floats rest = TruncatedRemainderOf(a, b);
  const Truths is_opposed = hn::Xor(rest < Splat(0), b < Splat(0));
  return hn::IfThenElse(hn::And(rest != Splat(0), is_opposed), rest + b, rest);
}

// Complex numbers take two vectors for each of real ones.
HWY_INLINE auto Halves(AllLanes) { return std::pair(AllLanes(), AllLanes()); }
HWY_INLINE auto Halves(int64_t lanes) {
  return std::pair(HWY_MIN(2 * lanes, kLanes), HWY_MAX(2 * lanes - kLanes, 0));
}

template <typename Function>
HWY_INLINE void MapComplex(const float* z, float* y, int64_t count, Function function) {
  ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const Floats low = Load(z + 2 * i, Halves(lanes).first);
    const Floats high = Load(z + 2 * i + kLanes, Halves(lanes).second);
    Store(function(hn::ConcatEven(kFloats, high, low), hn::ConcatOdd(kFloats, high, low)), y + i,
          lanes);
  });
}

}  // namespace

MRT_UNARY(Exp2, Exp2Of(x))
MRT_UNARY(Expm1, Expm1Of(x))
MRT_UNARY(Log2, Log2Of(x))
MRT_UNARY(Log10, Log10Of(x))
MRT_UNARY(Log1p, Log1pOf(x))
MRT_UNARY(Erfc, ErfcOf(x))
MRT_UNARY(Erfinv, ErfinvOf(x))
MRT_UNARY(Sin, SinOf(x))
MRT_UNARY(Cos, CosOf(x))
MRT_UNARY(Tan, Quotient(SinOf(x), CosOf(x)))
MRT_UNARY(Asin, Between<asinf>(-1, 1, x, hn::Asin(kFloats, x)))
MRT_UNARY(Acos, Between<acosf>(-1, 1, x, hn::Acos(kFloats, x)))
MRT_UNARY(Atan, hn::Atan(kFloats, x))
MRT_UNARY(Sinh, SinhOf(x))
MRT_UNARY(Cosh, CoshOf(x))
MRT_UNARY(Asinh, Between<asinhf>(-1e30F, 1e30F, x, hn::Asinh(kFloats, x)))
MRT_UNARY(Acosh, Between<acoshf>(1, 1e30F, x, hn::Acosh(kFloats, x)))
MRT_UNARY(Atanh, hn::CopySign(Splat(0.5F) *
                                  Log1pOf(Quotient(Splat(2) * hn::Abs(x), Splat(1) - hn::Abs(x))),
                              x))
MRT_UNARY(LogSigmoid, AtMost(x, Splat(0)) - SoftplusExcess(x))
MRT_UNARY(Sinc, SincOf(x))

MRT_BINARY(Pow, PowOf(a, b))
MRT_BINARY(Atan2, Atan2Of(a, b))
MRT_BINARY(Hypot, HypotOf(a, b))
MRT_BINARY(LogAddExp, Larger(a, b) + SoftplusExcess(hn::IfThenZeroElse(a == b, a - b)))
MRT_BINARY(LogAddExp2, LogAddExp2Of(a, b))
MRT_BINARY(XLogY, TimesLogarithm(a, b, LogOf(b)))
MRT_BINARY(XLog1pY, TimesLogarithm(a, b, Log1pOf(b)))
MRT_BINARY(TruncatedRemainder, TruncatedRemainderOf(a, b))
MRT_BINARY(FlooredRemainder, FlooredRemainderOf(a, b))

void Elu(const float* x, float* y, int64_t count, float scale, float negative_scale,
         float input_scale) {
  Map(x, y, count, [=](Floats v) MRT_INLINE_LAMBDA {
    if (hn::AllTrue(kFloats, v > Splat(0))) return v * Splat(scale);
    const Floats below = Expm1Of(AtMost(v, Splat(0)) * Splat(input_scale));
    return hn::IfThenElse(v > Splat(0), v * Splat(scale), below * Splat(negative_scale));
  });
}

void Softplus(const float* x, float* y, int64_t count, float beta, float threshold) {
  Map(x, y, count, [=](Floats v) MRT_INLINE_LAMBDA {
    const Floats scaled = v * Splat(beta);
    const Floats soft = (AtLeast(scaled, Splat(0)) + SoftplusExcess(scaled)) * Splat(1 / beta);
    return hn::IfThenElse(scaled > Splat(threshold), v, soft);
  });
}

void ComplexAbs(const float* z, float* y, int64_t count) {
  MapComplex(z, y, count, [](Floats a, Floats b) MRT_INLINE_LAMBDA { return HypotOf(a, b); });
}

void ComplexAngle(const float* z, float* y, int64_t count) {
  MapComplex(z, y, count, [](Floats a, Floats b) MRT_INLINE_LAMBDA { return Atan2Of(b, a); });
}

void ComplexMultiply(const float* a, const float* b, float* y, int64_t count) {
  ForEachVector(2 * count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const Floats left = Load(a + i, lanes), right = Load(b + i, lanes);
    const Floats crossed = hn::Reverse2(kFloats, left) * hn::DupOdd(right);
    Store(hn::AddSub(left * hn::DupEven(right), crossed), y + i, lanes);
  });
}

void Polar(const float* radius, const float* angle, float* y, int64_t count) {
  ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const Floats size = Load(radius + i, lanes), turn = Load(angle + i, lanes);
    const Floats real = size * CosOf(turn), imaginary = size * SinOf(turn);
    Store(hn::InterleaveWholeLower(kFloats, real, imaginary), y + 2 * i, Halves(lanes).first);
    Store(hn::InterleaveWholeUpper(kFloats, real, imaginary), y + 2 * i + kLanes,
          Halves(lanes).second);
  });
}

MRT_END_TIER

MRT_EXPORT_KERNEL(Exp2);
MRT_EXPORT_KERNEL(Expm1);
MRT_EXPORT_KERNEL(Log2);
MRT_EXPORT_KERNEL(Log10);
MRT_EXPORT_KERNEL(Log1p);
MRT_EXPORT_KERNEL(Erfc);
MRT_EXPORT_KERNEL(Erfinv);
MRT_EXPORT_KERNEL(Sin);
MRT_EXPORT_KERNEL(Cos);
MRT_EXPORT_KERNEL(Tan);
MRT_EXPORT_KERNEL(Asin);
MRT_EXPORT_KERNEL(Acos);
MRT_EXPORT_KERNEL(Atan);
MRT_EXPORT_KERNEL(Sinh);
MRT_EXPORT_KERNEL(Cosh);
MRT_EXPORT_KERNEL(Asinh);
MRT_EXPORT_KERNEL(Acosh);
MRT_EXPORT_KERNEL(Atanh);
MRT_EXPORT_KERNEL(LogSigmoid);
MRT_EXPORT_KERNEL(Sinc);
MRT_EXPORT_KERNEL(Pow);
MRT_EXPORT_KERNEL(Atan2);
MRT_EXPORT_KERNEL(Hypot);
MRT_EXPORT_KERNEL(LogAddExp);
MRT_EXPORT_KERNEL(LogAddExp2);
MRT_EXPORT_KERNEL(XLogY);
MRT_EXPORT_KERNEL(XLog1pY);
MRT_EXPORT_KERNEL(TruncatedRemainder);
MRT_EXPORT_KERNEL(FlooredRemainder);
MRT_EXPORT_KERNEL(Elu);
MRT_EXPORT_KERNEL(Softplus);
MRT_EXPORT_KERNEL(ComplexAbs);
MRT_EXPORT_KERNEL(ComplexAngle);
MRT_EXPORT_KERNEL(ComplexMultiply);
MRT_EXPORT_KERNEL(Polar);
