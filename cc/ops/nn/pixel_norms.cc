#include "cc/ops/nn/pixel_norms.h"

#include <cmath>

#include "cc/kernels/rows.h"
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/convolution/destination.h"
#include "cc/ops/define.h"
#include "cc/ops/nn/rows.h"

namespace mrt::ops {
namespace {

// The pixels of each image of a batch, in blocks that fit the first cache.
class PixelBlocks {
 public:
  explicit PixelBlocks(const Tensor& image)
      : channels(image.size(1)),
        plane(image.numel() / image.size(0) / channels),
        length(std::max<int64_t>(4096 / channels, 8)),
        per_image(DivideRoundingUp(plane, length)),
        count(image.size(0) * per_image) {}

  int64_t First(int64_t block) const {
    return block / per_image * plane + block % per_image * length;
  }
  int64_t Pixels(int64_t block) const {
    return std::min(length, plane - block % per_image * length);
  }

  const int64_t channels, plane, length, per_image, count;
};

float ItemOr(const OptionalTensor& vector, int64_t index, float absent) {
  return vector ? vector->data<float>()[index] : absent;
}

// `factors` are as RescaleChannels takes them, and those of the next image lie `step` further on.
Tensor Rescale(Context& context, const Tensor& image, const float* factors, int64_t step,
               const Epilogue& epilogue) {
  const OutputImage output(context, image.sizes(), epilogue, {});
  const PixelBlocks blocks(image);
  const int64_t stride = *PixelStride(image);
  ForEachRow(context, blocks.count, blocks.length * blocks.channels, [&](int64_t block) {
    const Destination to = output.to.From(blocks.First(block));
    kernels::RescaleChannels(image.data<float>() + blocks.First(block) * stride, stride,
                             blocks.Pixels(block), blocks.channels,
                             factors + block / blocks.per_image * step, to.pixels);
    to.Finish(blocks.Pixels(block), blocks.channels);
  });
  return output.image;
}

Tensor FusedBatchNorm(Context& context, const Tensor& input, double epsilon,
                      const OptionalTensor& residual, std::string_view activation, double a,
                      double b, const OptionalTensor& weight, const OptionalTensor& bias,
                      const Tensor& mean, const Tensor& variance) {
  const Epilogue epilogue = {residual, ActivationNamed(activation, a, b)};
  if (!SuitsPixelNorm(input, 1, {weight, bias, mean, variance}) ||
      !epilogue.IsFusable(input.sizes()))
    return epilogue.ApplyTo(context,
                            BatchNorm(context, input, weight, bias, mean, variance, epsilon));
  const int64_t channels = input.size(1);
  const Scratch<float> factors = context.AllocateScratch<float>(3 * channels);
  float *const gains = &factors[channels], *const shifts = gains + channels;
  const auto tiny = static_cast<float>(epsilon);
  std::copy_n(mean.data<float>(), channels, factors.data());
  kernels::Add(variance.data<float>(), 1, &tiny, 0, gains, channels);
  kernels::Rsqrt(gains, gains, channels);
  if (weight) kernels::Multiply(gains, 1, weight->data<float>(), 1, gains, channels);
  bias ? std::copy_n(bias->data<float>(), channels, shifts) : std::fill_n(shifts, channels, 0);
  return Rescale(context, input, factors.data(), 0, epilogue);
}

Tensor FusedGroupNorm(Context& context, const Tensor& input, double epsilon,
                      const OptionalTensor& residual, std::string_view activation, double a,
                      double b, const OptionalTensor& weight, const OptionalTensor& bias,
                      std::optional<int64_t> given_groups) {
  const Epilogue epilogue = {residual, ActivationNamed(activation, a, b)};
  const int64_t groups = given_groups ? *given_groups : std::max<int64_t>(input.size(1), 1);
  if (SuitsPixelNorm(input, groups, {weight, bias}) && epilogue.IsFusable(input.sizes()))
    return GroupNormOfPixels(context, input, groups, weight, bias, epsilon, epilogue);
  return epilogue.ApplyTo(context, GroupNorm(context, input, groups, weight, bias, epsilon));
}

}  // namespace

bool SuitsPixelNorm(const Tensor& image, int64_t groups,
                    std::initializer_list<OptionalTensor> parameters) {
  const auto is_vector = [&](const OptionalTensor& vector) {
    return !vector || (vector->dtype() == DType::kFloat32 && vector->numel() == image.size(1) &&
                       vector->IsContiguous());
  };
  return image.dtype() == DType::kFloat32 && image.rank() >= 2 && image.numel() > 0 &&
         image.size(1) >= 8 && groups > 0 && image.size(1) % groups == 0 && PixelStride(image) &&
         std::ranges::all_of(parameters, is_vector);
}

Tensor GroupNormOfPixels(Context& context, const Tensor& image, int64_t groups,
                         const OptionalTensor& weight, const OptionalTensor& bias, double epsilon,
                         const Epilogue& epilogue) {
  const PixelBlocks blocks(image);
  const int64_t channels = blocks.channels, members = channels / groups,
                stride = *PixelStride(image);
  // Each block's means, and then its squares.
  const Scratch<float> moments = context.AllocateScratch<float>(blocks.count * 2 * channels);
  ForEachRow(context, blocks.count, blocks.length * channels, [&](int64_t block) {
    float* const means = &moments[block * 2 * channels];
    kernels::ChannelMoments(image.data<float>() + blocks.First(block) * stride, stride,
                            blocks.Pixels(block), channels, means, means + channels);
  });

  const Scratch<float> factors = context.AllocateScratch<float>(image.size(0) * 3 * channels);
  ForEachRow(context, image.size(0) * groups, 8 * blocks.per_image * members, [&](int64_t task) {
    const int64_t number = task / groups, first = task % groups * members;
    // Distances from one of the means lose nothing to cancellation.
    const float* means = &moments[number * blocks.per_image * 2 * channels + first];
    const double origin = means[0], count = static_cast<double>(blocks.plane * members);
    double distances = 0, squares = 0;
    for (int64_t left = blocks.plane; left > 0; left -= blocks.length, means += 2 * channels) {
      const auto pixels = static_cast<double>(std::min(left, blocks.length));
      for (int64_t i = 0; i < members; ++i) {
        const double distance = means[i] - origin;
        distances += pixels * distance;
        squares += pixels * distance * distance + means[channels + i];
      }
    }
    const double variance = std::max(squares - distances * distances / count, 0.0) / count;
    const auto scale = static_cast<float>(1 / std::sqrt(variance + epsilon));
    float* const own = &factors[number * 3 * channels];
    for (int64_t channel = first; channel < first + members; ++channel) {
      own[channel] = static_cast<float>(origin + distances / count);
      own[channels + channel] = scale * ItemOr(weight, channel, 1);
      own[2 * channels + channel] = ItemOr(bias, channel, 0);
    }
  });
  return Rescale(context, image, factors.data(), 3 * channels, epilogue);
}

// activation(norm(input) + residual), in any layout. Without groups, each channel is one.
MRT_OPERATOR(
    "mrt::batch_norm(input: Tensor, eps: float, residual: Optional[Tensor], activation: str, a: "
    "float, "
    "b: float, weight: Optional[Tensor], bias: Optional[Tensor], mean: Tensor, variance: Tensor) "
    "-> Tensor",
    FusedBatchNorm);
MRT_OPERATOR(
    "mrt::group_norm(input: Tensor, eps: float, residual: Optional[Tensor], activation: str, a: "
    "float, "
    "b: float, weight: Optional[Tensor], bias: Optional[Tensor], groups: Optional[int]) -> Tensor",
    FusedGroupNorm);

MRT_FACTS("mrt::{batch,group}_norm #epilogue", LikeFirst);
MRT_IDENTITY(
    "batch_norm(x, w, b, m, v, False, _, eps, _) ~> mrt::batch_norm(x, eps, None, 'none', 0., 0., "
    "w, b, m, v) "
    "where constant(eps) and dim(m) == 1 and dim(v) == 1");
MRT_IDENTITY(
    "group_norm(x, groups, w, b, eps, _) ~> mrt::group_norm(x, eps, None, 'none', 0., 0., w, b, "
    "groups) "
    "where constant(eps)");
MRT_IDENTITY(
    "instance_norm(x, w, b, None, None, True, _, eps, _) ~> mrt::group_norm(x, eps, None, 'none', "
    "0., 0., w, b, None) "
    "where constant(eps)");

}  // namespace mrt::ops
