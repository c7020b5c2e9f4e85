// Warping an image by a grid of coordinates, which run from -1 to 1 and name the last axis first.
#include <algorithm>
#include <cmath>

#include "cc/kernels/gather.h"
#include "cc/ops/creation/creation.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/vision/filters.h"

namespace mrt::ops {
namespace {

// The numbers are PyTorch's.
enum class Interpolation : uint8_t { kLinear, kNearest, kCubic };
enum class Outside : uint8_t { kZeros, kBorder, kReflection };

struct SamplingRule {
  Interpolation interpolation;
  Outside outside;
  bool align_corners;
};

// The pixels that make up each sample of a block of points. Every loop runs over the points.
template <typename T>
class Samples {
 public:
  static constexpr int64_t kMostPoints = 128;

  Samples(SamplingRule rule, int64_t count) : rule_(rule), count_(count) {
    std::fill_n(offsets_, count, 0);
    std::fill_n(weights_, count, 1);
  }

  // Gives each pixel so far neighbours along an axis. Coordinates lie `step` apart.
  [[gnu::always_inline]] void Spread(const T* coordinates, int64_t step, int32_t size,
                                     int32_t stride) {
    const int64_t count = count_;
    T positions[kMostPoints];
#pragma clang loop unroll_count(4) vectorize(disable)
    for (int64_t i = 0; i < count; ++i) positions[i] = coordinates[i * step];
    const T span = rule_.align_corners ? size - 1 : size, shift = rule_.align_corners ? 0 : 1;
    ForEachPoint([&](int64_t i) { positions[i] = ((positions[i] + 1) * span - shift) / 2; });
    if (rule_.interpolation != Interpolation::kCubic) Bound(positions, size);

    const int reach = rule_.interpolation == Interpolation::kCubic    ? 4
                      : rule_.interpolation == Interpolation::kLinear ? 2
                                                                      : 1;
    // The first neighbour comes last, since it takes the place of what all are made from.
    for (int neighbour = reach; neighbour-- > 0;) {
      T pixels[kMostPoints], shares[kMostPoints];
      Place(positions, neighbour, size, pixels, shares);
      int32_t moves[kMostPoints];
      ForEachPoint([&, end = static_cast<T>(size)](int64_t i) {
        const bool inside = (pixels[i] >= 0) & (pixels[i] < end);
        const int32_t move = static_cast<int32_t>(inside ? pixels[i] : 0) * stride;
        moves[i] = inside ? move : kernels::kAbsent;
        shares[i] = inside ? shares[i] : 0;
      });
      for (int64_t tap = 0; tap < taps_; ++tap) {
        const int64_t from = tap * count, to = (neighbour * taps_ + tap) * count;
        int32_t offsets[kMostPoints];
        T weights[kMostPoints];
        ForEachPoint([&](int64_t i) {
          offsets[i] = (offsets_[from + i] | moves[i]) < 0 ? kernels::kAbsent
                                                           : offsets_[from + i] + moves[i];
          weights[i] = weights_[from + i] * shares[i];
        });
        std::copy_n(offsets, count, offsets_ + to);
        std::copy_n(weights, count, weights_ + to);
      }
    }
    taps_ *= reach;
  }

  kernels::Blend<T> blend() const { return {offsets_, weights_, taps_, count_}; }

 private:
  static constexpr int64_t kMostTaps = 16;

  [[gnu::always_inline]] void ForEachPoint(auto step) const {
#pragma clang loop unroll(disable) interleave_count(1)
    for (int64_t i = 0, count = count_; i < count; ++i) step(i);
  }

  // Brings positions back into the image, unless what lies outside is zeros.
  [[gnu::always_inline]] void Bound(T* positions, int32_t size) const {
    if (rule_.outside == Outside::kZeros) return;
    const T span = rule_.align_corners ? size - 1 : size, edge = rule_.align_corners ? 0 : -0.5;
    if (rule_.outside == Outside::kReflection && span > 0) {
      ForEachPoint([&](int64_t i) {
        const T distance = std::abs(positions[i] - edge);
        const T phase = distance - std::floor(distance / (2 * span)) * (2 * span);
        positions[i] = edge + std::min(phase, 2 * span - phase);
      });
    }
    ForEachPoint([&, last = static_cast<T>(size - 1)](int64_t i) {
      positions[i] = positions[i] > 0 ? std::min(positions[i], last) : 0;
    });
  }

