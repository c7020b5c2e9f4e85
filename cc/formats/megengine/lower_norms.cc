#include <numeric>

#include "cc/formats/megengine/lowering.h"

namespace mrt::megengine {
namespace {

// The weight or the bias in that shape, or None.
Argument Affine(Builder& b, const Variables& in, size_t index, const Argument& shape) {
  MRT_CHECK_FILE(in.size() != 2, "it has a weight but no bias");
  if (index >= in.size()) return Value();
  return b.Call("aten::reshape", {b.Real(in[index]), shape});
}

Symbol NormalizeLastAxes(Builder& b, Symbol x, uint64_t count, const Variables& in, float epsilon) {
  MRT_CHECK_FILE(count >= 1 && count <= kMostAxes, "it cannot normalise ", count, " axes");
  const Symbol shape =
      b.Call("aten::slice.t", {b.Call("aten::size", {x}), -static_cast<int64_t>(count)});
  return b.Call("aten::layer_norm",
                {x, shape, Affine(b, in, 1, shape), Affine(b, in, 2, shape), double{epsilon}});
}

Dims AxesOfBatch(wire::NormShape shape) {
  switch (shape) {
    case wire::NormShape::Pixels:
      return {0, 1};
    case wire::NormShape::Sample:
      return {0};
    case wire::NormShape::ChannelsLast:
      return {0, 1, 2};
    default:
      return {0, 2, 3};
  }
}

}  // namespace

// As a scale and a shift, which the passes fold into a convolution.
Variable LowerBatchNorm(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::BatchNormT>();
  const Symbol x = b.Real(in[0]);
  Symbol mean, variance;
  if (p.inference != 0 && in.size() == 5) {
    mean = b.Real(in[3]);
    variance = b.Real(in[4]);
  } else {
    const ir::Vars moments =
        b.CallForAll("aten::var_mean.dim", {x, AxesOfBatch(p.shape), false, true}).outputs;
    variance = {moments[0]};
    mean = {moments[1]};
  }
  const Symbol deviation =
      b.Call("aten::sqrt", {b.Call("aten::add.Scalar", {variance, p.epsilon})});
  const Symbol scale = b.Call("aten::div.Tensor", {b.Real(in[1]), deviation});
  const Symbol shift =
      b.Call("aten::sub.Tensor", {b.Real(in[2]), b.Call("aten::mul.Tensor", {mean, scale})});
  return b.Store(b.Call("aten::add.Tensor", {b.Call("aten::mul.Tensor", {x, scale}), shift}),
                 in[0].type);
}

Variable LowerLayerNorm(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::LayerNormT>();
  return b.Store(NormalizeLastAxes(b, b.Real(in[0]), p.axis_count, in, p.epsilon), in[0].type);
}

Variable LowerGeneralNorm(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::GeneralNormT>();
  MRT_CHECK_FILE(p.first_axis < p.end_axis && p.end_axis <= kMostAxes, "its axes are out of range");
  Dims axes(p.end_axis - p.first_axis), last(axes.size());
  std::iota(axes.begin(), axes.end(), p.first_axis);
  std::iota(last.begin(), last.end(), -std::ssize(last));
  const Symbol moved = b.Call("aten::movedim.intlist", {b.Real(in[0]), axes, last});
  const Symbol result = NormalizeLastAxes(b, moved, axes.size(), in, p.epsilon);
  return b.Store(b.Call("aten::movedim.intlist", {result, last, axes}), in[0].type);
}

Variable LowerGroupNorm(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::GroupNormT>();
  const Symbol x = ToChannelsFirst(b, b.Real(in[0]), p.layout);
  const Argument groups = step.kind == Kind::kInstanceNorm ? Argument(b.Size(x, 1)) : p.groups;
  const Symbol result = b.Call("aten::group_norm", {x, groups, Affine(b, in, 1, Dims{-1}),
                                                    Affine(b, in, 2, Dims{-1}), double{p.epsilon}});
  return b.Store(FromChannelsFirst(b, result, p.layout), in[0].type);
}

// x (k + alpha * the sum of squares over neighbouring channels) ^ -beta
Variable LowerLocalResponseNorm(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::LocalResponseNormT>();
  const int64_t reach = p.size / 2;
  const Symbol x = b.Real(in[0]);
  const Symbol squares = b.Call("aten::constant_pad_nd",
                                {b.Call("aten::square", {x}), Dims{0, 0, 0, 0, reach, reach}});
  const Symbol sums = b.Call("aten::sum.dim_IntList",
                             {b.Call("aten::unfold", {squares, 1, 2 * reach + 1, 1}), Dims{-1}});
  const Symbol base = b.Call("aten::rsub.Scalar", {sums, double{p.k}, -double{p.alpha}});
  const Symbol factor = b.Call("aten::pow.Tensor_Scalar", {base, -double{p.beta}});
  return b.Store(b.Call("aten::mul.Tensor", {x, factor}), in[0].type);
}

}  // namespace mrt::megengine
