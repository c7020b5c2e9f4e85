#include "cc/kernels/planar.h"

#include "cc/kernels/simd_tiles.h"

MRT_BEGIN_TIER
namespace {

// The last vectors overlap their neighbours.
template <int kOutputs, int kVectors>
void MixOutputs(const PlanarLine& arguments, int64_t first) {
  const PlanarLine line = arguments;  // A copy, which no store can alias.
  MRT_NO_UNROLL for (int64_t x = 0; x < line.width; x += int64_t{kVectors} * kLanes) {
    ptrdiff_t places[kVectors];
    MRT_UNROLL for (int64_t v = 0; v < kVectors; ++v) places[v] =
        std::min(x + v * kLanes, line.width - kLanes);
    Floats sums[kOutputs][kVectors];
    ForEachInTile<kOutputs, kVectors>(
        [&](int o, int v) MRT_INLINE_LAMBDA { sums[o][v] = Splat(line.bias[first + o]); });
    const float* weights = line.weights + first;
    MRT_NO_UNROLL for (int64_t tap = 0; tap < line.taps; ++tap, weights += line.weight_stride) {
      ForEachInTile<kVectors, kOutputs>([&](int v, int o) MRT_INLINE_LAMBDA {
        sums[o][v] = hn::MulAdd(Load(line.inputs[tap] + places[v]), Splat(weights[o]), sums[o][v]);
      });
    }
    ForEachInTile<kOutputs, kVectors>([&](int o, int v) MRT_INLINE_LAMBDA {
      Store(sums[o][v], line.output + (first + o) * line.output_stride + places[v]);
    });
  }
}

}  // namespace

void MixLines(const PlanarLine& line) {
  static_assert(kLanes <= kLeastPlanarWidth);
  int64_t first = 0;
  for (; first + 2 <= line.outputs; first += 2) MixOutputs<2, 4>(line, first);
  if (first < line.outputs) MixOutputs<1, kLanes == 16 ? 4 : 8>(line, first);
}

MRT_END_TIER

MRT_EXPORT_KERNEL(MixLines);
