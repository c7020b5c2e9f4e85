// Building one tensor from several, and grids from their axes.
#include <algorithm>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using Tensors = std::vector<Tensor>;

DType JoinedDType(const Tensors& tensors) {
  MRT_CHECK(!tensors.empty(), "expected at least one tensor, but the list is empty");
  DType dtype = tensors[0].dtype();
  for (const Tensor& tensor : tensors) dtype = PromoteTypes(dtype, tensor.dtype());
  return dtype;
}

// Adds dimensions of size 1 at `dim` until there are `rank`.
Tensors Raised(Tensors tensors, int64_t rank, int64_t dim) {
  for (Tensor& tensor : tensors) {
    while (tensor.rank() < rank) tensor = Unsqueeze(tensor, dim);
  }
  return tensors;
}

Tensors AsSlices(const Tensors& tensors, int64_t dim) {
  Tensors slices;
  slices.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    MRT_CHECK(tensor.sizes() == tensors[0].sizes(), "cannot stack ", tensors[0], " and ", tensor);
    slices.push_back(Unsqueeze(tensor, dim));
  }
  return slices;
}

Tensor BlockDiag(Context& context, const Tensors& tensors) {
  if (tensors.empty()) return context.Empty(DType::kFloat32, {1, 0});
  const Tensors blocks = Raised(tensors, 2, 0);
  Dims shape = {0, 0};
  for (const Tensor& block : blocks) {
    MRT_CHECK(block.rank() == 2, "a block has at most two dimensions, but got ", block);
    shape = {CheckedAdd(shape[0], block.size(0)), CheckedAdd(shape[1], block.size(1))};
  }
  Tensor result = Full(context, JoinedDType(blocks), shape, 0);
  Tensor rest = result;
  for (const Tensor& block : blocks) {
    Copy(context, block, Narrow(Narrow(rest, 0, 0, block.size(0)), 1, 0, block.size(1)));
    rest = Slice(Slice(rest, 0, block.size(0), {}), 1, block.size(1), {});
  }
  return result;
}

Tensors Meshgrid(Tensors axes, std::string_view indexing) {
  MRT_CHECK(!axes.empty(), "meshgrid needs at least one tensor");
  MRT_CHECK(indexing == "ij" || indexing == "xy", "indexing is \"ij\" or \"xy\", not ", indexing);
  const bool swapped = indexing == "xy" && axes.size() > 1;
  if (swapped) std::swap(axes[0], axes[1]);
  Dims shape;
  for (const Tensor& axis : axes) {
    MRT_CHECK(axis.dtype() == axes[0].dtype(), "a grid cannot mix ", axes[0], " and ", axis);
    shape.push_back(axis.numel());
  }
  for (size_t i = 0; i < axes.size(); ++i) {
    axes[i] = Expand(ViewAlong(axes[i], i, std::ssize(axes)), shape);
  }
  if (swapped) std::swap(axes[0], axes[1]);
  return axes;
}

Tensor CartesianProduct(Context& context, const Tensors& axes) {
  for (const Tensor& axis : axes) {
    MRT_CHECK(axis.rank() == 1, "expected 1-d tensors, but got ", axis);
  }
  if (axes.size() == 1) return axes[0];
  return Flatten(context, Stack(context, Meshgrid(axes, "ij"), -1), 0, -2);
}

Tensor PadSequence(Context& context, const Tensors& sequences, bool batch_first, double padding,
                   std::string_view side) {
  MRT_CHECK(!sequences.empty(), "expected at least one sequence, but the list is empty");
  MRT_CHECK(side == "left" || side == "right", "the side is \"left\" or \"right\", not ", side);
  int64_t longest = 0;
  for (const Tensor& sequence : sequences) longest = std::max(longest, sequence.size(0));
  const int64_t batch_dim = batch_first ? 0 : 1;
  Dims shape = sequences[0].sizes();
  shape[0] = longest;
  shape.insert(shape.begin() + batch_dim, std::ssize(sequences));
  Tensor padded = Full(context, sequences[0].dtype(), shape, padding);
  for (size_t i = 0; i < sequences.size(); ++i) {
    const int64_t length = sequences[i].size(0);
    const int64_t start = side == "left" ? longest - length : 0;
    Copy(context, sequences[i], Narrow(Select(padded, batch_dim, i), 0, start, length));
  }
  return padded;
}

}  // namespace

