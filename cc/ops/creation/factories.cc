// Tensors of one value. `empty` gives zeros, so that no model can read what memory held before.
#include <algorithm>

#include "cc/ops/copy/convert.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/creation/creation.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/operand.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using OptionalFormat = std::optional<MemoryFormat>;

Tensor Filled(Context& context, Tensor tensor, const Scalar& value) {
  FillValue(context, tensor, value);
  return tensor;
}

Tensor FullOfFloats(Context& context, const Dims& sizes, const Scalar& value,
                    TensorOptions options) {
  return Filled(context, context.Empty(options.dtype.value_or(DType::kFloat32), sizes), value);
}

Tensor FullLike(Context& context, const Tensor& like, const Scalar& value, TensorOptions options,
                OptionalFormat format) {
  return Filled(context, EmptyLike(context, like, options.dtype, format), value);
}

Tensor NewFull(Context& context, const Tensor& like, const Dims& sizes, const Scalar& value,
               TensorOptions options) {
  return FullOfFloats(context, sizes, value, {options.dtype.value_or(like.dtype())});
}

template <int kValue>
Tensor Constant(Context& context, const Dims& sizes, TensorOptions options) {
  return FullOfFloats(context, sizes, kValue, options);
}

template <int kValue>
Tensor ConstantLike(Context& context, const Tensor& like, TensorOptions options,
                    OptionalFormat format) {
  return FullLike(context, like, kValue, options, format);
}

template <int kValue>
Tensor NewConstant(Context& context, const Tensor& like, const Dims& sizes, TensorOptions options) {
  return NewFull(context, like, sizes, kValue, options);
}

Tensor ZerosStrided(Context& context, const Dims& sizes, const Dims& strides,
                    TensorOptions options) {
  MRT_CHECK(sizes.size() == strides.size(), "shape ", sizes, " does not go with strides ", strides);
  int64_t extent = ElementCount(sizes) > 0 ? 1 : 0;
  for (size_t dim = 0; dim < sizes.size() && extent > 0; ++dim) {
    extent = CheckedAdd(extent, CheckedMul(sizes[dim] - 1, std::max<int64_t>(strides[dim], 0)));
  }
  return Constant<0>(context, {extent}, options).View(sizes, strides, 0);
}

Tensor Eye(Context& context, int64_t rows, int64_t columns, TensorOptions options) {
  Tensor eye = Constant<0>(context, {rows, columns}, options);
  Fill(context, Diagonal(eye, 0, 0, 1), 1);
  return eye;
}

Tensor OneHot(Context& context, const Tensor& self, int64_t classes) {
  const Tensor dense = Contiguous(context, self);
  const std::span labels(dense.data<int64_t>(), dense.numel());
  if (classes == -1 && !labels.empty()) classes = CheckedAdd(std::ranges::max(labels), 1);
  MRT_CHECK(classes > 0, "one_hot needs a positive number of classes");
  Dims shape = self.sizes();
  shape.push_back(classes);
  Tensor result = Full(context, DType::kInt64, shape, 0);
  int64_t* row = result.mutable_data<int64_t>();
  for (const int64_t label : labels) {
    MRT_CHECK(label >= 0 && label < classes, "label ", label, " is not among ", classes,
              " classes");
    row[label] = 1;
    row += classes;
  }
  return result;
}

}  // namespace

Tensor Generate(Context& context, DType dtype, const Dims& sizes,
                FunctionRef<Scalar(int64_t position)> element) {
  constexpr int64_t kBatch = 64;
  const bool integers = IsInteger(dtype);
  const ConvertRun convert = Converter(integers ? DType::kInt64 : DType::kComplex128, dtype);
  Tensor result = context.Empty(dtype, sizes);
  const int64_t size = result.element_size();
  int64_t whole[kBatch];
  ComplexNumber parts[kBatch];
  for (int64_t start = 0; start < result.numel(); start += kBatch) {
    context.CheckInterrupt();
    const int64_t count = std::min(kBatch, result.numel() - start);
    for (int64_t i = 0; i < count; ++i) {
      const Scalar value = element(start + i);
      whole[i] = value.ToInt();
      parts[i] = value.ToComplex();
    }
    convert(integers ? reinterpret_cast<std::byte*>(whole) : reinterpret_cast<std::byte*>(parts),
            integers ? sizeof(*whole) : sizeof(*parts), result.mutable_bytes() + start * size, size,
            count);
  }
  return result;
}

