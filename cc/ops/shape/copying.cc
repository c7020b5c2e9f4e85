// Copies, fills and conversions, and giving a tensor other contents in place.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/channel_scales.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using OptionalFormat = std::optional<MemoryFormat>;

// What one stored integer means. For a tensor that is not quantized, itself.
struct Affine {
  explicit Affine(const Tensor& tensor) {
    if (!IsQuantized(tensor.dtype())) return;
    const Quantizer& quantizer = tensor.quantizer();
    MRT_REQUIRE(quantizer.scheme == Quantizer::kPerTensor, kUnsupported,
                "this operator does not take tensors that are quantized per channel");
    scale = static_cast<float>(quantizer.scales[0]);
    zero_point = quantizer.zero_points[0];
  }

  bool operator==(const Affine&) const = default;

  float scale = 1;
  double zero_point = 0;
};

// Turns the stored values of `from` into those of `to`, in a new float64 tensor.
Tensor Requantized(Context& context, const Tensor& from, const Tensor& to) {
  const Affine source(from);
  const Affine target(to);
  const double levels = std::ldexp(1.0, static_cast<int>(8 * to.element_size()));
  const double lowest = to.dtype() == DType::kQUInt8 ? 0 : -levels / 2;
  Tensor result = context.Empty(DType::kFloat64, from.sizes());
  Copy(context, ViewAsStored(from), result);
  for (double& value : std::span(result.mutable_data<double>(), result.numel())) {
    const float real = static_cast<float>(value - source.zero_point) * source.scale;
    const double step = std::nearbyint(real * (1 / target.scale)) + target.zero_point;
    value =
        IsQuantized(to.dtype()) ? std::fmin(std::fmax(step, lowest), lowest + levels - 1) : real;
  }
  return result;
}

Tensor To(Context& context, const Tensor& self, std::optional<DType> asked, bool copy = false,
          OptionalFormat format = {}) {
  const DType dtype = asked.value_or(self.dtype());
  const bool preserve = format.value_or(MemoryFormat::kPreserve) == MemoryFormat::kPreserve;
  if (dtype == self.dtype()) {
    if (!copy && (preserve || format == self.SuggestedFormat())) return self;
    return Clone(context, self, format.value_or(MemoryFormat::kPreserve));
  }
  Tensor result =
      preserve ? context.EmptyLike(self, dtype) : context.Empty(dtype, self.sizes(), *format);
  Copy(context, self, result);
  return result;
}

template <DType kDType>
Tensor CastTo(Context& context, const Tensor& self, Ignored) {
  return ToDType(context, self, kDType);
}

// What lay in the storage stays in place, and any further memory is zeroed.
Tensor Resize(Context& context, const Tensor& self, const Dims& sizes, OptionalFormat format) {
  MRT_CHECK(format != MemoryFormat::kPreserve, "resize_ has no memory format to preserve");
  if (sizes == self.sizes() && !format) return self;
  const int64_t needed =
      CheckedMul(CheckedAdd(self.offset(), ElementCount(sizes)), self.element_size());
  Ref<Storage> storage = self.storage();
  if (const int64_t held = storage->size(); needed > held) {
    storage = context.allocator().Allocate(needed);
    std::byte* rest = std::copy_n(self.storage()->data(), held, storage->mutable_data());
    std::memset(rest, 0, needed - held);
  }
  const Dims strides = DenseStrides(sizes, format.value_or(MemoryFormat::kRowMajor));
  self.Rebind({storage, self.dtype(), sizes, strides, self.offset(), self.attachment()});
  return self;
}

Tensor Set(const Tensor& self, const Tensor& source) {
  MRT_CHECK(self.dtype() == source.dtype(), "cannot set ", self, " to ", source);
  self.Rebind(source);
  return self;
}

Tensor CopyInto(Context& context, const Tensor& self, const Tensor& source) {
  // A quantized source brings its own scale.
  if (IsQuantized(self.dtype()) && source.dtype() == self.dtype()) {
    Copy(context, source, self);
    self.Rebind({self.storage(), self.dtype(), self.sizes(), self.strides(), self.offset(),
                 source.attachment()});
  } else {
    CopyValues(context, source, self);
  }
  return self;
}

