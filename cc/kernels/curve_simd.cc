#include "cc/kernels/curve.h"

#include "cc/kernels/simd_map.h"

MRT_BEGIN_TIER
namespace {

HWY_NOINLINE Floats WithExactValues(const Curve& curve, Floats x, Floats results) {
  for (int lane = 0; lane < kLanes; ++lane) {
    if (__builtin_isnan(results.raw[lane])) results.raw[lane] = curve.exact(x.raw[lane]);
  }
  return results;
}

}  // namespace

void FollowCurve(const Curve& curve, const float* x, float* y, int64_t count) {
  Map(x, y, count, [&](Floats v) MRT_INLINE_LAMBDA {
    const auto ints = [](int32_t value) MRT_INLINE_LAMBDA { return hn::Set(kInts, value); };
    const Ints bits = hn::BitCast(kInts, hn::Abs(v)), pieces = ints(Curve::kPiecesOfASign);
    const Ints rank = hn::ShiftRight<Curve::kPlaceBits>(bits) - ints(Curve::kFirstPiece);
    const Ints piece = hn::IfThenElse(hn::And(rank > ints(-1), rank < pieces),
                                      rank + (hn::BroadcastSignBit(hn::BitCast(kInts, v)) & pieces),
                                      pieces + pieces);
    const Floats place = hn::ConvertTo(kFloats, bits & ints((1 << Curve::kPlaceBits) - 1)) *
                         Splat(1.0F / (1 << Curve::kPlaceBits));
    const Ints first = piece * ints(Curve::kTerms);
    Floats sum = Splat(0);
    MRT_NO_UNROLL for (int term = Curve::kTerms; term-- > 0;) sum =
        hn::MulAdd(sum, place, hn::GatherIndex(kFloats, &curve.terms[0][term], first));
    return hn::AllFalse(kFloats, hn::IsNaN(sum)) ? sum : WithExactValues(curve, v, sum);
  });
}

MRT_END_TIER

MRT_EXPORT_KERNEL(FollowCurve);
