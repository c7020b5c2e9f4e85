// Layers of the shapes that mobile models have, on one thread and on each tier. `peak` is the share
// of the tier's measured float multiply-add rate that the direct arithmetic amounts to, so
// Winograd's algorithm and 8-bit layers can exceed 1.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>

#include "cc/kernels/gemm.h"
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/convolution/packed_convolution.h"
#include "cc/ops/quantized/byte_layer.h"

namespace mrt::ops {
namespace {

struct LayerShape {
  const char* name;
  int64_t side, inputs, outputs, kernel = 1, stride = 1, groups = 1;
};

constexpr LayerShape kLayers[] = {
    {"stem3x3", 224, 3, 32, 3, 2},
    {"stem7x7", 224, 3, 64, 7, 2},
    {"pointwise", 112, 16, 96},
    {"pointwise", 56, 144, 24},
    {"pointwise", 14, 96, 576},
    {"pointwise", 7, 960, 160},
    {"pointwise", 11, 384, 1536},
    {"pointwise", 11, 1536, 384},
    {"depthwise3x3", 56, 144, 144, 3, 1, 144},
    {"depthwise3x3/2", 112, 96, 96, 3, 2, 96},
    {"depthwise3x3", 14, 576, 576, 3, 1, 576},
    {"depthwise5x5", 14, 480, 480, 5, 1, 480},
    {"dense3x3", 56, 64, 64, 3},
    {"dense3x3", 28, 128, 128, 3},
    {"dense3x3", 14, 256, 256, 3},
    {"dense3x3", 7, 512, 512, 3},
    {"dense3x3/2", 28, 128, 256, 3, 2},
};

// Multiply-adds a second, at the best of several tries.
double MeasurePeak() {
  double best = 0;
  for (int round = 0; round < 20; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const int64_t count = kernels::SpinMultiplyAdds(20000);
    best = std::max(
        best,
        count / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

Tensor Wave(Tensor tensor) {
  float* values = tensor.mutable_data<float>();
  for (int64_t i = 0; i < tensor.numel(); ++i) values[i] = i % 61 / 30.0F - 1;
  return tensor;
}

void Convolve(benchmark::State& state, kernels::Tier tier, const LayerShape& layer, bool in_bytes) {
  kernels::SetActiveTier(tier);
  Context context;
  const Dims sizes = {1, layer.inputs, layer.side, layer.side};
  // A stem takes the caller's row-major picture.
  const Tensor input = Wave(layer.inputs == 3 ? context.Empty(DType::kFloat32, sizes)
                                              : EmptyChannelsLast(context, DType::kFloat32, sizes));
  const Tensor weight = Wave(context.Empty(
      DType::kFloat32, {layer.outputs, layer.inputs / layer.groups, layer.kernel, layer.kernel}));
  const Filter filter(weight.sizes(), {layer.stride}, {layer.kernel / 2}, {1}, layer.groups);
  if (in_bytes) {
    const Tensor bytes = Quantize(context, input, DType::kQUInt8, Affine{0.01, 128});
    const auto packed =
        Layer::Pack(context, filter, Quantize(context, weight, DType::kQInt8, Affine{0.01, 0}), {});
    for ([[maybe_unused]] auto turn : state)
      RunByteLayer(context, *packed, bytes, {0.1, 0}, ReluIf(true));
  } else {
    const auto packed = Layer::Pack(context, filter, weight, {});
    for ([[maybe_unused]] auto turn : state)
      RunConvolution(context, *packed, input, {.activation = {kernels::Activation::kClamp, 0, 6}});
  }
  const double multiplications = weight.numel() * filter.Over(input.sizes()).output_pixels();
  state.counters["peak"] = {multiplications / MeasurePeak(),
                            benchmark::Counter::kIsIterationInvariantRate};
  kernels::SetActiveTier(kernels::BestTier());
}

[[maybe_unused]] const bool kRegistered = [] {
  for (int tier = 0; tier <= static_cast<int>(kernels::BestTier()); ++tier) {
    for (const bool in_bytes : {false, true}) {
      for (const LayerShape& layer : kLayers) {
        const std::string name = Concat(
            "Kernels/", kernels::kTierNames[tier], in_bytes ? "/int8/" : "/float/", layer.name, "/",
            layer.side, "x", layer.side, "/", layer.inputs, "to", layer.outputs);
        benchmark::RegisterBenchmark(name.c_str(), Convolve, static_cast<kernels::Tier>(tier),
                                     layer, in_bytes)
            ->Unit(benchmark::kMicrosecond)
            ->MinTime(0.05);
      }
    }
  }
  return true;
}();

}  // namespace
}  // namespace mrt::ops
