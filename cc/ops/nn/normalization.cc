// Layer, group, instance, batch and weight normalization.
#include <cmath>
#include <limits>

#include "cc/kernels/elementwise.h"
#include "cc/kernels/rows.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/nn/nn.h"
#include "cc/ops/nn/pixel_norms.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/reduction/norms.h"
#include "cc/ops/reduction/sums.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// The result, with the mean and the inverse deviation that were taken out.
using Normalized = std::tuple<Tensor, Tensor, Tensor>;

std::pair<double, double> NormalizeRow(const double* x, const double* weight, const double* bias,
                                       double* y, int64_t count, double epsilon) {
  double mean = 0;
  for (int64_t i = 0; i < count; ++i) mean += x[i];
  mean /= static_cast<double>(count);
  double squares = 0;
  for (int64_t i = 0; i < count; ++i) squares += (x[i] - mean) * (x[i] - mean);
  const double scale = 1 / std::sqrt(squares / static_cast<double>(count) + epsilon);
  for (int64_t i = 0; i < count; ++i) {
    y[i] = (x[i] - mean) * scale * (weight ? weight[i] : 1) + (bias ? bias[i] : 0);
  }
  return {mean, scale};
}

// Cuts the elements into a row for each statistic. `weight` and `bias` must be as long as a row.
Normalized NormalizeRows(Context& context, const Tensor& input, const Dims& statistics_shape,
                         const OptionalTensor& weight, const OptionalTensor& bias, double epsilon) {
  const DType dtype = LayerDType(input);
  const Tensor rows = RowMajorAs(context, input, dtype);
  const Tensor gains = weight ? RowMajorAs(context, *weight, dtype) : Tensor();
  const Tensor shifts = bias ? RowMajorAs(context, *bias, dtype) : Tensor();
  const Tensor result = context.Empty(dtype, input.sizes());
  const Tensor means = Full(context, dtype, statistics_shape, 0);
  const Tensor scales = Full(context, dtype, statistics_shape, NAN);
  if (input.numel() == 0) return {result, means, scales};
  const int64_t length = input.numel() / means.numel();
  DispatchDType<float, double>(dtype, [&]<typename T>() {
    const T* x = rows.data<T>();
    const T* gain = weight ? gains.data<T>() : nullptr;
    const T* shift = bias ? shifts.data<T>() : nullptr;
    T* y = result.mutable_data<T>();
    T* mean = means.mutable_data<T>();
    T* scale = scales.mutable_data<T>();
    ForEachRunOfRows(context, means.numel(), length, [&](int64_t first, int64_t count) {
      if constexpr (std::same_as<T, float>) {
        kernels::LayerNorm({x + first * length, gain, shift, y + first * length, count, length,
                            static_cast<float>(epsilon), mean + first, scale + first});
      } else {
        for (int64_t row = first; row < first + count; ++row) {
          std::tie(mean[row], scale[row]) =
              NormalizeRow(x + row * length, gain, shift, y + row * length, length, epsilon);
        }
      }
    });
  });
  return {result, means, scales};
}

Normalized NarrowedTo(Context& context, const Normalized& wide, DType dtype) {
  const auto& [result, mean, scale] = wide;
  return {ToDType(context, result, dtype), ToDType(context, mean, dtype),
          ToDType(context, scale, dtype)};
}

// Checks that the input ends in `shape`, and returns those dimensions.
Dims TrailingDims(const Tensor& input, const Dims& shape, const OptionalTensor& weight,
                  const OptionalTensor& bias) {
  const int64_t first = input.rank() - std::ssize(shape);
  MRT_CHECK(!shape.empty() && first >= 0 &&
                std::equal(shape.begin(), shape.end(), input.sizes().begin() + first),
            input, " does not end in the normalized shape ", shape);
  for (const OptionalTensor* parameter : {&weight, &bias}) {
    MRT_CHECK(!*parameter || (*parameter)->sizes() == shape, "a weight or bias of ", **parameter,
              " does not have the normalized shape ", shape);
  }
  Dims dims;
  for (int64_t dim = first; dim < input.rank(); ++dim) dims.push_back(dim);
  return dims;
}

Normalized NativeLayerNorm(Context& context, const Tensor& input, const Dims& shape,
                           const OptionalTensor& weight, const OptionalTensor& bias,
                           double epsilon) {
  Dims statistics_shape = input.sizes();
  for (const int64_t dim : TrailingDims(input, shape, weight, bias)) statistics_shape[dim] = 1;
  return NarrowedTo(context, NormalizeRows(context, input, statistics_shape, weight, bias, epsilon),
                    input.dtype());
}

