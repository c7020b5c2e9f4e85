#include "cc/ops/engine/map.h"

#include <cstring>
#include <numeric>

#include "cc/ops/copy/convert.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/copy/strided_loop.h"
#include "cc/ops/engine/pacer.h"

namespace mrt::ops {
namespace {

using Plane = StridedLoop::Plane;

// Small enough that one for each operand stays in the first-level cache.
struct alignas(64) Buffer {
  static constexpr int64_t kSize = 4096;
  std::byte bytes[kSize];
};

bool IsSingle(const Operand& operand) {
  return !operand.is_tensor() || operand.tensor().numel() == 1;
}

Dims BroadcastStrides(const Tensor& tensor, const Dims& shape) {
  Dims strides(shape.size(), 0);
  const size_t added = shape.size() - tensor.rank();
  for (int64_t dim = 0; dim < tensor.rank(); ++dim) {
    if (tensor.sizes()[dim] == shape[added + dim]) strides[added + dim] = tensor.strides()[dim];
  }
  return strides;
}

// Of any two dimensions, the first operand that tells them apart says which is outside.
Dims ResultOrder(const Dims& shape, std::span<const Dims> operand_strides) {
  const auto compare = [&](int64_t outer, int64_t inner) {
    for (const Dims& strides : operand_strides) {
      if (strides[outer] == 0 || strides[inner] == 0) continue;
      if (strides[outer] != strides[inner]) return strides[outer] <=> strides[inner];
      if (shape[outer] < shape[inner]) return std::strong_ordering::less;
    }
    return std::strong_ordering::equal;
  };
  Dims order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  for (int64_t start = std::ssize(order) - 2; start >= 0; --start) {
    for (size_t at = start, next = start + 1; next < order.size(); ++next) {
      const std::strong_ordering ordering = compare(order[at], order[next]);
      if (ordering > 0) break;
      if (ordering < 0) std::swap(order[std::exchange(at, next)], order[next]);
    }
  }
  return order;
}

// Whether a dimension of size 1 has a stride that no new tensor would, as a slice leaves it.
bool HasStrayStride(const Tensor& dense) {
  const Dims& sizes = dense.sizes();
  const Dims& strides = dense.strides();
  for (size_t unit = 0; unit < sizes.size(); ++unit) {
    if (sizes[unit] != 1) continue;
    bool follows = strides[unit] == 1;
    for (size_t dim = 0; dim < sizes.size() && !follows; ++dim)
      follows = sizes[dim] > 1 && sizes[dim] * strides[dim] == strides[unit];
    if (!follows) return true;
  }
  return false;
}

class Mapping {
 public:
  Mapping(Context& context, DType dtype, const MapLoop& loop, const void* function,
          Operands operands)
      : context_(context),
        loop_(loop),
        function_(function),
        operands_(operands),
        dtype_(dtype),
        result_dtype_(NarrowedDType(loop.input, loop.output, dtype)),
        input_size_(ElementSize(loop.input)),
        output_size_(ElementSize(loop.output)) {}

  Tensor Run() const {
    const Tensor* model = FlatModel();
    Tensor result = model ? RunFlat(*model) : RunStrided();
    return result.rank() < 4 ? result : WithUsualStrides(std::move(result));
  }

 private:
  // The strides of dimensions of size 1 decide whether a convolution takes an image for
  // channels-last. PyTorch resets them if the operands are all contiguous tensors of one shape.
  Tensor WithUsualStrides(Tensor result) const {
    for (const MemoryFormat format : {MemoryFormat::kRowMajor, MemoryFormat::kChannelsLast}) {
      const auto fits = [&](const Operand& operand) {
        return operand.is_tensor() && operand.tensor().sizes() == result.sizes() &&
               operand.tensor().IsContiguous(format);
      };
      if (!std::ranges::all_of(operands_, fits)) continue;
      const Dims strides = DenseStrides(result.sizes(), format);
      return strides == result.strides() ? result
                                         : result.View(result.sizes(), strides, result.offset());
    }
    return result;
  }

  // The most elements that fit a buffer, before and after the function.
  int64_t capacity() const {
    return Buffer::kSize >> std::countr_zero<uint64_t>(std::max(input_size_, output_size_));
  }