  [[gnu::always_inline]] void Place(const T* positions, int neighbour, int32_t size, T* pixels,
                                    T* shares) const {
    switch (rule_.interpolation) {
      case Interpolation::kNearest:
        return ForEachPoint([&](int64_t i) {
          pixels[i] = std::nearbyint(positions[i]);
          shares[i] = 1;
        });
      case Interpolation::kLinear:
        return ForEachPoint([&](int64_t i) {
          const T below = std::floor(positions[i]);
          pixels[i] = below + neighbour;
          shares[i] = neighbour == 0 ? below + 1 - positions[i] : positions[i] - below;
        });
      case Interpolation::kCubic:
        ForEachPoint([&](int64_t i) {
          pixels[i] = std::floor(positions[i]) + (neighbour - 1);
          shares[i] = CubicKernel(positions[i] - pixels[i]);
        });
        return Bound(pixels, size);
    }
  }

  SamplingRule rule_;
  int64_t count_;
  int64_t taps_ = 1;
  int32_t offsets_[kMostTaps * kMostPoints];
  T weights_[kMostTaps * kMostPoints];
};

// The usual case has a kernel of its own. Floats tell its positions apart.
bool IsPlainWarp(const Tensor& image, SamplingRule rule) {
  const auto suits = [](int64_t size) { return size >= 2 && size < 1 << 24; };
  return image.rank() == 4 && rule.interpolation == Interpolation::kLinear &&
         rule.outside != Outside::kReflection && image.stride(3) == 1 && suits(image.size(2)) &&
         suits(image.size(3));
}

kernels::BilinearWarp::Side SideOf(const Tensor& image, int64_t dim, SamplingRule rule) {
  const auto size = static_cast<int32_t>(image.size(dim));
  return {size, static_cast<float>(rule.align_corners ? size - 1 : size),
          rule.align_corners ? 0 : 0.5F};
}

// `grid` and `result` are row-major, and not empty.
template <typename T>
void Warp(Context& context, const Tensor& image, const Tensor& grid, SamplingRule rule,
          const Tensor& result) {
  constexpr int64_t kBlock = Samples<T>::kMostPoints;
  const int64_t axes = grid.size(-1), channels = image.size(1), points = result.stride(1);
  const int64_t blocks = DivideRoundingUp(points, kBlock);
  T* const results = result.mutable_data<T>();
  ForEachRow(context, image.size(0) * blocks, kBlock * (8 + 4 * channels), [&](int64_t block) {
    const int64_t item = block / blocks, first = block % blocks * kBlock;
    const int64_t count = std::min(kBlock, points - first);
    const kernels::Planes<T> planes = {channels, image.data<T>() + item * image.stride(0),
                                       image.stride(1), results + item * channels * points + first,
                                       points};
    const T* const coordinates = grid.data<T>() + (item * points + first) * axes;
    if constexpr (std::same_as<T, float>) {
      if (count >= kernels::kLeastWarpPoints && IsPlainWarp(image, rule)) {
        return kernels::WarpBilinearly(
            {coordinates, count, SideOf(image, 3, rule), SideOf(image, 2, rule),
             static_cast<int32_t>(image.stride(2)), rule.outside == Outside::kBorder},
            planes);
      }
    }
    Samples<T> samples(rule, count);
    RunLoopOver<T>([&] {
      for (int64_t k = 0; k < axes; ++k) {
        const int64_t size = image.size(-1 - k);
        samples.Spread(coordinates + k, axes, size, size > 1 ? image.stride(-1 - k) : 0);
      }
    });
    kernels::RunBlend(samples.blend(), planes);
  });
}

Tensor GridSample(Context& context, const Tensor& input, const Tensor& grid, int64_t interpolation,
                  int64_t outside, bool align_corners) {
  if (IsQuantized(input.dtype())) {
    return MapSteps(context, input, [&](const Tensor& steps) {
      return GridSample(context, steps, grid, interpolation, outside, align_corners);
    });
  }
  const int64_t axes = input.rank() - 2;
  MRT_CHECK((axes == 2 || axes == 3) && grid.rank() == input.rank() &&
                grid.size(0) == input.size(0) && grid.size(-1) == axes &&
                grid.dtype() == input.dtype() &&
                std::count(input.sizes().begin() + 2, input.sizes().end(), 0) == 0,
            grid, " is not a grid for ", input);
  MRT_CHECK(
      interpolation >= 0 && interpolation <= (axes == 2 ? 2 : 1) && outside >= 0 && outside <= 2,
      "there is no interpolation ", interpolation, " with padding mode ", outside, " in ", axes,
      " dimensions");
  const SamplingRule rule = {static_cast<Interpolation>(interpolation),
                             static_cast<Outside>(outside), align_corners};
  const DType dtype = LayerDType(input);
  Dims shape = {input.size(0), input.size(1)};
  shape.append(grid.sizes().begin() + 1, grid.sizes().end() - 1);
  const Tensor result = context.Empty(dtype, shape);
  if (result.numel() > 0) {
    const Tensor image = ToDType(context, input, dtype), plane = Select(Select(image, 0, 0), 0, 0);
    MRT_REQUIRE(std::max(plane.numel(), plane.SpanInBytes() / plane.element_size()) < (1 << 30),
                kLimitExceeded, "the planes of ", input, " are too large to sample");
    (dtype == DType::kFloat32 ? Warp<float> : Warp<double>)(context, image,
                                                            RowMajorAs(context, grid, dtype), rule,
                                                            result);
  }
  return ToDType(context, result, input.dtype());
}

Tensor AffineGrid(Context& context, const Tensor& theta, const Dims& sizes, bool align_corners) {
  const int64_t axes = std::ssize(sizes) - 2;
  MRT_CHECK((axes == 2 || axes == 3) && IsFloating(theta.dtype()) &&
                theta.sizes() == Dims({sizes[0], axes, axes + 1}),
            theta, " is not an affine map for each image of shape ", sizes);
  Dims shape(sizes.begin() + 2, sizes.end());
  // The homogeneous coordinates of each pixel's centre.
  const Tensor centers = context.Empty(theta.dtype(), {axes + 1, ElementCount(shape)});
  Fill(context, Select(centers, 0, axes), 1);
  for (int64_t dim = 0; dim < axes; ++dim) {
    const int64_t size = shape[dim];
    const Tensor along = Generate(context, theta.dtype(), {size}, [&](int64_t at) {
      const auto twice = static_cast<double>(2 * at + 1 - size);
      return size == 1 ? 0.0 : twice / static_cast<double>(align_corners ? size - 1 : size);
    });
    Copy(context, ViewAlong(along, dim, axes),
         Unflatten(Select(centers, 0, axes - 1 - dim), 0, shape));
  }
  return Unflatten(Contiguous(context, Transpose(Matmul(context, theta, centers), 1, 2)), 1, shape);
}

}  // namespace

MRT_OPERATOR("aten::{grid_sampler,grid_sampler_2d,grid_sampler_3d,_grid_sampler_2d_cpu_fallback}",
             GridSample);
MRT_OPERATOR("aten::affine_grid_generator", AffineGrid);

// Until PyTorch 1.2, corners were always aligned.
MRT_OPERATOR(
    "aten::grid_sampler.aligned(input: Tensor, grid: Tensor, interpolation_mode: int, "
    "padding_mode: int) -> Tensor",
    [](Context& context, const Tensor& input, const Tensor& grid, int64_t interpolation,
       int64_t padding) { return GridSample(context, input, grid, interpolation, padding, true); });
MRT_OPERATOR("aten::affine_grid_generator.aligned(theta: Tensor, size: List[int]) -> Tensor",
             [](Context& context, const Tensor& theta, const Dims& sizes) {
               return AffineGrid(context, theta, sizes, true);
             });

}  // namespace mrt::ops
