// Convolutions, matrix products and norms.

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

// A 1-d convolution is one over a picture of height 1.
VariableId Convolution(Exporter& e) {
  Dims filter = e["weight"].AsTensor().sizes(), result = e.result().sizes();
  const bool transposed = e.Float("transposed") != 0;
  const int64_t groups = e["groups"].AsInt();
  const size_t count = filter.size() - 2;
  e.Require(IsFloating(e.dtype()) && result.size() == filter.size(),
            "of integers, or without a batch");
  e.Require(count < 3 || !transposed, "in three dimensions");
  VariableId x = e.Operand(e[0]);
  if (count == 1) {
    x = e.Shuffle(x, {0, 1, -1, 2}, 3);
    filter.insert(filter.begin() + 2, 1);
    result.insert(result.begin() + 2, 1);
  }
  const Dims stride = PerAxis(e["stride"], count, 1), dilation = PerAxis(e["dilation"], count, 1);
  const Dims padding = PerAxis(e["padding"], count, 0);
  Dims bias_shape(filter.size(), 1);
  bias_shape[1] = result[1];
  const uint32_t grouped = groups > 1 ? 1 : 0;
  if (grouped != 0) {
    filter[0] /= groups;
    filter.insert(filter.begin(), groups);
  }
  const VariableId weight = e.Reshaped(e["weight"], filter);
  const auto with_settings = [&]<typename Parameters>(Parameters p) {
    std::tie(p.stride_h, p.stride_w) = std::pair(stride.end()[-2], stride.back());
    std::tie(p.pad_h, p.pad_w) = std::pair(padding.end()[-2], padding.back());
    std::tie(p.dilate_h, p.dilate_w) = std::pair(dilation.end()[-2], dilation.back());
    p.grouped = grouped;
    return p;
  };

  bool lacks_bias = !e["bias"].is_none();
  if (count == 3) {
    wire::Convolution3DT p = with_settings(wire::Convolution3DT());
    std::tie(p.stride_d, p.pad_d, p.dilate_d) = std::tuple(stride[0], padding[0], dilation[0]);
    x = e.Add(Kind::kConvolution3D, p, {x, weight});
  } else if (transposed) {
    VariableIds inputs = {weight, x};
    if (std::ranges::any_of(e["output_padding"].AsInts(), [](int64_t size) { return size > 0; })) {
      const VariableId shape =
          e.Concat({e.Slice(e.Shape(x), 0, 0, 1), e.Ints({result.begin() + 1, result.end()})}, 0);
      inputs.push_back(e.Add(Kind::kBroadcast, wire::EmptyT(), {e.Number(0, e.dtype()), shape}));
    }
    x = e.Add(Kind::kTransposedConvolution, with_settings(wire::ConvolutionT()), inputs);
  } else {
    VariableIds inputs = {x, weight};
    if (std::exchange(lacks_bias, false)) inputs.push_back(e.Reshaped(e["bias"], bias_shape));
    x = e.Add(Kind::kConvBias, with_settings(wire::ConvBiasT()), inputs);
  }
  if (lacks_bias) x = e.Elemwise(Add, {x, e.Reshaped(e["bias"], bias_shape)});
  return count == 1 ? e.Shuffle(x, {0, 1, 3}, 4) : x;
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

VariableId Linear(Exporter& e) {
  e.Require(e[1].AsTensor().rank() == 2, "with a vector for a weight");
  const VariableId product = TimesMatrix(e, e[0], e.Operand(e[1]), true);
  return e["bias"].is_none() ? product : e.Elemwise(Add, {product, e.Operand(e["bias"])});
}

// A variable of that shape, broadcast to `batch` and with those axes joined.
VariableId AsBatch(Exporter& e, VariableId x, const Dims& shape, Dims batch) {
  const Dims joined = {ElementCount(batch), shape.end()[-2], shape.back()};
  batch.append(shape.end() - 2, shape.end());
  x = e.Broadcast(x, shape, batch);
  return batch == joined ? x : e.Reshape(x, joined);
}

VariableId Matmul(Exporter& e) {
  const Value &a = e[0], &b = e[1];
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
  Dims shape(e.input().rank() - 1, 1);
  shape[0] = e.input().size(1);
  const wire::GroupNormT p{
      {}, false, static_cast<float>(e.Float("eps")), static_cast<uint32_t>(e.Float("num_groups"))};
  return WithAffine(e, e.Add(Kind::kGroupNorm, p, {e.Operand(e[0])}), shape);
}

constexpr Rule kLayerRules[] = {
    {"mrt::convolution ", One<Convolution>},
    {"linear ", One<Linear>},
    {"matmul ", One<Matmul>},
    {"layer_norm ", One<LayerNorm>},
    {"group_norm ", One<GroupNorm>},
};

}  // namespace

std::span<const Rule> LayerRules() { return kLayerRules; }

}  // namespace mrt::megengine