  // The operand that the result can be modelled on, if the work is small, every other operand is
  // laid out like it or is one number, and there is nothing to convert.
  const Tensor* FlatModel() const {
    if (result_dtype_ != loop_.output) return nullptr;
    const Tensor* model = nullptr;
    for (const Operand& operand : operands_) {
      if (!operand.is_tensor()) continue;
      const Tensor& tensor = operand.tensor();
      const bool is_first = !model || model->rank() == 0;
      if (is_first) model = &tensor;
      if (tensor.rank() == 0) continue;
      if (tensor.dtype() != loop_.input || dtype_ != loop_.input) return nullptr;
      if (!is_first && (tensor.sizes() != model->sizes() || tensor.strides() != model->strides())) {
        return nullptr;
      }
    }
    if (!model || !model->IsDense() || HasStrayStride(*model)) return nullptr;
    return model->numel() < 2 * StridedLoop::kDefaultGrain ? model : nullptr;
  }

  // Writes the value of a single operand `count` times, as the loop reads it.
  void Repeat(const Operand& operand, std::byte* to, int64_t count) const {
    const Scalar value = operand.is_tensor() ? Item(operand.tensor()) : operand.number();
    if (loop_.input == DType::kFloat32 && dtype_ == DType::kFloat32) {
      auto number = static_cast<float>(value.ToFloat());
      return CopyGrid({dtype_, reinterpret_cast<std::byte*>(&number), 0, 0},
                      {dtype_, to, 0, sizeof number}, 1, count);
    }
    // Scaling a 16-bit tensor by 1e5 must not overflow, but comparing it to 0.1 must round.
    const DType rounded = loop_.output == DType::kBool ? dtype_ : ArithmeticDType(dtype_);
    alignas(16) std::byte element[16];
    StoreScalar(value, rounded, element);
    Converter(rounded, loop_.input)(element, 0, to, input_size_, count);
  }

  Tensor RunFlat(const Tensor& model) const {
    Tensor result = context_.EmptyForMap(result_dtype_, model.sizes(), model.strides());
    std::byte* const output = result.mutable_bytes();
    const int64_t count = model.numel();
    const int64_t step = std::min(capacity(), count);
    Buffer buffers[kMaxMapOperands];
    const void* inputs[kMaxMapOperands] = {};
    for (int64_t start = 0; start < count; start += step) {
      for (size_t k = 0; const Operand& operand : operands_) {
        if (operand.is_tensor() && operand.tensor().rank() > 0) {
          inputs[k] = operand.tensor().bytes() + start * input_size_;
          if (operand.tensor().bytes() == output && !loop_.works_in_place)
            inputs[k] = std::memcpy(buffers[k].bytes, inputs[k],
                                    std::min(step, count - start) * input_size_);
        } else if (start == 0) {
          Repeat(operand, buffers[k].bytes, step);
          inputs[k] = buffers[k].bytes;
        }
        ++k;
      }
      loop_.run(function_, inputs, output + start * output_size_, std::min(step, count - start));
    }
    return result;
  }

  Tensor EmptyResult() const {
    Dims shape;
    for (const Operand& operand : operands_) {
      if (operand.is_tensor()) shape = BroadcastShapes(shape, operand.tensor().sizes());
    }
    Dims strides[kMaxMapOperands];
    size_t count = 0;
    bool row_major = true;
    for (const Operand& operand : operands_) {
      if (!operand.is_tensor()) continue;
      strides[count++] = BroadcastStrides(operand.tensor(), shape);
      row_major = row_major && operand.tensor().IsContiguous() && operand.tensor().sizes() == shape;
    }
    return context_.EmptyForMap(
        result_dtype_, shape,
        row_major ? DenseStrides(shape)
                  : DenseStridesInOrder(shape, ResultOrder(shape, {strides, count})));
  }

  // A tensor whose elements need at most a widening to be the loop's input.
  Tensor Source(const Operand& operand) const {
    if (IsSingle(operand)) {
      Tensor single = context_.Empty(loop_.input, {});
      Repeat(operand, single.mutable_bytes(), 1);
      return single;
    }
    const Tensor& tensor = operand.tensor();
    const bool rounds = dtype_ != loop_.input && PromoteTypes(tensor.dtype(), dtype_) != dtype_;
    return rounds ? ToDType(context_, tensor, dtype_) : tensor;
  }