// Of row-major float32. `gains` are as long as a row.
Tensor RmsNormOfRows(Context& context, const Tensor& rows, const Tensor& gains, float epsilon) {
  Tensor result = context.Empty(DType::kFloat32, rows.sizes());
  float* const results = result.mutable_data<float>();
  const int64_t length = gains.numel();
  ForEachRow(context, rows.numel() / length, length, [&](int64_t row) {
    const float* x = rows.data<float>() + row * length;
    float* const y = results + row * length;
    const float scale =
        1 / std::sqrt(kernels::RowDot(x, x, length) / static_cast<float>(length) + epsilon);
    kernels::Multiply(x, 1, &scale, 0, y, length);
    kernels::Multiply(y, 1, gains.data<float>(), 1, y, length);
  });
  return result;
}

Tensor RmsNorm(Context& context, const Tensor& input, const Dims& shape,
               const OptionalTensor& weight, std::optional<double> epsilon) {
  const Dims dims = TrailingDims(input, shape, weight, {});
  const bool is_image = input.SuggestedFormat() != MemoryFormat::kRowMajor;
  const Tensor x =
      ToDType(context, is_image ? input : Contiguous(context, input), LayerDType(input));
  const double tiny = x.dtype() == DType::kFloat64 ? std::numeric_limits<double>::epsilon()
                                                   : std::numeric_limits<float>::epsilon();
  if (!is_image && input.dtype() == DType::kFloat32 && x.numel() > 0 && weight &&
      weight->dtype() == DType::kFloat32) {
    return RmsNormOfRows(context, x, Contiguous(context, *weight),
                         static_cast<float>(epsilon.value_or(tiny)));
  }
  const Tensor power =
      Add(context, Mean(context, Square(context, x), dims, true), epsilon.value_or(tiny));
  const Tensor result = Mul(context, x, Rsqrt(context, power));
  return ToDType(context, weight ? Mul(context, result, *weight) : result, input.dtype());
}

// A value for each channel, or `fallback` for all, shaped to broadcast over the input.
Tensor PerChannel(Context& context, const Tensor& input, const OptionalTensor& values,
                  double fallback) {
  if (!values) return Full(context, LayerDType(input), {}, fallback);
  MRT_CHECK(values->numel() == input.size(1), *values,
            " does not have a value for each channel of ", input);
  return ViewAlong(ToDType(context, Flatten(context, *values), LayerDType(input)), 1, input.rank());
}

Tensor ScaleAndShift(Context& context, const Tensor& input, const Tensor& scale,
                     const Tensor& shift) {
  return MapAs<float, double>(
      context, LayerDType(input), [](auto x, auto a, auto b) { return x * a + b; }, input, scale,
      shift);
}

constexpr int64_t kLongPlane = 32;

// Group normalization in float32, which writes each channel's plane once.
Normalized NormalizePlanes(Context& context, const Tensor& input, int64_t groups,
                           const OptionalTensor& weight, const OptionalTensor& bias,
                           double epsilon) {
  const auto per_channel = [&](const OptionalTensor& values, double fallback) {
    return Contiguous(context, Flatten(context, PerChannel(context, input, values, fallback))
                                   .BroadcastTo({input.size(1)}));
  };
  const Tensor gains = per_channel(weight, 1), shifts = per_channel(bias, 0);
  const Tensor planes = RowMajorAs(context, input, DType::kFloat32);
  const Tensor result = context.Empty(DType::kFloat32, input.sizes());
  const Tensor means = context.Empty(DType::kFloat32, {input.size(0), groups});
  const Tensor scales = context.Empty(DType::kFloat32, means.sizes());
  const int64_t members = input.size(1) / groups, area = result.stride(1);
  float *const y = result.mutable_data<float>(), *const mean = means.mutable_data<float>(),
               *const scale = scales.mutable_data<float>();
  const auto rescale = [](const float* __restrict from, float* __restrict to, int64_t count,
                          float center, float gain, float shift) {
    for (int64_t i = 0; i < count; ++i) to[i] = (from[i] - center) * gain + shift;
  };
  ForEachRow(context, means.numel(), members * area, [&](int64_t group) {
    const float* x = planes.data<float>() + group * members * area;
    const kernels::Moments moments = kernels::RowMoments(x, members * area, epsilon);
    mean[group] = moments.mean;
    scale[group] = moments.inverse_deviation;
    for (int64_t member = 0; member < members; ++member) {
      const int64_t channel = group % groups * members + member;
      kernels::WithWideVectors(rescale, x + member * area, y + (group * members + member) * area,
                               area, mean[group], scale[group] * gains.data<float>()[channel],
                               shifts.data<float>()[channel]);
    }
  });
  return {result, means, scales};
}

