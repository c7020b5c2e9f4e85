#include "cc/ops/copy/copy.h"

#include "cc/ops/copy/convert.h"
#include "cc/ops/copy/strided_loop.h"

namespace mrt::ops {
namespace {

using Plane = StridedLoop::Plane;

Grid GridOf(const Plane& plane, int operand, DType dtype) {
  return {dtype, plane.data[operand], plane.row_strides[operand], plane.strides[operand]};
}

}  // namespace

// By address, since two storages may wrap the same memory of a caller.
bool MayOverlap(const Tensor& a, const Tensor& b) {
  const auto end = [](const Tensor& tensor) { return tensor.bytes() + tensor.SpanInBytes(); };
  return a.numel() > 0 && b.numel() > 0 && a.bytes() < end(b) && b.bytes() < end(a);
}

bool IsSameView(const Tensor& a, const Tensor& b) {
  return a.bytes() == b.bytes() && a.dtype() == b.dtype() && a.sizes() == b.sizes() &&
         a.strides() == b.strides();
}

void CheckNoSelfOverlap(const Tensor& tensor) {
  if (tensor.IsDense()) return;
  for (int64_t dim = 0; dim < tensor.rank(); ++dim) {
    MRT_CHECK(tensor.sizes()[dim] <= 1 || tensor.strides()[dim] != 0,
              "cannot write to an expanded tensor, whose elements share memory; clone it first");
  }
}

void Copy(Context& context, const Tensor& from, const Tensor& to) {
  CheckNoSelfOverlap(to);
  StridedLoop loop(to.sizes());
  loop.Write(to);
  if (IsSameView(from, to)) return;
  const Tensor source = MayOverlap(from, to) ? Clone(context, from) : from;
  loop.Read(source).InAnyOrder();
  loop.ForEachPlane(context, [&](const Plane& plane) {
    CopyGrid(GridOf(plane, 1, source.dtype()), GridOf(plane, 0, to.dtype()), plane.rows,
             plane.count);
  });
}

void Fill(Context& context, const Tensor& tensor, const Scalar& value) {
  alignas(16) std::byte element[16];
  StoreScalar(value, tensor.dtype(), element);
  StridedLoop(tensor.sizes()).Write(tensor).ForEachPlane(context, [&](const Plane& plane) {
    CopyGrid({tensor.dtype(), element, 0, 0}, GridOf(plane, 0, tensor.dtype()), plane.rows,
             plane.count);
  });
}

Tensor Clone(Context& context, const Tensor& tensor, MemoryFormat format) {
  Tensor clone =
      format == MemoryFormat::kPreserve
          ? context.EmptyLike(tensor, tensor.dtype())
          : context.EmptyStrided(tensor.dtype(), tensor.sizes(),
                                 DenseStrides(tensor.sizes(), format), tensor.attachment());
  Copy(context, tensor, clone);
  return clone;
}

Tensor Contiguous(Context& context, const Tensor& tensor, MemoryFormat format) {
  return tensor.IsContiguous(format) ? tensor : Clone(context, tensor, format);
}

Tensor ToDType(Context& context, const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  Tensor converted = context.EmptyLike(tensor, dtype);
  Copy(context, tensor, converted);
  return converted;
}

Tensor Full(Context& context, DType dtype, const Dims& sizes, const Scalar& value) {
  Tensor tensor = context.Empty(dtype, sizes);
  Fill(context, tensor, value);
  return tensor;
}

}  // namespace mrt::ops
