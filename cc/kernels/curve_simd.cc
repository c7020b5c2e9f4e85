#include "cc/kernels/curve.h"

#include <cmath>
#include <cstring>

#include "cc/kernels/layout.h"
#include "cc/kernels/simd_bytes.h"

MRT_BEGIN_TIER
namespace {

HWY_INLINE Ints PieceOf(Floats x) {
  const Ints count = SplatInt(Curve::kPiecesOfASign);
  const Ints rank = hn::ShiftRight<Curve::kPlaceBits>(hn::BitCast(kInts, hn::Abs(x))) -
                    SplatInt(Curve::kFirstPiece);
  return hn::IfThenElse(hn::And(rank > SplatInt(-1), rank < count),
                        rank + (hn::BroadcastSignBit(hn::BitCast(kInts, x)) & count),
                        count + count);
}

HWY_INLINE Floats PlaceInPiece(Floats x) {
  constexpr int32_t kPlaces = 1 << Curve::kPlaceBits;
  return hn::ConvertTo(kFloats, hn::BitCast(kInts, x) & SplatInt(kPlaces - 1)) *
         Splat(1.0F / kPlaces);
}

}  // namespace

// Copying each element's terms and transposing them is quicker than gathering.
void FollowCurve(const Curve& curve, const float* x, float* y, int64_t count) {
  constexpr int64_t kRun = 64;
  float arguments[kRun] = {}, values[kRun], rows[kRun][Curve::kTerms], terms[Curve::kTerms][kRun];
  int32_t pieces[kRun];
  for (int64_t run; count > 0; count -= run, x += run, y += run) {
    run = HWY_MIN(count, kRun);
    std::copy_n(x, run, arguments);
    MRT_NO_UNROLL for (int64_t i = 0; i < kRun; i += kLanes)
        hn::StoreU(PieceOf(Load(arguments + i)), kInts, pieces + i);
#pragma clang loop unroll_count(4)
    for (int64_t i = 0; i < kRun; ++i) std::memcpy(rows[i], curve.terms[pieces[i]], sizeof rows[i]);
    kernels::Transpose(rows[0], Curve::kTerms, kRun, Curve::kTerms, terms[0], kRun);
    MRT_NO_UNROLL for (int64_t i = 0; i < run; i += kLanes) {
      const Floats place = PlaceInPiece(Load(arguments + i));
      Floats sum = Load(terms[Curve::kTerms - 1] + i);
      MRT_UNROLL for (int term = Curve::kTerms - 2; term >= 0; --term) sum =
          hn::MulAdd(sum, place, Load(terms[term] + i));
      Store(sum, values + i);
      if (hn::AllFalse(kFloats, hn::IsNaN(sum))) continue;
      MRT_NO_UNROLL for (int64_t k = i; k < HWY_MIN(i + kLanes, run); ++k) {
        if (std::isnan(values[k])) values[k] = static_cast<float>(curve.exact(arguments[k]));
      }
    }
    std::copy_n(values, run, y);
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(FollowCurve);
