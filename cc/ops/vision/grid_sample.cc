// Warping an image by a grid of coordinates, which run from -1 to 1 and name the last axis first.
#include <algorithm>
#include <cmath>

#include "cc/ops/creation/creation.h"
#include "cc/ops/define.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/vision/filters.h"
#include "cc/ops/vision/sampling.h"

namespace mrt::ops {
namespace {

// The numbers are PyTorch's.
enum class Interpolation : uint8_t { kLinear, kNearest, kCubic };
enum class Outside : uint8_t { kZeros, kBorder, kReflection };

struct Sampler {
  // Brings a position back into the image, unless what lies outside is zeros.
  template <typename T>
  T Bounded(T position, int64_t size) const {
    if (outside == Outside::kZeros) return position;
    const T span = align_corners ? size - 1 : size;
    if (outside == Outside::kReflection && span > 0) {
      const T edge = align_corners ? 0 : -0.5;
      const T phase = std::fmod(std::abs(position - edge), 2 * span);
      position = edge + (phase <= span ? phase : 2 * span - phase);
    }
    return position > 0 ? std::min<T>(position, size - 1) : 0;
  }

  template <typename T>
  void Spread(Sample<T>& sample, const Tensor& image, int64_t dim, T coordinate) const {
    const int64_t size = image.sizes()[dim];
    const int64_t stride = image.strides()[dim];
    const T position =
        align_corners ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
    if (interpolation == Interpolation::kLinear)
      return sample.SpreadLinearly(image, dim, Bounded(position, size));
    typename Sample<T>::Taps taps;
    if (interpolation == Interpolation::kNearest) {
      Sample<T>::AddInside(taps, std::nearbyint(Bounded(position, size)), 1, size, stride);
    } else {
      for (int k = -1; k <= 2; ++k) {
        const T pixel = std::floor(position) + k;
        Sample<T>::AddInside(taps, Bounded(pixel, size), CubicKernel(position - pixel), size,
                             stride);
      }
    }
    sample.Spread(taps);
  }

  Interpolation interpolation;
  Outside outside;
  bool align_corners;
};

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
  const Sampler sampler = {static_cast<Interpolation>(interpolation), static_cast<Outside>(outside),
                           align_corners};
  const DType dtype = LayerDType(input);
  const Tensor image = ToDType(context, input, dtype);
  const Tensor points = RowMajorAs(context, grid, dtype);
  const int64_t channels = input.size(1);
  Dims shape = grid.sizes();
  shape.back() = channels;
  const Tensor samples = Full(context, dtype, shape, 0);
  const int64_t count = channels == 0 ? 0 : grid.numel() / axes;
  DispatchDType<float, double>(dtype, [&]<typename T>() {
    T* sums = samples.mutable_data<T>();
    ForEachRow(context, count, 32 + 4 * channels, [&](int64_t point) {
      Sample<T> sample;
      for (int64_t k = 0; k < axes; ++k)
        sampler.Spread(sample, image, 1 + axes - k, points.data<T>()[point * axes + k]);
      const int64_t batch = point / (count / shape[0]);
      sample.AddTo(sums + point * channels, image.data<T>() + batch * image.strides()[0], channels,
                   image.strides()[1]);
    });
  });
  return RowMajorAs(context, MoveDim(samples, -1, 1), input.dtype());
}

Tensor AffineGrid(Context& context, const Tensor& theta, const Dims& sizes, bool align_corners) {
  const int64_t axes = std::ssize(sizes) - 2;
  MRT_CHECK((axes == 2 || axes == 3) && IsFloating(theta.dtype()) &&
                theta.sizes() == Dims({sizes[0], axes, axes + 1}),
            theta, " is not an affine map for each image of shape ", sizes);
  Dims shape(sizes.begin() + 2, sizes.end());
  const int64_t pixels = ElementCount(shape);
  const Dims strides = DenseStrides(shape);
  // The homogeneous coordinates of each pixel's centre.
  const Tensor centers = Generate(context, theta.dtype(), {pixels, axes + 1}, [&](int64_t at) {
    const int64_t dim = axes - 1 - at % (axes + 1);
    if (dim < 0) return 1.0;
    const auto twice =
        static_cast<double>(2 * (at / (axes + 1) / strides[dim] % shape[dim]) + 1 - shape[dim]);
    return shape[dim] == 1
               ? 0.0
               : twice / static_cast<double>(align_corners ? shape[dim] - 1 : shape[dim]);
  });
  return Unflatten(Matmul(context, centers, Transpose(theta, 1, 2)), 1, shape);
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