  Tensor RunStrided() const {
    Tensor result = EmptyResult();
    StridedLoop loop(result.sizes());
    loop.Write(result);
    Tensor sources[kMaxMapOperands];
    for (size_t k = 0; const Operand& operand : operands_)
      loop.Read(sources[k++] = Source(operand));
    loop.ForEachPlane(context_, [&](const Plane& plane) { RunPlane(plane, sources); });
    return result;
  }

  // Goes in tiles of several short rows or of a part of a long one. The result is dense, so a tile
  // is one run of it. An operand that does not move from tile to tile is gathered only once.
  void RunPlane(const Plane& plane, const Tensor* sources) const {
    const int64_t width = std::min(plane.count, capacity());
    // A row of some length is read where it lies, which is quicker than gathering a few.
    const int64_t height = 3 * width > capacity() ? 1 : capacity() / width;
    Buffer buffers[kMaxMapOperands];
    Buffer wide_output;
    std::pair<const std::byte*, int64_t> gathered[kMaxMapOperands] = {};  // Corner and width.
    const void* inputs[kMaxMapOperands] = {};
    Pacer pacer(context_);
    for (int64_t row = 0; row < plane.rows; row += height) {
      const int64_t rows = std::min(height, plane.rows - row);
      for (int64_t column = 0; column < plane.count; column += width) {
        const int64_t columns = std::min(width, plane.count - column);
        pacer.Count(rows * columns);
        const auto corner = [&](size_t operand) {
          return plane.data[operand] + row * plane.row_strides[operand] +
                 column * plane.strides[operand];
        };
        for (size_t k = 0; k < operands_.size(); ++k) {
          const Grid from = {sources[k].dtype(), corner(k + 1), plane.row_strides[k + 1],
                             plane.strides[k + 1]};
          const Grid to = {loop_.input, buffers[k].bytes, columns * input_size_, input_size_};
          const bool ready = from.dtype == to.dtype && from.stride == to.stride &&
                             (rows == 1 || from.row_stride == to.row_stride) &&
                             (from.data != corner(0) || loop_.works_in_place);
          inputs[k] = ready ? from.data : to.data;
          if (ready || (gathered[k].first == from.data && gathered[k].second >= columns)) continue;
          CopyGrid(from, to, rows, columns);
          gathered[k] = {from.data, columns};
        }
        const bool narrows = result_dtype_ != loop_.output;
        loop_.run(function_, inputs, narrows ? wide_output.bytes : corner(0), rows * columns);
        if (narrows) {
          Converter(loop_.output, result_dtype_)(wide_output.bytes, output_size_, corner(0),
                                                 ElementSize(result_dtype_), rows * columns);
        }
      }
    }
  }

  Context& context_;
  const MapLoop& loop_;
  const void* function_;
  Operands operands_;
  DType dtype_;
  DType result_dtype_;
  int64_t input_size_;
  int64_t output_size_;
};

}  // namespace

DType NarrowedDType(DType input, DType output, DType dtype) {
  if (output == DType::kBool) return output;
  if (output == input) return dtype;
  if (IsComplex(input) && IsFloating(output)) return RealDType(dtype);
  return IsFloating(input) && IsComplex(output) ? ComplexDType(dtype) : output;
}

Dims MapStrides(const Dims& shape, std::span<const Tensor> tensors) {
  std::vector<Dims> strides;
  for (const Tensor& tensor : tensors) strides.push_back(BroadcastStrides(tensor, shape));
  return DenseStridesInOrder(shape, ResultOrder(shape, strides));
}

Tensor RunMap(Context& context, DType dtype, std::span<const MapLoop> loops, const void* function,
              Operands operands) {
  for (const MapLoop& loop : loops) {
    if (CanComputeIn(loop.input, dtype))
      return Mapping(context, dtype, loop, function, operands).Run();
  }
  Fail(ErrorCode::kUnsupported, "not implemented for ", dtype, " tensors");
}

}  // namespace mrt::ops
