// Views and data movement, for other operators to build on. Each function is the PyTorch operator
// of the same name: dimensions may count from the end, and every argument is checked.
#pragma once

#include <optional>
#include <vector>

#include "cc/core/scalar.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// Views. They share the storage of `self`.
Tensor Permute(const Tensor& self, const Dims& dims);
Tensor Transpose(const Tensor& self, int64_t dim0, int64_t dim1);
Tensor MoveDim(const Tensor& self, int64_t source, int64_t destination);
Tensor Slice(const Tensor& self, int64_t dim, std::optional<int64_t> start,
             std::optional<int64_t> end, int64_t step = 1);
Tensor Narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length);
Tensor Select(const Tensor& self, int64_t dim, int64_t index);
Tensor Unsqueeze(const Tensor& self, int64_t dim);
Tensor Squeeze(const Tensor& self, int64_t dim);
Tensor Expand(const Tensor& self, const Dims& sizes);
Tensor Unflatten(const Tensor& self, int64_t dim, const Dims& sizes);
Tensor Diagonal(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2);
Tensor Unfold(const Tensor& self, int64_t dim, int64_t size, int64_t step);
Tensor ViewAsReal(const Tensor& self);
Tensor ViewAsComplex(const Tensor& self);

// The integers that a quantized tensor stores. Other tensors come back unchanged.
Tensor ViewAsStored(const Tensor& self);

// A 1-d tensor laid along `dim` of `rank` dimensions, so that it broadcasts over the others.
Tensor ViewAlong(const Tensor& vector, int64_t dim, int64_t rank);

// A view if the strides allow one, and otherwise a row-major copy. One size may be -1.
Tensor Reshape(Context& context, const Tensor& self, const Dims& shape);
Tensor Flatten(Context& context, const Tensor& self, int64_t first = 0, int64_t last = -1);

// Lists of views.
std::vector<Tensor> Unbind(Context& context, const Tensor& self, int64_t dim);
std::vector<Tensor> Chunk(Context& context, const Tensor& self, int64_t chunks, int64_t dim);

// New tensors.
Tensor Cat(Context& context, const std::vector<Tensor>& tensors, int64_t dim);
Tensor Stack(Context& context, const std::vector<Tensor>& tensors, int64_t dim);
Tensor Flip(Context& context, const Tensor& self, const Dims& dims);
Tensor Roll(Context& context, const Tensor& self, const Dims& shifts, const Dims& dims);
Tensor Tril(Context& context, const Tensor& self, int64_t diagonal = 0);
Tensor Triu(Context& context, const Tensor& self, int64_t diagonal = 0);
Tensor DiagEmbed(Context& context, const Tensor& self, int64_t offset = 0, int64_t dim1 = -2,
                 int64_t dim2 = -1);

// `pads` holds the amounts before and after each dimension, starting from the last one.
enum class PadMode : uint8_t { kReflect, kReplicate, kCircular, kConstant };  // PyTorch's numbers.
PadMode PadModeNamed(std::string_view name);
Tensor Pad(Context& context, const Tensor& self, const Dims& pads, PadMode mode,
           const Scalar& value = 0);

// A tensor with the dtype and the quantizer of `like`. Its elements are unspecified.
Tensor NewEmpty(Context& context, const Tensor& like, const Dims& sizes,
                MemoryFormat format = MemoryFormat::kRowMajor);

// As Copy and Fill, but between real values: a quantized tensor's scale and zero point apply.
void CopyValues(Context& context, const Tensor& from, const Tensor& to);
void FillValue(Context& context, const Tensor& tensor, const Scalar& value);

// Puts a new tensor into an `out` argument of the same dtype, which it resizes, and returns that.
Tensor Deliver(Context& context, const Tensor& result, const Tensor& out);

// Wraps each dimension, and throws if one is named twice.
Dims WrapDistinctDims(const Dims& dims, int64_t rank);

}  // namespace mrt::ops