Tensor Cat(Context& context, const Tensors& tensors, int64_t dim) {
  const DType dtype = JoinedDType(tensors);
  const auto new_result = [&](const Dims& shape, MemoryFormat format) {
    return IsQuantized(dtype) ? NewEmpty(context, tensors[0], shape, format)
                              : context.Empty(dtype, shape, format);
  };
  // A tensor of shape [0] goes with any other: it was once the only empty tensor.
  const auto counts = [](const Tensor& tensor) { return tensor.rank() != 1 || tensor.numel() > 0; };
  const auto first = std::ranges::find_if(tensors, counts);
  if (first == tensors.end()) return new_result({0}, MemoryFormat::kRowMajor);
  MRT_CHECK(first->rank() > 0, "0-d tensors cannot be concatenated");
  dim = WrapDim(dim, first->rank());

  Dims shape = first->sizes();
  MemoryFormat format = first->SuggestedFormat();
  int64_t total = 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.SuggestedFormat() != format) format = MemoryFormat::kRowMajor;
    if (!counts(tensor)) continue;
    if (tensor.rank() > dim) shape[dim] = tensor.sizes()[dim];
    MRT_CHECK(tensor.sizes() == shape, "cannot concatenate ", *first, " and ", tensor,
              " along dimension ", dim);
    total = CheckedAdd(total, shape[dim]);
  }
  shape[dim] = total;

  Tensor result = new_result(shape, format);
  int64_t offset = 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.numel() == 0) continue;
    CopyValues(context, tensor, result.View(tensor.sizes(), result.strides(), offset));
    offset += tensor.sizes()[dim] * result.strides()[dim];
  }
  return result;
}

// PyTorch joins along the dimension that follows, if any, which keeps images channels-last.
Tensor Stack(Context& context, const Tensors& tensors, int64_t dim) {
  const Tensors slices = AsSlices(tensors, dim);
  const int64_t rank = tensors.empty() ? 0 : tensors[0].rank();
  dim = WrapDim(dim, rank + 1);
  if (dim == rank) return Cat(context, slices, dim);
  return Unflatten(Cat(context, tensors, dim), dim, {std::ssize(tensors), tensors[0].size(dim)});
}

MRT_OPERATOR("aten::{cat,concat,concatenate}", Cat);
MRT_OPERATOR("aten::stack", Stack);
MRT_OPERATOR("aten::_stack", [](Context& context, const Tensors& tensors, int64_t dim) {
  return Cat(context, AsSlices(tensors, dim), dim);
});
MRT_OPERATOR("aten::block_diag", BlockDiag);
MRT_OPERATOR("aten::meshgrid", [](const Tensors& axes) { return Meshgrid(axes, "ij"); });
MRT_OPERATOR("aten::meshgrid.indexing", Meshgrid);
MRT_OPERATOR("aten::cartesian_prod", CartesianProduct);
MRT_OPERATOR("aten::pad_sequence", PadSequence);

MRT_OPERATOR("aten::hstack", [](Context& context, const Tensors& tensors) {
  const bool vectors = !tensors.empty() && tensors[0].rank() <= 1;
  return Cat(context, Raised(tensors, 1, 0), vectors ? 0 : 1);
});

MRT_OPERATOR("aten::{vstack,row_stack}", [](Context& context, const Tensors& tensors) {
  return Cat(context, Raised(tensors, 2, 0), 0);
});

MRT_OPERATOR("aten::dstack", [](Context& context, const Tensors& tensors) {
  return Cat(context, Raised(Raised(tensors, 2, 0), 3, -1), 2);
});

MRT_OPERATOR("aten::column_stack", [](Context& context, const Tensors& tensors) {
  return Cat(context, Raised(tensors, 2, -1), 1);
});

namespace {

Facts JoinedFacts(const std::vector<Facts>& parts, int64_t dim) {
  if (parts.empty()) return {};
  Facts result = parts[0].OnlySizes();
  for (const Facts& part : std::span(parts).subspan(1)) {
    if (part.dtype != result.dtype) result.dtype.reset();
    if (part.rank != result.rank) result = result.OnlyDType();
    for (int64_t i = 0; i < result.rank; ++i) {
      Size& size = result.sizes[i];
      if (i != WrapDim(dim, result.rank)) {
        size = std::max(size, IsNumber(part.sizes[i]) ? part.sizes[i] : size);
      } else {
        size =
            IsNumber(size) && IsNumber(part.sizes[i]) ? CheckedAdd(size, part.sizes[i]) : kUnknown;
      }
    }
  }
  return result;
}

}  // namespace

MRT_TRAITS("aten::{cartesian_prod,meshgrid.*} tensors&");
MRT_TRAITS("aten::cartesian_prod #view_or_copy");
MRT_FACTS("aten::cat",
          [](const Inputs& inputs) { return JoinedFacts(inputs[0].items, inputs.Int(1)); });
MRT_FACTS("aten::stack", [](const Inputs& inputs) {
  std::vector<Facts> parts = inputs[0].items;
  for (Facts& part : parts) {
    if (part.has_rank()) {
      part.sizes.insert(part.sizes.begin() + WrapDim(inputs.Int(1), ++part.rank), 1);
    } else {
      part = part.OnlyDType();
    }
  }
  return JoinedFacts(parts, inputs.Int(1));
});
MRT_IDENTITY("{concat,concatenate}(parts, d) => cat(parts, d)");

}  // namespace mrt::ops
