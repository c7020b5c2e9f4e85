#include "cc/kernels/depthwise.h"

#include "cc/kernels/simd_bytes.h"
#include "cc/kernels/simd_depthwise.h"
#include "cc/kernels/simd_math.h"

MRT_BEGIN_TIER
namespace {

struct FloatArithmetic {
  using Line = DepthwiseLine<float, float>;
  using Sum = Floats;
  static constexpr int kWidth = kLanes;

  HWY_INLINE Sum Start(ptrdiff_t channel, auto lanes) const { return Load(bias + channel, lanes); }
  HWY_INLINE Floats ReadInput(const float* from, auto lanes) const { return Load(from, lanes); }
  HWY_INLINE Floats ReadWeights(const float* from, auto lanes) const { return Load(from, lanes); }
  static HWY_INLINE Sum MulAdd(Floats input, Floats weight, Sum sum) {
    return hn::MulAdd(input, weight, sum);
  }
  HWY_INLINE void Write(Sum sum, ptrdiff_t, float* to, auto lanes) const {
    Store(Clamped(sum, Splat(clamp.a), Splat(clamp.b)), to, lanes);
  }

  const float* bias;
  Activation clamp;
};

// A vector holds whole groups. Each row of the filter spreads one member over its group's lanes.
struct GroupArithmetic : FloatArithmetic {
  struct Reader {
    HWY_INLINE Floats ReadInput(const float* from, auto lanes) const {
      return hn::TableLookupLanes(Load(from, lanes), sources);
    }

    decltype(hn::IndicesFromVec(kFloats, Ints())) sources;
  };

  HWY_INLINE Reader ForRow(ptrdiff_t row) const {
    const Ints firsts = hn::And(hn::Iota(kInts, 0), SplatInt(-members));
    return {
        hn::IndicesFromVec(kFloats, firsts + SplatInt(static_cast<int32_t>(row) & (members - 1)))};
  }

  int32_t members;
};

// Clamps in registers, and applies any other activation to the finished line.
HWY_INLINE void RunOnFloats(const DepthwiseLine<float, float>& line, const float* bias,
                            const Activation& activation, const auto& run) {
  const bool clamps = activation.kind == Activation::kClamp;
  run(FloatArithmetic{bias, clamps ? activation : Activation()});
  if (!clamps)
    kernels::Activate(activation, line.output, line.x.output, line.channels, line.output_stride);
}

void RunGroups(const DepthwiseLine<float, float>& line, int64_t members, const float* bias,
               const Activation& activation) {
  RunOnFloats(line, bias, activation, [&](const FloatArithmetic& floats) {
    DepthwiseLoops<GroupArithmetic>::RunThreeWide(line, {floats, static_cast<int32_t>(members)});
  });
}

#if HWY_ARCH_ARM

// A vector of 16-bit factors feeds two vectors of sums.
struct ByteArithmetic : ByteScaling {
  using Line = DepthwiseLine<uint8_t, int16_t>;
  struct Sum {
    Ints low, high;
  };
  static constexpr int kWidth = 2 * kLanes;

  static AllLanes LowLanes(AllLanes) { return {}; }
  static AllLanes HighLanes(AllLanes) { return {}; }
  static int64_t LowLanes(int64_t lanes) { return std::min<int64_t>(lanes, kLanes); }
  static int64_t HighLanes(int64_t lanes) { return lanes - LowLanes(lanes); }

