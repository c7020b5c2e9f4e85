// Brings a few rows at a time side by side, transforms them, and puts them back.
#include "cc/ops/spectral/row_transforms.h"

#include <optional>

#include "cc/ops/copy/convert.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/spectral/fft.h"

namespace mrt::ops {
namespace {

// to[column * to_stride + row] = from[row * from_stride + column]
template <typename T>
void TransposeParts(const T* from, int64_t from_stride, int64_t rows, int64_t columns, T* to,
                    int64_t to_stride) {
  const auto grid = [](const T* data, int64_t row_stride, int64_t stride) {
    constexpr int64_t kSize = sizeof(T);
    return Grid{kDTypeOf<T>, reinterpret_cast<std::byte*>(const_cast<T*>(data)), row_stride * kSize,
                stride * kSize};
  };
  CopyGrid(grid(from, 1, from_stride), grid(to, to_stride, 1), columns, rows);
}

// Each row has `length` pairs of a real and an imaginary part.
template <typename T>
void LoadPairs(const T* rows, int64_t length, FftBatch<T>& sequences) {
  const auto& [data, spare, count] = sequences;
  TransposeParts(rows, 2, count * length, 2, spare.real, spare.imaginary - spare.real);
  if (count == 1) return std::swap(sequences.data, sequences.spare);
  TransposeParts(spare.real, length, count, length, data.real, count);
  TransposeParts(spare.imaginary, length, count, length, data.imaginary, count);
}

template <typename T>
void StorePairs(const FftBatch<T>& sequences, int64_t length, T* rows) {
  const auto& [data, spare, count] = sequences;
  const kernels::SplitComplex<T> by_row = count == 1 ? data : spare;
  if (count > 1) {
    TransposeParts(data.real, count, length, count, spare.real, length);
    TransposeParts(data.imaginary, count, length, count, spare.imaginary, length);
  }
  TransposeParts(by_row.real, by_row.imaginary - by_row.real, 2, count * length, rows, 2);
}

// An inverse is a forward transform between conjugations.
template <typename T>
class RowTransform {
 public:
  RowTransform(Context& context, int64_t length, Direction direction, Symmetry symmetry, T scale)
      : context_(context),
        sign_(direction == Direction::kInverse ? -1 : 1),
        symmetry_(symmetry),
        scale_(scale) {
    if (symmetry == Symmetry::kNone) {
      complex_.emplace(context, length);
    } else {
      real_.emplace(context, length);
    }
  }

  void Run(const Tensor& input, const Tensor& output) const {
    const auto parts_in_row = [](const Tensor& tensor) -> int64_t {
      return tensor.size(-1) * tensor.element_size() / sizeof(T);
    };
    const int64_t from_parts = parts_in_row(input), to_parts = parts_in_row(output);
    const T* const from = reinterpret_cast<const T*>(input.bytes());
    T* const to = reinterpret_cast<T*>(output.mutable_bytes());
    // The odd element keeps the four arrays out of each other's cache sets.
    const int64_t room = (real_ ? real_->room() : complex_->room()) | 1;
    const int64_t rows = output.numel() / output.size(-1);
    const int64_t batch = std::min(BatchFor(room), rows);
    const auto run_batches = [&](int64_t begin, int64_t end) {
      const ComplexScratch<T> data(context_, room * batch), spare(context_, room * batch);
      Pacer pacer(context_);
      for (int64_t row = begin * batch; row < end * batch; row += batch) {
        pacer.Count(room * batch);
        FftBatch<T> sequences = {data.get(), spare.get(), std::min(batch, rows - row)};
        LoadPairs(from + row * from_parts, from_parts / 2, sequences);
        Transform(pacer, sequences, from_parts / 2);
        Store(sequences, to_parts, to + row * to_parts);
      }
    };
    context_.threads().ParallelRanges(DivideRoundingUp(rows, batch), 1 + 8192 / (room * batch),
                                      run_batches);
  }

 private:
  // Whole vectors of sequences, as many as the first cache holds. A long one fills them by itself.
  static int64_t BatchFor(int64_t room) {
    return room < (1 << 15) ? RoundUp(DivideRoundingUp(1024, room), kernels::FourierLanes()) : 1;
  }

  void Transform(Pacer& pacer, FftBatch<T>& sequences, int64_t length) const {
    if (symmetry_ == Symmetry::kRealToHalf) return real_->ToSpectra(pacer, sequences);
    sequences.Scale(length, 1, sign_);
    real_ ? real_->FromSpectra(pacer, sequences) : complex_->Transform(pacer, sequences);
  }

  void Store(const FftBatch<T>& sequences, int64_t parts, T* rows) const {
    const bool are_samples = symmetry_ == Symmetry::kHalfToReal;
    if (are_samples && !real_->pairs_samples()) {
      sequences.Scale(parts, scale_, 1);
      return TransposeParts(sequences.data.real, sequences.count, parts, sequences.count, rows,
                            parts);
    }
    sequences.Scale(parts / 2, scale_, are_samples ? -scale_ : sign_ * scale_);
    StorePairs(sequences, parts / 2, rows);
  }

  Context& context_;
  T sign_;
  Symmetry symmetry_;
  T scale_;
  std::optional<Fft<T>> complex_;
  std::optional<RealFft<T>> real_;
};

// Row-major rows of that length and dtype, cut or padded with zeros.
Tensor FittedRows(Context& context, const Tensor& self, int64_t length, DType dtype) {
  if (self.size(-1) == length && self.dtype() == dtype) return Contiguous(context, self);
  Dims sizes = self.sizes();
  const int64_t kept = std::min(std::exchange(sizes.back(), length), length);
  Tensor rows = context.Empty(dtype, sizes);
  Copy(context, Narrow(self, -1, 0, kept), Narrow(rows, -1, 0, kept));
  Fill(context, Narrow(rows, -1, kept, length - kept), 0);
  return rows;
}

}  // namespace

Tensor TransformRows(Context& context, const Tensor& self, DType real, int64_t length,
                     Direction direction, Symmetry symmetry, double scale) {
  const bool from_real = symmetry == Symmetry::kRealToHalf;
  const bool to_real = symmetry == Symmetry::kHalfToReal;
  const Tensor input = FittedRows(context, self, to_real ? length / 2 + 1 : length,
                                  from_real && length % 2 == 0 ? real : ComplexDType(real));
  Dims sizes = input.sizes();
  sizes.back() = from_real ? length / 2 + 1 : length;
  Tensor output = context.Empty(to_real ? real : ComplexDType(real), sizes);
  if (output.numel() == 0) return output;
  DispatchDType<float, double>(real, [&]<typename T>() {
    RowTransform<T>(context, length, direction, symmetry, scale).Run(input, output);
  });
  return output;
}

}  // namespace mrt::ops
