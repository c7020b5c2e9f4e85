#include "cc/kernels/gather.h"

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

template <typename T>
void BlendSingly(const Blend<T>& blend, const Planes<T>& planes) {
  for (int64_t plane = 0; plane < planes.count; ++plane) {
    const T* source = planes.sources + plane * planes.source_stride;
    for (int64_t i = 0; i < blend.count; ++i) {
      T sum = 0;
      for (int64_t at = i; at < blend.taps * blend.count; at += blend.count)
        sum += blend.weights[at] * (blend.offsets[at] < 0 ? 0 : source[blend.offsets[at]]);
      planes.sums[plane * planes.sum_stride + i] = sum;
    }
  }
}

template <int kPlanes>
void BlendTogether(const Blend<float>& blend, const Planes<float>& planes, int64_t first) {
  const float* const sources = planes.sources + first * planes.source_stride;
  ForEachWholeVector(blend.count, [=](int64_t i) MRT_INLINE_LAMBDA {
    Floats sums[kPlanes];
    Clear(sums);
    for (int64_t at = i; at < blend.taps * blend.count; at += blend.count) {
      // Single loads beat x86's gather instruction. An absent one reads the first element.
      Floats values[kPlanes];
      MRT_UNROLL for (int lane = 0; lane < kLanes; ++lane) {
        const float* source = sources + (blend.offsets[at + lane] & ~kAbsent);
        MRT_UNROLL for (int p = 0; p < kPlanes; ++p) values[p].raw[lane] =
            source[p * planes.source_stride];
      }
      const auto absent =
          hn::RebindMask(kFloats, hn::IsNegative(hn::LoadU(kInts, blend.offsets + at)));
      MRT_UNROLL for (int p = 0; p < kPlanes; ++p) {
        sums[p] += Load(blend.weights + at) * hn::IfThenZeroElse(absent, values[p]);
      }
    }
    MRT_UNROLL for (int p = 0; p < kPlanes; ++p)
        Store(sums[p], planes.sums + (first + p) * planes.sum_stride + i);
  });
}

// Two neighbouring pixels of one side that lie inside the image, with their shares of a position.
// One that the position does not read may hold anything, and is left out by its mask.
struct Neighbours {
  HWY_INLINE Neighbours(Floats coordinate, BilinearWarp::Side side, bool repeats_border) {
    const Floats one = Splat(1), size = Splat(side.size);
    const auto within = [](Floats x, Floats most) {
      return hn::IfThenElseZero(x > Splat(0), hn::Min(x, most));
    };
    Floats position = (coordinate + one) * Splat(side.span / 2) - Splat(side.shift);
    if (repeats_border) position = within(position, size - one);
    const Floats below = hn::Floor(position), start = within(below, size - Splat(2));
    first = hn::ConvertInRangeTo(kInts, start);
    const auto is_inside = below == start;
    reads[0] = hn::Or(is_inside, below + one == start);
    reads[1] = hn::Or(is_inside, below == start + one);
    shares[0] = hn::IfThenElseZero(
        reads[0], hn::IfThenElse(is_inside, below + one - position, position - below));
    shares[1] = hn::IfThenElseZero(
        reads[1], hn::IfThenElse(is_inside, position - below, below + one - position));
  }

  HWY_INLINE Floats Mix(Floats a, Floats b) const {
    return hn::MulAdd(hn::IfThenElseZero(reads[0], a), shares[0],
                      hn::IfThenElseZero(reads[1], b) * shares[1]);
  }

  Ints first;
  hn::Mask<hn::ScalableTag<float>> reads[2];
  Floats shares[2];
};

// The two floats at each of as many offsets as the vector has room for.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> LoadPairs(Tag tag, const float* source, const int32_t* offsets) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return hn::LoadU(tag, source + *offsets);
  } else {
    constexpr hn::Half<Tag> kHalf;
    return hn::Combine(tag, LoadPairs(kHalf, source, offsets + hn::MaxLanes(kHalf) / 2),
                       LoadPairs(kHalf, source, offsets));
  }
}

}  // namespace

void WarpBilinearly(const BilinearWarp& warp, const Planes<float>& planes) {
  ForEachWholeVector(warp.count, [=](int64_t i) MRT_INLINE_LAMBDA {
    Floats xs, ys;
    hn::LoadInterleaved2(kFloats, warp.points + 2 * i, xs, ys);
    const Neighbours x(xs, warp.x, warp.repeats_border), y(ys, warp.y, warp.repeats_border);
    int32_t offsets[kLanes];
    hn::StoreU(y.first * hn::Set(kInts, warp.line_stride) + x.first, kInts, offsets);
    const auto along = [&](const float* line) MRT_INLINE_LAMBDA {
      const Floats low = LoadPairs(kFloats, line, offsets),
                   high = LoadPairs(kFloats, line, offsets + kLanes / 2);
      return x.Mix(hn::ConcatEven(kFloats, high, low), hn::ConcatOdd(kFloats, high, low));
    };
    MRT_NO_UNROLL for (int64_t plane = 0; plane < planes.count; ++plane) {
      const float* source = planes.sources + plane * planes.source_stride;
      Store(y.Mix(along(source), along(source + warp.line_stride)),
            planes.sums + plane * planes.sum_stride + i);
    }
  });
}

void BlendFloats(const Blend<float>& blend, const Planes<float>& planes) {
  if (blend.count < kLanes) return BlendSingly(blend, planes);
  int64_t done = 0;
  for (; done + 3 <= planes.count; done += 3) BlendTogether<3>(blend, planes, done);
  for (; done < planes.count; ++done) BlendTogether<1>(blend, planes, done);
}

void BlendDoubles(const Blend<double>& blend, const Planes<double>& planes) {
  BlendSingly(blend, planes);
}

MRT_END_TIER

MRT_EXPORT_KERNEL(WarpBilinearly);
MRT_EXPORT_KERNEL(BlendFloats);
MRT_EXPORT_KERNEL(BlendDoubles);