  HWY_INLINE Sum Start(ptrdiff_t channel, auto lanes) const {
    return {LoadInts(bias + channel, LowLanes(lanes)),
            LoadInts(bias + channel + kLanes, HighLanes(lanes))};
  }
  HWY_INLINE int16x8_t ReadInput(const uint8_t* from, auto lanes) const {
    const uint8x8_t bytes = LoadLanes(hn::Full64<uint8_t>(), from, lanes).raw;
    return vreinterpretq_s16_u16(vsubl_u8(bytes, vdup_n_u8(input_zero_point)));
  }
  HWY_INLINE int16x8_t ReadWeights(const int16_t* from, auto lanes) const {
    return LoadLanes(hn::Full128<int16_t>(), from, lanes).raw;
  }
  static HWY_INLINE Sum MulAdd(int16x8_t input, int16x8_t weight, Sum sum) {
    return {Ints(vmlal_s16(sum.low.raw, vget_low_s16(input), vget_low_s16(weight))),
            Ints(vmlal_s16(sum.high.raw, vget_high_s16(input), vget_high_s16(weight)))};
  }
  HWY_INLINE void Write(Sum sum, ptrdiff_t channel, uint8_t* to, auto lanes) const {
    const ByteRounder rounder(range);
    rounder.Store(sum.low, Load(scales + channel, LowLanes(lanes)),
                  Load(shifts + channel, LowLanes(lanes)), to, LowLanes(lanes));
    rounder.Store(sum.high, Load(scales + channel + kLanes, HighLanes(lanes)),
                  Load(shifts + channel + kLanes, HighLanes(lanes)), to + kLanes, HighLanes(lanes));
  }
};

#else

// x86 multiplies pairs of 16-bit lanes far faster than 32-bit ones. A weight's upper half is zero,
// so the second product of each pair vanishes.
struct ByteArithmetic : ByteScaling {
  using Line = DepthwiseLine<uint8_t, int16_t>;
  using Sum = Ints;
  static constexpr int kWidth = kLanes;
  static constexpr hn::ScalableTag<int16_t> kPairs{};
  using Pairs = hn::Vec<decltype(kPairs)>;

  HWY_INLINE Sum Start(ptrdiff_t channel, auto lanes) const {
    return LoadInts(bias + channel, lanes);
  }
  HWY_INLINE Pairs ReadInput(const uint8_t* from, auto lanes) const {
    return hn::BitCast(kPairs, LoadBytes(from, lanes) - SplatInt(input_zero_point));
  }
  HWY_INLINE Pairs ReadWeights(const int16_t* from, auto lanes) const {
    const auto weights = LoadLanes(hn::Rebind<int16_t, decltype(kInts)>(), from, lanes);
    const hn::Rebind<uint16_t, decltype(kInts)> bits;
    return hn::BitCast(kPairs, hn::PromoteTo(kWords, hn::BitCast(bits, weights)));
  }
  static HWY_INLINE Sum MulAdd(Pairs input, Pairs weight, Sum sum) {
    return sum + hn::WidenMulPairwiseAdd(kInts, input, weight);
  }
  HWY_INLINE void Write(Sum sum, ptrdiff_t channel, uint8_t* to, auto lanes) const {
    ByteRounder(range).Store(sum, Load(scales + channel, lanes), Load(shifts + channel, lanes), to,
                             lanes);
  }
};

#endif

}  // namespace

void Depthwise(const DepthwiseLine<float, float>& line, const float* bias,
               const Activation& activation) {
  RunOnFloats(line, bias, activation, [&](const FloatArithmetic& floats) {
    DepthwiseLoops<FloatArithmetic>::Run(line, floats);
  });
}

GroupedDepthwise GroupedDepthwiseFor(const Axis& x, int64_t channels, int64_t members) {
  const bool suits = members <= 8 && kLanes % members == 0 && x.kernel == 3 &&
                     DepthwiseLoops<GroupArithmetic>::CanSlide(x, channels);
  return suits ? RunGroups : nullptr;
}

void ByteDepthwise(const DepthwiseLine<uint8_t, int16_t>& line, const ByteScaling& scaling) {
  DepthwiseLoops<ByteArithmetic>::Run(line, {scaling});
}

MRT_END_TIER

MRT_EXPORT_KERNEL(Depthwise);
MRT_EXPORT_KERNEL(GroupedDepthwiseFor);
MRT_EXPORT_KERNEL(ByteDepthwise);