Normalized NativeGroupNorm(Context& context, const Tensor& input, int64_t groups,
                           const OptionalTensor& weight, const OptionalTensor& bias,
                           double epsilon) {
  MRT_CHECK(input.rank() >= 2 && groups > 0 && input.size(1) % groups == 0, "the channels of ",
            input, " do not divide into ", groups, " groups");
  if (LayerDType(input) == DType::kFloat32 && input.numel() > 0 &&
      input.numel() / (input.size(0) * input.size(1)) >= kLongPlane) {
    return NarrowedTo(context, NormalizePlanes(context, input, groups, weight, bias, epsilon),
                      input.dtype());
  }
  auto [result, mean, scale] =
      NormalizeRows(context, input, {input.size(0), groups}, {}, {}, epsilon);
  if (weight || bias) {
    result = ScaleAndShift(context, result, PerChannel(context, input, weight, 1),
                           PerChannel(context, input, bias, 0));
  }
  return NarrowedTo(context, {result, mean, scale}, input.dtype());
}

void UpdateRunning(Context& context, const Tensor& running, const Tensor& observed,
                   double momentum) {
  MRT_CHECK(running.sizes() == observed.sizes(), "running statistics of ", running, " do not fit ",
            observed.numel(), " channels");
  Copy(context, Add(context, Mul(context, running, 1 - momentum), observed, momentum), running);
}

Normalized NativeBatchNorm(Context& context, const Tensor& input, const OptionalTensor& weight,
                           const OptionalTensor& bias, const OptionalTensor& running_mean,
                           const OptionalTensor& running_variance, bool training, double momentum,
                           double epsilon) {
  MRT_CHECK(input.rank() >= 2, "expected a batch of channels, but got ", input);
  OptionalTensor mean = running_mean;
  OptionalTensor variance = running_variance;
  if (training) {
    const Tensor wide = ToDType(context, input, LayerDType(input));
    Dims dims = {0};
    for (int64_t dim = 2; dim < input.rank(); ++dim) dims.push_back(dim);
    mean = Mean(context, wide, dims);
    variance = Var(context, wide, dims, 0);
    if (running_mean && running_variance && input.numel() > 0) {
      UpdateRunning(context, *running_mean, *mean, momentum);
      UpdateRunning(context, *running_variance, Var(context, wide, dims, 1), momentum);
    }
  }
  MRT_CHECK(mean && variance, "outside training, normalization needs running statistics");
  const Tensor inverse_deviation =
      Rsqrt(context, Add(context, PerChannel(context, input, variance, 1), epsilon));
  const Tensor scale = Mul(context, inverse_deviation, PerChannel(context, input, weight, 1));
  const Tensor shift = Sub(context, PerChannel(context, input, bias, 0),
                           Mul(context, PerChannel(context, input, mean, 0), scale));
  const MemoryFormat format =
      input.IsContiguous() ? MemoryFormat::kRowMajor : input.SuggestedFormat();
  const Tensor result = InFormat(context, ScaleAndShift(context, input, scale, shift), format);
  const auto saved = [&](const Tensor& statistic) {
    return training ? Flatten(context, statistic) : context.Empty(input.dtype(), {0});
  };
  return NarrowedTo(context, {result, saved(*mean), saved(inverse_deviation)}, input.dtype());
}

Tensor InstanceNorm(Context& context, const Tensor& input, const OptionalTensor& weight,
                    const OptionalTensor& bias, const OptionalTensor& running_mean,
                    const OptionalTensor& running_variance, bool use_input_statistics,
                    double momentum, double epsilon, Ignored) {
  if (!use_input_statistics) {
    return std::get<0>(NativeBatchNorm(context, Contiguous(context, input), weight, bias,
                                       running_mean, running_variance, false, 0, epsilon));
  }
  if (running_mean && running_variance && input.numel() > 0) {
    const Tensor instances = Flatten(context, Unsqueeze(input, -1), 2);
    UpdateRunning(context, *running_mean, Mean(context, instances, Dims{0, 2}), momentum);
    UpdateRunning(context, *running_variance,
                  Mean(context, Var(context, instances, Dims{2}), Dims{0}), momentum);
  }
  const int64_t groups = std::max<int64_t>(input.size(1), 1);
  return std::get<0>(NativeGroupNorm(context, input, groups, weight, bias, epsilon));
}

}  // namespace

