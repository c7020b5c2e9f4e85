// Elementary functions of a vector. They are within a few units in the last place, and treat
// infinities and NaN as the C library does. The polynomials are minimax fits.
#pragma once

#include <limits>

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

// The coefficients start with the constant term.
template <typename... Floating>
HWY_INLINE Floats Polynomial(Floats x, float first, Floating... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Splat(first);
  } else {
    return hn::MulAdd(Polynomial(x, rest...), x, Splat(first));
  }
}

// The same by pairs of terms. That halves the chain of steps that wait for each other, which is
// what bounds a short function. The square of x must be finite.
template <typename... Floating>
HWY_INLINE Floats PairedPolynomial(Floats x, float first, float second, Floating... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Polynomial(x, first, second);
  } else if constexpr (sizeof...(rest) == 1) {
    return hn::MulAdd(Splat(rest...), x * x, Polynomial(x, first, second));
  } else {
    return hn::MulAdd(PairedPolynomial(x, rest...), x * x, Polynomial(x, first, second));
  }
}

// A NaN in x stays. x86 returns the second operand then, and ARM has instructions for it.
#if HWY_ARCH_ARM
HWY_INLINE Floats AtLeast(Floats x, Floats low) { return Floats(vmaxq_f32(x.raw, low.raw)); }
HWY_INLINE Floats AtMost(Floats x, Floats high) { return Floats(vminq_f32(x.raw, high.raw)); }
#else
HWY_INLINE Floats AtLeast(Floats x, Floats low) { return hn::Max(low, x); }
HWY_INLINE Floats AtMost(Floats x, Floats high) { return hn::Min(high, x); }
#endif
HWY_INLINE Floats Clamped(Floats x, Floats low, Floats high) {
  return AtMost(AtLeast(x, low), high);
}

// A NaN in either operand stays.
HWY_INLINE Floats Larger(Floats a, Floats b) {
  return HWY_ARCH_ARM ? AtLeast(a, b) : hn::IfThenElse(hn::IsNaN(b), b, AtLeast(a, b));
}
HWY_INLINE Floats Smaller(Floats a, Floats b) {
  return HWY_ARCH_ARM ? AtMost(a, b) : hn::IfThenElse(hn::IsNaN(b), b, AtMost(a, b));
}

// Correctly rounded, which Highway's are not on 32-bit ARM.
HWY_INLINE Floats Quotient(Floats a, Floats b) { return Floats{a.raw / b.raw}; }
HWY_INLINE Floats SquareRoot(Floats x) {
#if HWY_ARCH_ARM_V7
  MRT_UNROLL for (int lane = 0; lane < kLanes; ++lane) x.raw[lane] = __builtin_sqrtf(x.raw[lane]);
  return x;
#else
  return hn::Sqrt(x);
#endif
}

// Adding this rounds to an integer, and leaves it with an exponent's bias in the lowest bits.
inline constexpr float kRounder = 0x1.8p23F + 127;

HWY_INLINE Floats FromExponent(Ints biased) {
  return hn::BitCast(kFloats, hn::ShiftLeft<23>(biased));
}

// ln 2 in two parts, the first so short that its product with an exponent is exact.
inline constexpr float kLn2Head = 0.693359375F, kLn2Tail = -2.12194440e-4F;

// e^x = 2^n * (1 + excess).
class ExpParts {
 public:
  HWY_INLINE explicit ExpParts(Floats x) {
    biased_ = hn::MulAdd(x, Splat(1.44269504F), Splat(kRounder));
    const Floats n = biased_ - Splat(kRounder);
    const Floats r = hn::NegMulAdd(n, Splat(kLn2Tail), hn::NegMulAdd(n, Splat(kLn2Head), x));
    const Floats tail =
        Polynomial(r, 0.49999997F, 0.166665435F, 0.0416672006F, 0.00836654101F, 0.0013882526F);
    excess_ = hn::MulAdd(r * r, tail, r);
  }

  HWY_INLINE Floats excess() const { return excess_; }

  // 2^n. It is zero for n = -127 and infinite for n = 128, and n may not lie beyond those.
  HWY_INLINE Floats power() const { return FromExponent(hn::BitCast(kInts, biased_)); }

  // value * 2^n, for n up to twice as large.
  HWY_INLINE Floats Scale(Floats value) const {
    const Ints biased = hn::BitCast(kInts, biased_);
    const Ints half = hn::ShiftRight<1>(biased - hn::BitCast(kInts, Splat(kRounder)));
    return value * FromExponent(half + hn::Set(kInts, 127)) * FromExponent(biased - half);
  }

 private:
  Floats biased_;
  Floats excess_;
};

HWY_INLINE Floats ExpOf(Floats x) {
  if (hn::AllTrue(kFloats, hn::Abs(x) < Splat(87))) [[likely]] {
    const ExpParts parts(x);
    return parts.power() * (parts.excess() + Splat(1));
  }
  const ExpParts parts(Clamped(x, Splat(-104), Splat(89)));
  return parts.Scale(parts.excess() + Splat(1));
}

// For x <= 0. Subnormal results become zero.
HWY_INLINE Floats ExpOfNegative(Floats x) {
  const ExpParts parts(AtLeast(x, Splat(-88)));
  return hn::MulAdd(parts.power(), parts.excess(), parts.power());
}

// e^x - 1, for x <= 0.
HWY_INLINE Floats Expm1OfNegative(Floats x) {
  const ExpParts parts(AtLeast(x, Splat(-88)));
  return hn::MulAdd(parts.power(), parts.excess(), parts.power() - Splat(1));
}