Tensor FillWith(Context& context, const Tensor& self, const Scalar& value) {
  FillValue(context, self, value);
  return self;
}

// Whether PyTorch would convert the number, rather than report an overflow.
bool Holds(DType dtype, const Scalar& value) {
  if (dtype == DType::kBool) return true;
  if (!IsComplex(dtype) && value.ToComplex().imag != 0) return false;
  const double number = value.ToFloat();
  if (IsInteger(dtype)) {
    if (value.is_integral() && dtype == DType::kInt64) return true;
    const double levels = std::ldexp(1.0, static_cast<int>(8 * ElementSize(dtype)));
    if (dtype != DType::kUInt8) return number >= -levels / 2 && number <= levels / 2 - 1;
    return number <= levels - 1 && (value.is_integral() ? number > -levels : number >= 0);
  }
  return !std::isfinite(number) || RealDType(dtype) != DType::kFloat32 ||
         std::abs(number) < 0x1p128;
}

}  // namespace

Tensor NewEmpty(Context& context, const Tensor& like, const Dims& sizes, MemoryFormat format) {
  if (!IsQuantized(like.dtype())) return context.Empty(like.dtype(), sizes, format);
  MRT_REQUIRE(like.quantizer().scheme == Quantizer::kPerTensor, kUnsupported,
              "this operator does not take tensors that are quantized per channel");
  return context.EmptyStrided(like.dtype(), sizes, DenseStrides(sizes, format), like.attachment());
}

void CopyValues(Context& context, const Tensor& from, const Tensor& to) {
  if (HasChannelScales(to)) {
    const int64_t axis = to.quantizer().axis;
    const Tensor source = from.BroadcastTo(to.sizes());
    for (int64_t channel = 0; channel < to.size(axis); ++channel) {
      CopyValues(context, Select(source, axis, channel), Select(to, axis, channel));
    }
    return;
  }
  const bool plain = !IsQuantized(from.dtype()) && !IsQuantized(to.dtype());
  if (plain || (from.dtype() == to.dtype() && Affine(from) == Affine(to))) {
    Copy(context, from, to);
  } else {
    Copy(context, Requantized(context, from, to), ViewAsStored(to));
  }
}

void FillValue(Context& context, const Tensor& tensor, const Scalar& value) {
  if (IsQuantized(tensor.dtype())) {
    return CopyValues(context, Full(context, DType::kFloat32, {}, value), tensor);
  }
  MRT_CHECK(Holds(tensor.dtype(), value), value.ToValue(), " cannot be converted to ",
            tensor.dtype(), " without overflow");
  Fill(context, tensor, value);
}

Tensor Deliver(Context& context, const Tensor& result, const Tensor& out) {
  CheckNoSelfOverlap(out);
  const bool fits = out.sizes() == result.sizes() && out.dtype() == result.dtype();
  return fits ? CopyInto(context, out, result) : Set(out, result);
}

MRT_OPERATOR("aten::contiguous", Contiguous);

MRT_OPERATOR("aten::clone", [](Context& context, const Tensor& self, OptionalFormat format) {
  if (!IsQuantized(self.dtype()))
    return Clone(context, self, format.value_or(MemoryFormat::kPreserve));
  // PyTorch's quantized clone has another default, and preserves only channels-last.
  if (format == MemoryFormat::kPreserve) format = self.SuggestedFormat();
  return Clone(context, self, format.value_or(MemoryFormat::kRowMajor));
});

MRT_OPERATOR("aten::{lift,_lazy_clone}",
             [](Context& context, const Tensor& self) { return Clone(context, self); });

MRT_OPERATOR("aten::copy_", [](Context& context, const Tensor& self, const Tensor& source,
                               Ignored) { return CopyInto(context, self, source); });
MRT_OPERATOR("aten::copy_.Tensor", CopyInto);
MRT_OPERATOR("aten::{fill_.Scalar,copy_.int,copy_.float,_no_grad_fill_}", FillWith);

