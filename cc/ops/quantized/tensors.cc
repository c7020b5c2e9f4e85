// Making quantized tensors, and taking them apart.
#include <algorithm>
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

std::vector<double> Numbers(Context& context, const Tensor& vector) {
  const Tensor wide = Contiguous(context, ToDType(context, vector, DType::kFloat64));
  return {wide.data<double>(), wide.data<double>() + wide.numel()};
}

Ref<const Quantizer> PerChannel(Context& context, const Dims& sizes, const Tensor& scales,
                                const Tensor& zero_points, int64_t axis, DType dtype) {
  MRT_CHECK(axis >= 0 && axis < std::ssize(sizes), "axis ", axis, " is out of range for shape ",
            sizes);
  MRT_CHECK(IsFloating(scales.dtype()) && scales.sizes() == Dims{sizes[axis]} &&
                zero_points.sizes() == scales.sizes(),
            "expected ", sizes[axis], " floating scales and as many zero points, but got ", scales,
            " and ", zero_points);
  const Ref<Quantizer> quantizer = Make<Quantizer>();
  quantizer->scheme = IsFloating(zero_points.dtype()) ? Quantizer::kPerChannelFloatZeroPoints
                                                      : Quantizer::kPerChannel;
  quantizer->axis = axis;
  quantizer->scales = Numbers(context, scales);
  quantizer->zero_points = Numbers(context, zero_points);
  if (quantizer->scheme == Quantizer::kPerChannel) {
    for (const double zero_point : quantizer->zero_points)
      Affine{1, TruncateToInt(zero_point)}.Check(dtype);
  }
  return quantizer;
}

Affine AffineFrom(const Tensor& scale, const Tensor& zero_point) {
  return {Item(scale).ToFloat(), Item(zero_point).ToInt()};
}

Value QuantizeEach(Context& context, const List& tensors, const Tensor& scales,
                   const Tensor& zero_points, DType dtype) {
  std::vector<Value> results(tensors.items().size());
  for (size_t i = 0; i < results.size(); ++i) {
    const Affine affine = AffineFrom(Select(scales, 0, i), Select(zero_points, 0, i));
    results[i] = Quantize(context, tensors.items()[i].AsTensor(), dtype, affine);
  }
  return Value::NewList(std::move(results));
}

DType QuantizedDTypeOver(const Tensor& stored) {
  for (const DType dtype : {DType::kQUInt8, DType::kQInt8, DType::kQInt32}) {
    if (StoredDType(dtype) == stored.dtype()) return dtype;
  }
  Fail(ErrorCode::kInvalidArgument, "expected a uint8, int8 or int32 tensor, but got ", stored);
}

const Quantizer& PerChannelOf(const Tensor& self) {
  MRT_CHECK(self.quantizer().scheme != Quantizer::kPerTensor, self,
            " is not quantized per channel");
  return self.quantizer();
}

Tensor ParameterTensor(Context& context, const Tensor& self, const std::vector<double>& values,
                       DType dtype) {
  const Tensor wide = context.Empty(DType::kFloat64, {std::ssize(values)});
  std::ranges::copy(values, wide.mutable_data<double>());
  const bool all_float = PerChannelOf(self).scheme == Quantizer::kPerChannelFloatZeroPoints;
  return ToDType(context, wide, all_float ? DType::kFloat32 : dtype);
}

Tensor DequantizeAny(Context& context, const Tensor& self) {
  return IsQuantized(self.dtype()) ? Dequantize(context, self)
                                   : ToDType(context, self, DType::kFloat32);
}

// A tensor, or the tensors in a list or a tuple.
Value DequantizeItems(Context& context, const Value& value) {
  if (value.is(Value::kTensor)) return DequantizeAny(context, value.AsTensor());
  std::vector<Value> items = value.AsSequence();
  for (Value& item : items) {
    if (item.is(Value::kTensor)) item = DequantizeAny(context, item.AsTensor());
  }
  return value.is(Value::kList) ? Value::NewList(std::move(items))
                                : Value::NewTuple(std::move(items));
}

Tensor EmptyQuantized(Context& context, const Dims& sizes, DType dtype,
                      std::optional<MemoryFormat> format, Ref<const Native> quantizer) {
  MRT_CHECK(IsQuantized(dtype), dtype, " is not a quantized dtype");
  return Tensor::Allocate(context.allocator(), dtype, sizes,
                          DenseStrides(sizes, format.value_or(MemoryFormat::kRowMajor)),
                          std::move(quantizer));
}

DType Required(TensorOptions options) {
  MRT_CHECK(options.dtype, "a quantized tensor needs a dtype");
  return *options.dtype;
}

}  // namespace