Tensor LayerNorm(Context& context, const Tensor& input, const Dims& normalized_shape,
                 const OptionalTensor& weight, const OptionalTensor& bias, double epsilon) {
  return std::get<0>(NativeLayerNorm(context, input, normalized_shape, weight, bias, epsilon));
}

Tensor BatchNorm(Context& context, const Tensor& input, const OptionalTensor& weight,
                 const OptionalTensor& bias, const Tensor& mean, const Tensor& variance,
                 double epsilon) {
  if (input.numel() == 0) return Clone(context, input);
  return std::get<0>(
      NativeBatchNorm(context, input, weight, bias, mean, variance, false, 0, epsilon));
}

Tensor GroupNorm(Context& context, const Tensor& input, int64_t groups,
                 const OptionalTensor& weight, const OptionalTensor& bias, double epsilon) {
  if (input.SuggestedFormat() != MemoryFormat::kRowMajor &&
      SuitsPixelNorm(input, groups, {weight, bias}))
    return InFormat(context, GroupNormOfPixels(context, input, groups, weight, bias, epsilon),
                    input.SuggestedFormat());
  const Tensor result = std::get<0>(NativeGroupNorm(context, input, groups, weight, bias, epsilon));
  return InFormat(context, result, input.SuggestedFormat());
}

MRT_OPERATOR("aten::native_layer_norm", NativeLayerNorm);
MRT_OPERATOR("aten::rms_norm", RmsNorm);
MRT_OPERATOR("aten::instance_norm", InstanceNorm);
MRT_OPERATOR("aten::{native_batch_norm,_native_batch_norm_legit}", NativeBatchNorm);

MRT_OPERATOR("aten::layer_norm",
             [](Context& context, const Tensor& input, const Dims& shape,
                const OptionalTensor& weight, const OptionalTensor& bias, double epsilon,
                Ignored) { return LayerNorm(context, input, shape, weight, bias, epsilon); });

MRT_OPERATOR("aten::group_norm",
             [](Context& context, const Tensor& input, int64_t groups, const OptionalTensor& weight,
                const OptionalTensor& bias, double epsilon,
                Ignored) { return GroupNorm(context, input, groups, weight, bias, epsilon); });

// The batch, channel and pixel counts repeat what the input's shape says.
MRT_OPERATOR("aten::native_group_norm",
             [](Context& context, const Tensor& input, const OptionalTensor& weight,
                const OptionalTensor& bias, Ignored, Ignored, Ignored, int64_t groups,
                double epsilon) {
               return NativeGroupNorm(context, input, groups, weight, bias, epsilon);
             });

MRT_OPERATOR("aten::batch_norm", [](Context& context, const Tensor& input,
                                    const OptionalTensor& weight, const OptionalTensor& bias,
                                    const OptionalTensor& mean, const OptionalTensor& variance,
                                    bool training, double momentum, double epsilon, Ignored) {
  if (input.numel() == 0) return Clone(context, input);
  return std::get<0>(
      NativeBatchNorm(context, input, weight, bias, mean, variance, training, momentum, epsilon));
});

MRT_OPERATOR("aten::_native_batch_norm_legit.no_stats",
             [](Context& context, const Tensor& input, const OptionalTensor& weight,
                const OptionalTensor& bias, bool training, double momentum, double epsilon) {
               return NativeBatchNorm(context, input, weight, bias, {}, {}, training, momentum,
                                      epsilon);
             });

MRT_OPERATOR("aten::_native_batch_norm_legit_no_training",
             [](Context& context, const Tensor& input, const OptionalTensor& weight,
                const OptionalTensor& bias, const Tensor& mean, const Tensor& variance, Ignored,
                double epsilon) {
               return NativeBatchNorm(context, input, weight, bias, mean, variance, false, 0,
                                      epsilon);
             });

MRT_OPERATOR("aten::_weight_norm",
             [](Context& context, const Tensor& direction, const Tensor& gain, int64_t dim) {
               const Tensor factors = Div(context, gain, NormExceptDim(context, direction, 2, dim));
               return Contiguous(context, Mul(context, direction, factors));
             });