MRT_OPERATOR("aten::fill_.Tensor", [](Context& context, const Tensor& self, const Tensor& value) {
  MRT_CHECK(value.rank() == 0, "the value to fill with must be 0-d, not ", value);
  CopyValues(context, value, self);
  return self;
});

MRT_OPERATOR("aten::{zero_,_no_grad_zero_}",
             [](Context& context, const Tensor& self) { return FillWith(context, self, 0); });

// Every device is the CPU.
MRT_OPERATOR("aten::{cpu,cuda,detach_}", [](const Tensor& self) { return self; });
MRT_OPERATOR("aten::{pin_memory,requires_grad_}", [](const Tensor& self, Ignored) { return self; });

MRT_OPERATOR("aten::to.device",
             [](Context& context, const Tensor& self, Ignored, DType dtype, Ignored, bool copy,
                OptionalFormat format) { return To(context, self, dtype, copy, format); });

MRT_OPERATOR("aten::to.dtype",
             [](Context& context, const Tensor& self, DType dtype, Ignored, bool copy,
                OptionalFormat format) { return To(context, self, dtype, copy, format); });

// As a step of mrt::compose, whose result must be its own.
MRT_OPERATOR("mrt::cast(self: Tensor, dtype: int) -> Tensor #elementwise",
             [](Context& context, const Tensor& self, DType dtype) {
               if (self.attachment() || !self.IsDense()) return To(context, self, dtype, true);
               Tensor result = context.EmptyForMap(dtype, self.sizes(), self.strides());
               Copy(context, self, result);
               return result;
             });
MRT_BECOMES("aten::to -> mrt::cast");

MRT_OPERATOR("aten::to.other",
             [](Context& context, const Tensor& self, const Tensor& other, Ignored, bool copy,
                OptionalFormat format) { return To(context, self, other.dtype(), copy, format); });

MRT_OPERATOR("aten::to.dtype_layout",
             [](Context& context, const Tensor& self, TensorOptions options, Ignored, bool copy,
                OptionalFormat format) { return To(context, self, options.dtype, copy, format); });

MRT_OPERATOR("aten::to.prim_Device",
             [](Context& context, const Tensor& self, Ignored, std::optional<DType> dtype, Ignored,
                bool copy) { return To(context, self, dtype, copy); });

MRT_OPERATOR("aten::to.prim_dtype",
             [](Context& context, const Tensor& self, std::optional<DType> dtype, Ignored,
                bool copy) { return To(context, self, dtype, copy); });

MRT_OPERATOR("aten::to.prim_other", [](Context& context, const Tensor& self, Ignored, bool copy) {
  return To(context, self, {}, copy);
});

MRT_OPERATOR("aten::_to_copy",
             [](Context& context, const Tensor& self, TensorOptions options, Ignored,
                OptionalFormat format) { return To(context, self, options.dtype, true, format); });

MRT_OPERATOR("aten::to_dense", [](Context& context, const Tensor& self, std::optional<DType> dtype,
                                  Ignored) { return To(context, self, dtype); });

MRT_OPERATOR("aten::type_as", [](Context& context, const Tensor& self, const Tensor& other) {
  return ToDType(context, self, other.dtype());
});

MRT_OPERATOR("aten::chalf", [](Context& context, const Tensor& self, OptionalFormat format) {
  return To(context, self, DType::kComplex32, true, format);
});

MRT_OPERATOR("aten::_cast_Byte", CastTo<DType::kUInt8>);
MRT_OPERATOR("aten::_cast_Char", CastTo<DType::kInt8>);
MRT_OPERATOR("aten::_cast_Short", CastTo<DType::kInt16>);
MRT_OPERATOR("aten::_cast_Int", CastTo<DType::kInt32>);
MRT_OPERATOR("aten::_cast_Long", CastTo<DType::kInt64>);
MRT_OPERATOR("aten::_cast_Half", CastTo<DType::kFloat16>);
MRT_OPERATOR("aten::_cast_Float", CastTo<DType::kFloat32>);
MRT_OPERATOR("aten::_cast_Double", CastTo<DType::kFloat64>);