// numerator / (1 + e^-x). Nothing cancels here, so it takes fewer steps than ExpParts.
HWY_INLINE Floats TimesSigmoid(Floats numerator, Floats x) {
  x = Clamped(x, Splat(-88.7F), Splat(88));
  const Floats biased = hn::MulAdd(x, Splat(-1.44269504F), Splat(kRounder));
  const Floats n = biased - Splat(kRounder);
  const Floats r = hn::MulAdd(n, Splat(kLn2Tail), hn::MulAdd(n, Splat(kLn2Head), x));
  const Floats rest = PairedPolynomial(r, 1.F, -0.999999707F, 0.499991483F, -0.166676376F,
                                       0.0418980973F, -0.00829028483F);
  return Quotient(numerator, hn::MulAdd(FromExponent(hn::BitCast(kInts, biased)), rest, Splat(1)));
}

HWY_INLINE Floats SigmoidOf(Floats x) { return TimesSigmoid(Splat(1), x); }
HWY_INLINE Floats SiluOf(Floats x) { return TimesSigmoid(x, x); }

HWY_INLINE Floats TanhOf(Floats x) {
  const Floats t = Expm1OfNegative(hn::Abs(x) * Splat(-2));
  return hn::CopySign(Quotient(t, t + Splat(2)), x);
}

// log(1 - erf(x)) for x >= 0. It is exact as far as erf can tell, and keeps falling beyond that.
HWY_INLINE Floats LogErfc(Floats x) {
  return x * Polynomial(x, -1.12837923F, -0.636616468F, -0.102814451F, 0.0193218254F,
                        -0.00020586446F, -0.00125164283F, 0.000380964979F, -4.07031876e-05F);
}

HWY_INLINE Floats ErfOf(Floats x) { return hn::CopySign(Expm1OfNegative(LogErfc(hn::Abs(x))), x); }

// The normal distribution's tail is a power of 2, whose exponent is LogErfc with the constants
// folded in.
HWY_INLINE Floats GeluOf(Floats x) {
  constexpr float kFurthest = 9.66916F;  // The exponent is -127 there, which gives a tail of zero.
  const Floats exponent = PairedPolynomial(
      AtMost(hn::Abs(x), Splat(kFurthest)), -1.F, -1.15110416F, -0.459221711F, -0.0524425386F,
      0.00696887542F, -5.25026141e-05F, -0.000225717363F, 4.85796754e-05F, -3.67014293e-06F);
  const Floats biased = exponent + Splat(kRounder);
  const Floats tail = FromExponent(hn::BitCast(kInts, biased)) *
                      PairedPolynomial(exponent - (biased - Splat(kRounder)), 1.F, 0.693146978F,
                                       0.240222421F, 0.0555073371F, 0.0096715126F, 0.00132647369F);
  return x * hn::IfNegativeThenElse(x, tail, Splat(1) - tail);
}

// (1 + tanh(u)) / 2 is the sigmoid of 2u.
HWY_INLINE Floats GeluTanhOf(Floats x) {
  return TimesSigmoid(x, x * Polynomial(x * x, 1.59576912F, 0.0713548163F));
}

HWY_INLINE Floats MishOf(Floats x) {
  const Floats power = ExpOf(AtMost(x, Splat(20)));
  const Floats numerator = power * (power + Splat(2));
  return x * Quotient(numerator, numerator + Splat(2));
}

HWY_INLINE Floats HardsigmoidOf(Floats x) {
  return Clamped(x + Splat(3), Splat(0), Splat(6)) * Splat(1.0F / 6);
}
HWY_INLINE Floats HardswishOf(Floats x) { return x * HardsigmoidOf(x); }

// x = 2^exponent * (1 + excess), with 1 + excess between the roots of 1/2 and of 2. Where the
// logarithm of x is infinite or NaN, so is the exponent.
class LogParts {
 public:
  HWY_INLINE explicit LogParts(Floats x) {
    if (hn::AllTrue(kFloats, hn::And(x >= Splat(0x1p-126F), x < Splat(kInfinity)))) [[likely]] {
      Split(x);
      return;
    }
    const auto subnormal = x < Splat(0x1p-126F);
    Split(hn::IfThenElse(subnormal, x * Splat(0x1p24F), x));
    const Floats n = exponent_ - hn::IfThenElseZero(subnormal, Splat(24));
    const Floats not_positive = hn::IfThenElse(x == Splat(0), Splat(-kInfinity), hn::NaN(kFloats));
    exponent_ =
        hn::IfThenElse(x > Splat(0), hn::IfThenElse(x == Splat(kInfinity), x, n), not_positive);
  }

  HWY_INLINE Floats exponent() const { return exponent_; }
  HWY_INLINE Floats excess() const { return excess_; }

  // log(1 + excess)
  HWY_INLINE Floats rest() const {
    const Floats tail =
        Polynomial(excess_, -0.499999911F, 0.333339512F, -0.250017554F, 0.199620679F, -0.165704951F,
                   0.149180025F, -0.14307642F, 0.0873491168F);
    return hn::MulAdd(excess_ * excess_, tail, excess_);
  }

 private:
  HWY_INLINE void Split(Floats normal) {
    const Ints bits = hn::BitCast(kInts, normal);
    const Ints shift = hn::ShiftRight<23>(bits - hn::BitCast(kInts, Splat(0.707106781F)));
    excess_ = hn::BitCast(kFloats, bits - hn::ShiftLeft<23>(shift)) - Splat(1);
    exponent_ = hn::ConvertTo(kFloats, shift);
  }

  Floats exponent_;
  Floats excess_;
};

HWY_INLINE Floats LogOf(Floats x) {
  const LogParts parts(x);
  return hn::MulAdd(parts.exponent(), Splat(0.693147181F), parts.rest());
}

MRT_END_TIER