// The fourth result is a workspace that only GPUs need.
MRT_OPERATOR("aten::_batch_norm_with_update",
             [](Context& context, const Tensor& input, const OptionalTensor& weight,
                const OptionalTensor& bias, const Tensor& mean, const Tensor& variance,
                double momentum, double epsilon) {
               return std::tuple_cat(NativeBatchNorm(context, input, weight, bias, mean, variance,
                                                     true, momentum, epsilon),
                                     std::tuple(context.Empty(DType::kUInt8, {0})));
             });

MRT_TRAITS("aten::{batch_norm,instance_norm,native_batch_norm} running_mean? running_var?");
MRT_TRAITS("aten::_weight_norm v&");
MRT_FACTS(
    "aten::{{,native_}{batch,layer,group}_norm,instance_norm,_native_batch_norm_legit_no_training}",
    LikeFirst);
MRT_FACTS("aten::rms_norm", [](const Inputs& inputs) {
  return inputs.IsNone(2) || inputs[2].dtype == inputs[0].dtype ? LikeFirst(inputs) : Facts();
});

MRT_IDENTITY(
    "_native_batch_norm_legit_no_training(x, w, b, m, v, _, eps) => batch_norm(x, w, b, m, v, "
    "False, 0., eps, False)");
MRT_IDENTITY(
    "{native_batch_norm,_native_batch_norm_legit.default}(x, w, b, m, v, False, _, eps) => "
    "batch_norm(x, w, b, m, v, False, 0., eps, False)");
MRT_IDENTITY(
    "instance_norm(x, w, b, m, v, False, _, eps, _) := batch_norm(x, w, b, m, v, False, 0., eps, "
    "False)");
MRT_IDENTITY(
    "instance_norm(x, w, b, _, _, True, _, eps, _) := group_norm(x, size(x, 1), w, b, eps)");
MRT_IDENTITY("native_layer_norm(x, s, w, b, eps) => layer_norm(x, s, w, b, eps)");
MRT_IDENTITY(
    "native_group_norm(x, w, b, _, _, _, groups, eps) => group_norm(x, groups, w, b, eps)");
MRT_IDENTITY(
    "(x - mean(x, d, True)) / sqrt(mean(pow(x - mean(x, d, True), 2), e, True) + eps) => "
    "layer_norm(x, [size(x, -1)], None, None, eps) where last(x, d) and last(x, e) and "
    "is_floating_point(x) and constant(eps)");
MRT_IDENTITY(
    "(x - mean(x, d, True)) / sqrt(var.dim(x, e, False, True) + eps) => layer_norm(x, [size(x, "
    "-1)], None, None, eps) where last(x, d) and last(x, e) and is_floating_point(x) and "
    "constant(eps)");
MRT_IDENTITY(
    "(x - mean(x, d, True)) / sqrt(var.correction(x, e, 0, True) + eps) => layer_norm(x, [size(x, "
    "-1)], None, None, eps) where last(x, d) and last(x, e) and is_floating_point(x) and "
    "constant(eps)");
MRT_IDENTITY(
    "x * rsqrt(mean(pow(x, 2), d, True) + eps) => rms_norm(x, [size(x, -1)], None, eps) where "
    "last(x, d) and prim::dtype(x) == 6 and constant(eps)");
// In a trace, epsilon is a tensor. It stays one while nothing rules out that x is 0-d too.
MRT_IDENTITY(
    "x * rsqrt(mean(pow(x, 2), d, True) + eps) => rms_norm(x, [size(x, -1)], None, "
    "Float.Tensor(eps)) where last(x, d) and prim::dtype(x) == 6 and constant(eps) and dim(eps) == "
    "0");
MRT_IDENTITY(
    "layer_norm(x, s, None, None, eps, _) * w => layer_norm(x, size(w), w, None, eps) where len(s) "
    "== 1 and dim(w) == 1 and size(w, 0) == s[0] and prim::dtype(w) == prim::dtype(x)");
MRT_IDENTITY(
    "layer_norm(x, s, w, None, eps, _) + b => layer_norm(x, s, w, b, eps) where len(s) == 1 and "
    "dim(b) == 1 and size(b, 0) == s[0] and prim::dtype(b) == prim::dtype(x)");
MRT_IDENTITY(
    "rms_norm(x, s, None, eps) * w => rms_norm(x, size(w), w, eps) where len(s) == 1 and dim(w) == "
    "1 and size(w, 0) == s[0] and prim::dtype(w) == prim::dtype(x)");
// For the rank check that the compiler puts back.
MRT_BECOMES("aten::batch_norm -> aten::{ne.int,size}");

}  // namespace mrt::ops