MRT_OPERATOR("aten::resize_", Resize);

MRT_OPERATOR("aten::resize_as_",
             [](Context& context, const Tensor& self, const Tensor& other, OptionalFormat format) {
               if (format == MemoryFormat::kPreserve) format = other.SuggestedFormat();
               return Resize(context, self, other.sizes(), format);
             });

MRT_OPERATOR("aten::set_.source_Tensor", Set);

MRT_OPERATOR("aten::set_", [](Context& context, const Tensor& self) {
  return Set(self, NewEmpty(context, self, {0}));
});

MRT_OPERATOR("aten::set_.source_Tensor_storage_offset",
             [](const Tensor& self, const Tensor& source, int64_t offset, const Dims& sizes,
                const Dims& strides) {
               return Set(self, source.View(sizes, strides.empty() ? DenseStrides(sizes) : strides,
                                            CheckedAdd(source.offset(), offset)));
             });

MRT_OPERATOR("aten::set_data(self: Tensor!, new_data: Tensor^) -> () #reshapes #strides",
             [](const Tensor& self, const Tensor& data) { self.Rebind(data); });

// For a tensor that one attribute and one register hold: itself, or a copy if anything else sees
// it.
MRT_OPERATOR("mrt::unshared(self: Tensor&) -> Tensor", [](Context& context, const Tensor& self) {
  const Storage& storage = *self.storage();
  const bool is_private = self.identity()->references() == 2 && storage.is_unique() &&
                          storage.is_allocated() && !storage.is_frozen() && self.IsDense();
  return is_private ? self : Clone(context, self);
});
MRT_BECOMES("aten::{index_*,scatter*,*_scatter,copy,fill} -> mrt::unshared aten::alias");

namespace {

Facts ConvertedAs(const Inputs& inputs) {
  Facts result = inputs[0].OnlySizes();
  result.dtype = inputs[1].dtype;
  return result;
}

}  // namespace

MRT_TRAITS("aten::{_cast_{Byte,Char,Short,Int,Long,Half,Float,Double},to_dense} self&");
MRT_TRAITS("aten::{resize_,resize_as_,set_.*} #reshapes #strides");
MRT_TRAITS("aten::set_.source_Tensor{,_storage_offset} source^");
MRT_FACTS("aten::{clone,cpu}", LikeFirst);
MRT_FACTS("aten::contiguous #view_or_copy", [](const Inputs& inputs) {
  Facts result = LikeFirst(inputs);
  result.row_major = inputs[1].value == 0;
  return result;
});
MRT_FACTS("aten::to.{device,dtype,dtype_layout,prim_Device,prim_dtype,prim_other} #view_or_copy",
          LikeFirst);
MRT_FACTS("aten::_to_copy", LikeFirst);
MRT_FACTS("aten::to.other #view_or_copy #outline", ConvertedAs);
MRT_FACTS("aten::type_as self& #outline", ConvertedAs);

MRT_IDENTITY("to.dtype(x, dtype, _) => x where prim::dtype(x) == dtype");
MRT_IDENTITY("to.device(x, _, dtype, _) => to.dtype(x, dtype)");
MRT_IDENTITY(
    "to.dtype_layout(x, dtype, layout, _, _, _) => to.dtype(x, dtype or prim::dtype(x)) where "
    "(layout or 0) == 0 and constant(dtype or prim::dtype(x))");
MRT_IDENTITY(
    "_to_copy(x, dtype, layout, _, _, _) => to.dtype(x, dtype) where (layout or 0) == 0 and "
    "prim::dtype(x) != dtype");
MRT_IDENTITY(
    "type_as(x, y) => to.dtype(x, prim::dtype(y)) where is_floating_point(x) and "
    "is_floating_point(y)");
MRT_IDENTITY("contiguous(x) => x where is_contiguous(x)");
MRT_IDENTITY("clone(x, 0) => contiguous(x) where is_floating_point(x)");

}  // namespace mrt::ops