Tensor EmptyLike(Context& context, const Tensor& like, std::optional<DType> dtype,
                 OptionalFormat format) {
  if (!format || format == MemoryFormat::kPreserve) {
    return context.EmptyLike(like, dtype.value_or(like.dtype()));
  }
  return dtype ? context.Empty(*dtype, like.sizes(), *format)
               : NewEmpty(context, like, like.sizes(), *format);
}

MRT_OPERATOR("aten::{zeros,_efficientzerotensor}", Constant<0>);
MRT_OPERATOR("aten::ones", Constant<1>);
MRT_OPERATOR("aten::{zeros,empty}_like", ConstantLike<0>);
MRT_OPERATOR("aten::ones_like", ConstantLike<1>);
MRT_OPERATOR("aten::full_like", FullLike);
MRT_OPERATOR("aten::new_{zeros,empty}", NewConstant<0>);
MRT_OPERATOR("aten::new_ones", NewConstant<1>);
MRT_OPERATOR("aten::new_full", NewFull);
MRT_OPERATOR("aten::empty_strided", ZerosStrided);
MRT_OPERATOR("aten::one_hot", OneHot);
MRT_OPERATOR("aten::eye.m", Eye);

MRT_OPERATOR("aten::eye", [](Context& context, int64_t size, TensorOptions options) {
  return Eye(context, size, size, options);
});

MRT_OPERATOR("aten::full", [](Context& context, const Dims& sizes, const Scalar& value,
                              TensorOptions options) {
  return FullOfFloats(context, sizes, value, {options.dtype.value_or(Operand(value).dtype())});
});

MRT_OPERATOR(
    "aten::full@5(size: List[int], fill_value: number, *, dtype: Optional[int] = None, "
    "layout: Optional[int] = None, device: Optional[Device] = None, "
    "pin_memory: Optional[bool] = None) -> Tensor",
    FullOfFloats);

MRT_OPERATOR("aten::scalar_tensor",
             [](Context& context, const Scalar& value, TensorOptions options) {
               return FullOfFloats(context, {}, value, options);
             });

MRT_OPERATOR("aten::empty.memory_format",
             [](Context& context, const Dims& sizes, TensorOptions options, OptionalFormat format) {
               const Dims strides = DenseStrides(sizes, format.value_or(MemoryFormat::kRowMajor));
               return ZerosStrided(context, sizes, strides, options);
             });

MRT_OPERATOR("aten::empty_permuted", [](Context& context, const Dims& sizes, const Dims& order,
                                        TensorOptions options) {
  MRT_CHECK(order.size() == sizes.size() && order == WrapDistinctDims(order, std::ssize(sizes)),
            order, " does not order the dimensions of shape ", sizes);
  return ZerosStrided(context, sizes, DenseStridesInOrder(sizes, order), options);
});

MRT_OPERATOR("aten::new_empty_strided", [](Context& context, const Tensor& like, const Dims& sizes,
                                           const Dims& strides, TensorOptions options) {
  return ZerosStrided(context, sizes, strides, {options.dtype.value_or(like.dtype())});
});

namespace {

Facts OfGivenSizes(const Facts& sizes, std::optional<DType> dtype) {
  return {.dtype = dtype, .rank = sizes.rank, .sizes = sizes.sizes};
}

}  // namespace

MRT_FACTS("aten::{zeros,ones,empty,full}_like #outline", LikeFirst);
MRT_FACTS("aten::{zeros,ones}", [](const Inputs& inputs) {
  return OfGivenSizes(inputs[0], inputs.DTypeOr(DType::kFloat32));
});
MRT_FACTS("aten::new_{zeros,ones,empty,full} #outline #blind", [](const Inputs& inputs) {
  return OfGivenSizes(inputs[1], inputs.DTypeOr(inputs[0].dtype));
});

}  // namespace mrt::ops
