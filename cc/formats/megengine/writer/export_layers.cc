// Convolutions, matrix products and norms.
#include <cmath>

#include "cc/formats/megengine/writer/exporter.h"

namespace mrt::megengine {
namespace {

using enum wire::Mode;

// A size for each of `count` axes, after `filler` for the axes that a 1-d operator lacks.
Dims PerAxis(const Value& setting, size_t count, int64_t filler) {
  Dims sizes = setting.AsInts();
  sizes.resize(count, sizes.empty() ? filler : sizes[0]);
  if (count == 1) sizes.insert(sizes.begin(), filler);
  return sizes;
}

struct Layer {
  Value weight, bias, stride, padding, dilation;
  int64_t groups;
  bool transposed;
  Value output_padding;
};

Dims PaddingOf(const Layer& layer, size_t count, const Dims& dilation, const Dims& filter) {
  if (!layer.padding.is(Value::kString)) return PerAxis(layer.padding, count, 0);
  Dims padding(dilation.size(), 0);
  for (size_t i = 0; layer.padding.AsString() == "same" && i < padding.size(); ++i) {
    const int64_t total = dilation[i] * (filter[2 + i] - 1);
    Exporter::Require(total % 2 == 0, "with uneven padding");
    padding[i] = total / 2;
  }
  return padding;
}

// A 1-d convolution is one over a picture of height 1.
VariableId Convolve(Exporter& e, const Layer& layer) {
  Dims filter = layer.weight.AsTensor().sizes(), result = e.result().sizes();
  const size_t count = filter.size() - 2;
  e.Require(IsFloating(e.dtype()) && result.size() == filter.size(),
            "of integers, or without a batch");
  e.Require(count < 3 || !layer.transposed, "in three dimensions");
  VariableId x = e.Operand(e[0]);
  if (count == 1) {
    x = e.Shuffle(x, {0, 1, -1, 2}, 3);
    filter.insert(filter.begin() + 2, 1);
    result.insert(result.begin() + 2, 1);
  }
  const Dims stride = PerAxis(layer.stride, count, 1), dilation = PerAxis(layer.dilation, count, 1);
  const Dims padding = PaddingOf(layer, count, dilation, filter);
  Dims bias_shape(filter.size(), 1);
  bias_shape[1] = result[1];
  const uint32_t grouped = layer.groups > 1 ? 1 : 0;
  if (grouped != 0) {
    filter[0] /= layer.groups;
    filter.insert(filter.begin(), layer.groups);
  }
  const VariableId weight = e.Reshaped(layer.weight, filter);
  const auto with_settings = [&]<typename Parameters>(Parameters p) {
    std::tie(p.stride_h, p.stride_w) = std::pair(stride.end()[-2], stride.back());
    std::tie(p.pad_h, p.pad_w) = std::pair(padding.end()[-2], padding.back());
    std::tie(p.dilate_h, p.dilate_w) = std::pair(dilation.end()[-2], dilation.back());
    p.grouped = grouped;
    return p;
  };

  bool lacks_bias = !layer.bias.is_none();
  if (count == 3) {
    wire::Convolution3DT p = with_settings(wire::Convolution3DT());
    std::tie(p.stride_d, p.pad_d, p.dilate_d) = std::tuple(stride[0], padding[0], dilation[0]);
    x = e.Add(Kind::kConvolution3D, p, {x, weight});
  } else if (layer.transposed) {
    VariableIds inputs = {weight, x};
    if (std::ranges::any_of(layer.output_padding.AsInts(), [](int64_t size) { return size > 0; })) {
      const VariableId shape =
          e.Concat({e.Slice(e.Shape(x), 0, 0, 1), e.Ints({result.begin() + 1, result.end()})}, 0);
      inputs.push_back(e.Add(Kind::kBroadcast, wire::EmptyT(), {e.Number(0, e.dtype()), shape}));
    }
    x = e.Add(Kind::kTransposedConvolution, with_settings(wire::ConvolutionT()), inputs);
  } else {
    VariableIds inputs = {x, weight};
    if (std::exchange(lacks_bias, false)) inputs.push_back(e.Reshaped(layer.bias, bias_shape));
    x = e.Add(Kind::kConvBias, with_settings(wire::ConvBiasT()), inputs);
  }
  if (lacks_bias) x = e.Elemwise(Add, {x, e.Reshaped(layer.bias, bias_shape)});
  return count == 1 ? e.Shuffle(x, {0, 1, 3}, 4) : x;
}

VariableId Convolution(Exporter& e) {
  const bool transposed = e.name().starts_with("conv_transpose") || e.Float("transposed") != 0;
  return Convolve(e, {e["weight"], e["bias"], e["stride"], e["padding"], e["dilation"],
                      e["groups"].AsInt(), transposed, e["output_padding"]});
}

VariableId MatrixMul(Exporter& e, Kind kind, VariableId a, VariableId b, bool transpose_b) {
  e.Require(IsFloating(e.dtype()), "of integers");
  return e.Add(kind, wire::MatrixMulT{{}, false, transpose_b}, {a, b});
}

// All leading axes of `x` count as rows.
VariableId TimesMatrix(Exporter& e, const Value& x, VariableId matrix, bool transposed) {
  const Tensor& rows = x.AsTensor();
  if (rows.rank() == 2) return MatrixMul(e, Kind::kMatrixMul, e.Operand(x), matrix, transposed);
  const VariableId product = MatrixMul(
      e, Kind::kMatrixMul, e.Reshape(e.Operand(x), Dims{-1, rows.size(-1)}), matrix, transposed);
  Dims shape = e.ShapeOf(e.result());
  shape[0] = -1;
  return e.Reshape(product, shape);
}

VariableId Dense(Exporter& e, const Value& weight, const Value& bias) {
  e.Require(weight.AsTensor().rank() == 2, "with a vector for a weight");
  const VariableId product = TimesMatrix(e, e[0], e.Operand(weight), true);
  return bias.is_none() ? product : e.Elemwise(Add, {product, e.Operand(bias)});
}

VariableId Linear(Exporter& e) { return Dense(e, e["weight"], e["bias"]); }

// The slots of an xnnpack object are its saved state, which ends in the bounds.
VariableId Prepacked(Exporter& e) {
  const Object& state = e[1].AsObject();
  const auto slot = [&](size_t index) { return state.slot(index); };
  const bool is_linear = e.name().starts_with("prepacked::linear");
  const bool transposed = e.name().starts_with("prepacked::conv2d_transpose");
  const size_t low = is_linear ? 2 : transposed ? 7 : 6;
  VariableId x = is_linear ? Dense(e, slot(0), slot(1))
                           : Convolve(e, {slot(0), slot(1), slot(2), slot(3), slot(low - 2),
                                          slot(low - 1).AsInt(), transposed, slot(4)});
  if (!slot(low).is_none()) x = e.Elemwise(Max, {x, e.Operand(slot(low), e.dtype())});
  if (!slot(low + 1).is_none()) x = e.Elemwise(Min, {x, e.Operand(slot(low + 1), e.dtype())});
  return x;
}

// A variable of that shape, broadcast to `batch` and with those axes joined.
VariableId AsBatch(Exporter& e, VariableId x, const Dims& shape, Dims batch) {
  const Dims joined = {ElementCount(batch), shape.end()[-2], shape.back()};
  batch.append(shape.end() - 2, shape.end());
  x = e.Broadcast(x, shape, batch);
  return batch == joined ? x : e.Reshape(x, joined);
}

VariableId MatrixProduct(Exporter& e, const Value& a, const Value& b) {
  Dims left = a.AsTensor().sizes(), right = b.AsTensor().sizes();
  if (right.size() == 2) return TimesMatrix(e, a, e.Operand(b), false);
  if (left.size() == 1) left.insert(left.begin(), 1);
  if (right.size() == 1) right.push_back(1);
  const Dims batch =
      BroadcastShapes({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
  const VariableId x = AsBatch(e, e.Reshaped(a, left), left, batch);
  const VariableId y = AsBatch(e, e.Reshaped(b, right), right, batch);
  return e.Fit(MatrixMul(e, Kind::kBatchedMatrixMul, x, y, false),
               {ElementCount(batch), left.end()[-2], right.back()});
}

VariableId Matmul(Exporter& e) { return MatrixProduct(e, e[0], e[1]); }

VariableId AddProduct(Exporter& e) {
  const auto scaled = [&](VariableId x, double factor) {
    return factor == 1 ? x : e.Elemwise(Mul, {x, e.Number(factor, e.dtype())});
  };
  const VariableId product = scaled(MatrixProduct(e, e[1], e[2]), e.Float("alpha"));
  if (e.Float("beta") == 0) return product;
  return e.Elemwise(Add, {product, scaled(e.Operand(e[0]), e.Float("beta"))});
}

VariableId Attention(Exporter& e) {
  const Dims query = e.input().sizes(), key = e[1].AsTensor().sizes();
  e.Require(e.Float("dropout_p") == 0 && e.Float("enable_gqa") == 0,
            "with dropout or shared heads");
  const Dims batch = {e.result().sizes().begin(), e.result().sizes().end() - 2};
  const auto part = [&](size_t i) {
    return AsBatch(e, e.Operand(e[i]), e[i].AsTensor().sizes(), batch);
  };
  const int64_t rows = query.end()[-2], columns = key.end()[-2];
  const VariableId queries = part(0), keys = part(1);
  VariableId scores =
      e.Elemwise(Mul, {MatrixMul(e, Kind::kBatchedMatrixMul, queries, keys, true),
                       e.Number(e.Float("scale", 1 / std::sqrt(query.back())), e.dtype())});
  if (e.Float("is_causal") != 0) {
    std::vector<double> future(rows * columns);
    for (int64_t i = 0; i < rows * columns; ++i)
      future[i] = i % columns > i / columns ? -INFINITY : 0;
    scores = e.Elemwise(Add, {scores, e.Constant(e.dtype(), {rows, columns}, future)});
  }
  if (const Value& mask = e["attn_mask"]; !mask.is_none()) {
    VariableId bias = e.Operand(mask, e.dtype());
    if (mask.AsTensor().dtype() == DType::kBool) bias = e.Elemwise(Log, {bias});
    const Dims shape = BroadcastShapes(mask.AsTensor().sizes(), {1, 1});
    if (mask.AsTensor().rank() < 2) bias = e.Reshape(bias, shape);
    scores = e.Elemwise(Add, {scores, AsBatch(e, bias, shape, batch)});
  }
  const VariableId weights = e.Add(Kind::kSoftmax, wire::SoftmaxT{{}, 2}, {scores});
  return e.Fit(MatrixMul(e, Kind::kBatchedMatrixMul, weights, part(2), false),
               {ElementCount(batch), rows, e.result().size(-1)});
}

std::vector<double> ChannelValues(Exporter& e, std::string_view parameter, double absent) {
  const Value& value = e[parameter];
  e.Require(e.IsConstant(value), "with computed statistics");
  return value.is_none() ? std::vector(e.input().size(1), absent)
                         : ElementsOfRowMajor(value.AsTensor());
}

// After a convolution with fixed weights, it is that convolution with other weights.
std::optional<VariableId> FoldIntoConvolution(Exporter& e, VariableId x,
                                              const std::vector<double>& scales,
                                              std::vector<double> shifts) {
  const Step convolution = e.Maker(x);
  const auto is_fixed = [&](VariableId id) { return e.Maker(id).tensor.value.defined(); };
  if (convolution.kind != Kind::kConvBias ||
      !std::all_of(convolution.inputs.begin() + 1, convolution.inputs.end(), is_fixed)) {
    return std::nullopt;
  }
  if (convolution.inputs.size() == 3) {
    const std::vector<double> bias =
        ElementsOfRowMajor(e.Maker(convolution.inputs[2]).tensor.value);
    for (size_t i = 0; i < shifts.size(); ++i) shifts[i] += bias[i] * scales[i];
  }
  StoredTensor filter = e.Maker(convolution.inputs[1]).tensor;
  std::vector<double> weights = ElementsOfRowMajor(filter.value);
  for (size_t i = 0; i < weights.size(); ++i)
    weights[i] *= scales[i / (weights.size() / scales.size())];
  filter.value = TensorFrom(e.dtype(), filter.shape, weights);
  const Kind kind = e.Maker(convolution.inputs[1]).kind;
  return e.Add(Kind::kConvBias, convolution.get<wire::ConvBiasT>(),
               {convolution.inputs[0], e.AddTensor(kind, std::move(filter)),
                e.Constant(e.dtype(), {1, std::ssize(shifts), 1, 1}, shifts)});
}

VariableId BatchNorm(Exporter& e) {
  e.Require(e.Float("training") == 0, "in training");
  std::vector<double> scales = ChannelValues(e, "weight", 1), shifts = ChannelValues(e, "bias", 0);
  const std::vector<double> means = ChannelValues(e, "running_mean", 0);
  const std::vector<double> variances = ChannelValues(e, "running_var", 1);
  for (size_t i = 0; i < scales.size(); ++i) {
    scales[i] /= std::sqrt(variances[i] + e.Float("eps"));
    shifts[i] -= means[i] * scales[i];
  }
  const VariableId x = e.Operand(e[0]);
  if (const std::optional<VariableId> folded = FoldIntoConvolution(e, x, scales, shifts))
    return *folded;
  Dims shape(e.input().rank(), 1);
  shape[1] = std::ssize(scales);
  return e.Elemwise(
      FuseMulAdd3, {x, e.Constant(e.dtype(), shape, scales), e.Constant(e.dtype(), shape, shifts)});
}

VariableId WithAffine(Exporter& e, VariableId x, const Dims& shape) {
  if (!e["weight"].is_none()) x = e.Elemwise(Mul, {x, e.Reshaped(e["weight"], shape)});
  return e["bias"].is_none() ? x : e.Elemwise(Add, {x, e.Reshaped(e["bias"], shape)});
}

VariableId LayerNorm(Exporter& e) {
  const Dims shape = e["normalized_shape"].AsInts();
  const wire::LayerNormT p{{},
                           false,
                           static_cast<float>(e.Float("eps")),
                           shape.size(),
                           static_cast<uint64_t>(ElementCount(shape))};
  // MegEngine needs an axis before those that it normalises.
  e.Require(e.input().rank() > std::ssize(shape), "over all axes");
  return WithAffine(e, e.Add(Kind::kLayerNorm, p, {e.Operand(e[0])}), shape);
}

VariableId GroupNorm(Exporter& e) {
  if (e.name() == "instance_norm" && e.Float("use_input_stats") == 0) return BatchNorm(e);
  Dims shape(e.input().rank() - 1, 1);
  shape[0] = e.input().size(1);
  const wire::GroupNormT p{{},
                           false,
                           static_cast<float>(e.Float("eps")),
                           static_cast<uint32_t>(e.Float("num_groups", shape[0]))};
  return WithAffine(e, e.Add(Kind::kGroupNorm, p, {e.Operand(e[0])}), shape);
}

constexpr Rule kLayerRules[] = {
    {"conv1d conv2d conv3d conv_transpose1d conv_transpose2d convolution _convolution "
     "_convolution_mode ",
     One<Convolution>},
    {"prepacked::conv2d_clamp_run prepacked::conv2d_transpose_clamp_run  "
     "prepacked::linear_clamp_run ",
     One<Prepacked>},
    {"linear ", One<Linear>},
    {"matmul mm bmm mv dot ", One<Matmul>},
    {"addmm baddbmm ", One<AddProduct>},
    {"scaled_dot_product_attention ", One<Attention>},
    {"batch_norm ", One<BatchNorm>},
    {"layer_norm ", One<LayerNorm>},
    {"group_norm instance_norm ", One<GroupNorm>},
};

}  // namespace

std::span<const Rule> LayerRules() { return kLayerRules; }

}  // namespace mrt::megengine
