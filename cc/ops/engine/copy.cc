#include "cc/ops/engine/copy.h"

#include <algorithm>
#include <cstring>

#include "cc/ops/engine/convert.h"
#include "cc/ops/engine/strided_loop.h"

namespace mrt::ops {
namespace {

using Plane = StridedLoop::Plane;

template <int64_t kSize>
void CopyPlane(const Plane& plane) {
  // Locals, since a store through a byte pointer could change the plane for all the compiler knows.
  std::byte* const to = plane.data[0];
  const std::byte* const from = plane.data[1];
  const int64_t to_step = plane.strides[0];
  const int64_t from_step = plane.strides[1];
  const int64_t to_row = plane.row_strides[0];
  const int64_t from_row = plane.row_strides[1];
  const int64_t rows = plane.rows;
  const int64_t count = plane.count;
  if (to_step == kSize && from_step == kSize) {
    for (int64_t row = 0; row < rows; ++row) {
      std::memcpy(to + row * to_row, from + row * from_row, count * kSize);
    }
    return;
  }
  // A transposition goes in strips, so that the lines it reads are still cached for the next row.
  const int64_t strip = from_row < from_step ? 32 : count;
  for (int64_t start = 0; start < count; start += strip) {
    const int64_t end = std::min(start + strip, count);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t i = start; i < end; ++i) {
        std::memcpy(to + row * to_row + i * to_step, from + row * from_row + i * from_step, kSize);
      }
    }
  }
}

auto PlaneCopier(int64_t element_size) {
  switch (element_size) {
    case 1:
      return CopyPlane<1>;
    case 2:
      return CopyPlane<2>;
    case 4:
      return CopyPlane<4>;
    case 8:
      return CopyPlane<8>;
    default:
      return CopyPlane<16>;
  }
}

// By address, since two storages may wrap the same memory of a caller.
bool MayOverlap(const Tensor& a, const Tensor& b) {
  const auto end = [](const Tensor& tensor) {
    int64_t last = 0;
    for (int64_t dim = 0; dim < tensor.rank(); ++dim)
      last += (tensor.sizes()[dim] - 1) * tensor.strides()[dim];
    return tensor.bytes() + (last + 1) * tensor.element_size();
  };
  return a.numel() > 0 && b.numel() > 0 && a.bytes() < end(b) && b.bytes() < end(a);
}

}  // namespace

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
  const Tensor source = MayOverlap(from, to) ? Clone(context, from) : from;
  loop.Read(source);
  if (source.dtype() == to.dtype())
    return loop.ForEachPlane(context, PlaneCopier(to.element_size()));
  const ConvertRun convert = Converter(source.dtype(), to.dtype());
  loop.ForEachRun(context, [&](const StridedLoop::Run& run) {
    convert(run.data[1], run.strides[1], run.data[0], run.strides[0], run.count);
  });
}

void Fill(Context& context, const Tensor& tensor, const Scalar& value) {
  const int64_t integer = value.ToInt();
  const ComplexNumber number = value.ToComplex();
  const int64_t size = tensor.element_size();
  alignas(16) std::byte element[16];
  Converter(value.is_integral() ? DType::kInt64 : DType::kComplex128, tensor.dtype())(
      value.is_integral() ? reinterpret_cast<const std::byte*>(&integer)
                          : reinterpret_cast<const std::byte*>(&number),
      0, element, 0, 1);
  const bool one_byte = std::equal(element + 1, element + size, element);
  const auto copy = PlaneCopier(size);
  const auto fill = [&](const StridedLoop::Run& run) {
    if (one_byte && run.strides[0] == size) {
      std::memset(run.data[0], static_cast<int>(element[0]), run.count * size);
    } else {
      copy({{run.count, {run.data[0], element}, {run.strides[0], 0}}, 1, {}});
    }
  };
  StridedLoop(tensor.sizes()).Write(tensor).ForEachRun(context, fill);
}

Tensor Clone(Context& context, const Tensor& tensor, MemoryFormat format) {
  Tensor clone = format == MemoryFormat::kPreserve
                     ? context.EmptyLike(tensor, tensor.dtype())
                     : Tensor::Allocate(context.allocator(), tensor.dtype(), tensor.sizes(),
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