MRT_OPERATOR("aten::quantize_per_tensor",
             [](Context& context, const Tensor& self, double scale, int64_t zero_point,
                DType dtype) { return Quantize(context, self, dtype, Affine{scale, zero_point}); });
MRT_OPERATOR("aten::quantize_per_tensor.tensor_qparams",
             [](Context& context, const Tensor& self, const Tensor& scale, const Tensor& zero_point,
                DType dtype) {
               return Quantize(context, self, dtype, AffineFrom(scale, zero_point));
             });
MRT_OPERATOR("aten::quantize_per_tensor.tensors", QuantizeEach);
MRT_OPERATOR("aten::quantize_per_channel",
             [](Context& context, const Tensor& self, const Tensor& scales,
                const Tensor& zero_points, int64_t axis, DType dtype) {
               return Quantize(context, self, dtype,
                               PerChannel(context, self.sizes(), scales, zero_points, axis, dtype));
             });

MRT_OPERATOR("aten::dequantize.{self,tensor}", DequantizeAny);
MRT_OPERATOR("aten::dequantize.{tensors,list,any}", DequantizeItems);

MRT_OPERATOR("aten::_make_per_tensor_quantized_tensor", [](Context& context, const Tensor& self,
                                                           double scale, int64_t zero_point) {
  const DType dtype = QuantizedDTypeOver(self);
  return Reinterpreted(Clone(context, self), dtype, Affine{scale, zero_point}.For(dtype));
});
MRT_OPERATOR("aten::_make_per_channel_quantized_tensor",
             [](Context& context, const Tensor& self, const Tensor& scales,
                const Tensor& zero_points, int64_t axis) {
               const DType dtype = QuantizedDTypeOver(self);
               return Reinterpreted(
                   Clone(context, self), dtype,
                   PerChannel(context, self.sizes(), scales, zero_points, axis, dtype));
             });

MRT_OPERATOR("aten::_empty_affine_quantized",
             [](Context& context, const Dims& sizes, TensorOptions options, double scale,
                int64_t zero_point, std::optional<MemoryFormat> format) {
               return EmptyQuantized(context, sizes, Required(options), format,
                                     Quantizer::PerTensor(scale, zero_point));
             });
MRT_OPERATOR("aten::_empty_per_channel_affine_quantized",
             [](Context& context, const Dims& sizes, const Tensor& scales,
                const Tensor& zero_points, int64_t axis, TensorOptions options,
                std::optional<MemoryFormat> format) {
               const DType dtype = Required(options);
               return EmptyQuantized(context, sizes, dtype, format,
                                     PerChannel(context, sizes, scales, zero_points, axis, dtype));
             });
MRT_OPERATOR("aten::empty_quantized",
             [](Context& context, const Dims& sizes, const Tensor& like, TensorOptions options,
                std::optional<MemoryFormat> format) {
               return EmptyQuantized(context, sizes, options.dtype.value_or(like.dtype()), format,
                                     Ref<const Quantizer>::Share(&like.quantizer()));
             });

MRT_OPERATOR("aten::int_repr", [](Context& context, const Tensor& self) {
  MRT_CHECK(IsQuantized(self.dtype()), "expected a quantized tensor, but got ", self);
  return Clone(context, ViewAsStored(self));
});
MRT_OPERATOR("aten::qscheme", [](const Tensor& self) { return int{self.quantizer().scheme}; });
MRT_OPERATOR("aten::q_scale", [](const Tensor& self) { return AffineOf(self).scale; });
MRT_OPERATOR("aten::q_zero_point", [](const Tensor& self) { return AffineOf(self).zero_point; });
MRT_OPERATOR("aten::q_per_channel_axis",
             [](const Tensor& self) { return PerChannelOf(self).axis; });
MRT_OPERATOR("aten::q_per_channel_scales", [](Context& context, const Tensor& self) {
  return ParameterTensor(context, self, self.quantizer().scales, DType::kFloat64);
});
MRT_OPERATOR("aten::q_per_channel_zero_points", [](Context& context, const Tensor& self) {
  return ParameterTensor(context, self, self.quantizer().zero_points, DType::kInt64);
});

namespace {

Facts DequantizedFacts(const Inputs& inputs) {
  Facts result = inputs[0].OnlySizes();
  result.dtype = DType::kFloat32;
  return result;
}

}  // namespace

MRT_TRAITS("aten::dequantize.list qtensors&");
MRT_TRAITS("aten::dequantize.tensors tensors&");
MRT_FACTS("aten::dequantize.self self&", DequantizedFacts);
MRT_FACTS("aten::dequantize.tensor qtensor&", DequantizedFacts);
MRT_FACTS("aten::quantize_per_tensor{,.tensor_qparams}", LikeFirst);

}  // namespace mrt::ops
