#include "cc/ops/spectral/transforms.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "cc/ops/copy/copy.h"
#include "cc/ops/engine/operand.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/spectral/row_transforms.h"

namespace mrt::ops {
namespace {

using enum Direction;
using enum Symmetry;

// PyTorch's transforms keep the dimensions in the order in which they lie in memory, but move those
// that they work on inward.
class DimOrder {
 public:
  // PyTorch pads first, if it must, which loses every order but channels-last.
  DimOrder(const Tensor& input, bool pads)
      : order_(MemoryOrder(input.sizes(), pads
                                              ? DenseStrides(input.sizes(), input.SuggestedFormat())
                                              : input.strides())) {}

  void MoveInward(std::span<const int64_t> dims) {
    Dims outer, inner;
    for (const int64_t dim : order_)
      (std::ranges::count(dims, dim) > 0 ? inner : outer).push_back(dim);
    outer.append(inner.begin(), inner.end());
    order_ = outer;
  }

  // Between a tensor and its view with the dimensions in this order.
  Tensor Apply(const Tensor& tensor) const { return Permute(tensor, order_); }
  Tensor Undo(const Tensor& tensor) const {
    Dims inverse(order_.size());
    for (size_t place = 0; place < order_.size(); ++place) inverse[order_[place]] = place;
    return Permute(tensor, inverse);
  }

 private:
  Dims order_;
};

bool NeedsPadding(const Tensor& input, int64_t dim, int64_t length, Symmetry symmetry) {
  return (symmetry == kHalfToReal ? length / 2 + 1 : length) > input.size(dim);
}

using Normalisation = std::optional<std::string_view>;

double ScaleFor(Normalisation norm, Direction direction, int64_t length) {
  const std::string_view name = norm.value_or("backward");
  if (name == "ortho") return 1 / std::sqrt(static_cast<double>(length));
  MRT_CHECK(name == "backward" || name == "forward", "there is no normalisation named '", name,
            "'");
  return (name == "forward") == (direction == kForward) ? 1 / static_cast<double>(length) : 1;
}

template <Direction kDirection, Symmetry kSymmetry>
Tensor AlongOne(Context& context, const Tensor& self, std::optional<int64_t> given, int64_t dim,
                Normalisation norm) {
  const int64_t length =
      given.value_or(kSymmetry == kHalfToReal ? CheckedMul(self.size(dim) - 1, 2) : self.size(dim));
  return FourierTransform(context, self, dim, length, kDirection, kSymmetry,
                          ScaleFor(norm, kDirection, length));
}

Dims LastDims(const Tensor& self, size_t count) {
  Dims dims(count);
  std::iota(dims.begin(), dims.end(), self.rank() - std::ssize(dims));
  MRT_CHECK(dims.empty() || dims[0] >= 0, self, " has fewer than ", count, " dimensions");
  return dims;
}

// The symmetry applies to the last of the dimensions. A length of -1 is that of the input.
template <Direction kDirection, Symmetry kSymmetry>
Tensor AlongMany(Context& context, const Tensor& self, const std::optional<Dims>& lengths,
                 const std::optional<Dims>& given_dims, Normalisation norm) {
  const Dims dims = given_dims ? WrapDistinctDims(*given_dims, self.rank())
                               : LastDims(self, lengths ? lengths->size() : self.rank());
  MRT_CHECK(!lengths || lengths->size() == dims.size(), "the lengths ", *lengths,
            " do not go with the dimensions ", dims);
  MRT_CHECK(kSymmetry == kNone || !dims.empty(), "a real transform needs at least one dimension");
  if (dims.empty())
    return Clone(context, ToDType(context, self, ComplexDType(FloatingDType(self.dtype()))));
  const auto length = [&](size_t i) {
    return lengths && (*lengths)[i] != -1 ? std::optional((*lengths)[i]) : std::nullopt;
  };
  const auto along_last = [&](const Tensor& input) {
    return AlongOne<kDirection, kSymmetry>(context, input, length(dims.size() - 1), dims.back(),
                                           norm);
  };
  Tensor result = kSymmetry == kHalfToReal ? self : along_last(self);
  for (size_t i = dims.size() - 1; i-- > 0;)
    result = AlongOne<kDirection, kNone>(context, result, length(i), dims[i], norm);
  if (kSymmetry == kHalfToReal) result = along_last(result);

  bool pads = false;
  for (const int64_t dim : dims) {
    const Symmetry symmetry = dim == dims.back() ? kSymmetry : kNone;
    const bool is_halved = symmetry == kRealToHalf && length(dims.size() - 1);
    pads |=
        NeedsPadding(self, dim, is_halved ? *length(dims.size() - 1) : result.size(dim), symmetry);
  }
  DimOrder order(self, pads);
  order.MoveInward(dims);
  // ihfftn ends with its complex transforms; the others with a symmetry have the real one
  // innermost.
  const std::span<const int64_t> all(dims.begin(), dims.end());
  if (kSymmetry != kNone)
    order.MoveInward(kSymmetry == kRealToHalf && kDirection == kInverse ? all.first(all.size() - 1)
                                                                        : all.last(1));
  return order.Undo(Contiguous(context, order.Apply(result)));
}

template <Direction kDirection>
Tensor Shift(Context& context, const Tensor& self, const std::optional<Dims>& given_dims) {
  const Dims dims = given_dims.value_or(LastDims(self, self.rank()));
  if (dims.empty()) return Clone(context, self);
  Dims shifts;
  for (const int64_t dim : dims)
    shifts.push_back((kDirection == kForward ? 1 : -1) * (self.size(dim) / 2));
  return Roll(context, self, shifts, dims);
}

template <Symmetry kSymmetry>
Tensor Frequencies(Context& context, int64_t length, double spacing, TensorOptions options) {
  const DType dtype = options.dtype.value_or(DType::kFloat32);
  MRT_CHECK(length >= 0 && Category(dtype) > 1, "cannot list ", length, " frequencies as ", dtype);
  const Tensor result =
      context.Empty(DType::kFloat64, {kSymmetry == kNone ? length : length / 2 + 1});
  for (int64_t k = 0; k < result.numel(); ++k) {
    const int64_t cycles = kSymmetry == kNone && 2 * k >= length ? k - length : k;
    result.mutable_data<double>()[k] = static_cast<double>(cycles) / (spacing * length);
  }
  return ToDType(context, result, dtype);
}

}  // namespace

Tensor FourierTransform(Context& context, const Tensor& self, int64_t dim, int64_t length,
                        Direction direction, Symmetry symmetry, double scale) {
  const DType real = RealDType(FloatingDType(self.dtype()));
  MRT_REQUIRE(real == DType::kFloat32 || real == DType::kFloat64, kUnsupported,
              "not implemented for ", self.dtype(), " tensors");
  MRT_CHECK(symmetry != kRealToHalf || !IsComplex(self.dtype()), "expected a real tensor, but got ",
            self);
  MRT_CHECK(length >= 1 && self.rank() > 0, "cannot transform ", self, " at a length of ", length);
  dim = WrapDim(dim, self.rank());
  DimOrder order(self, NeedsPadding(self, dim, length, symmetry));
  order.MoveInward({&dim, 1});
  return order.Undo(
      TransformRows(context, order.Apply(self), real, length, direction, symmetry, scale));
}

MRT_OPERATOR("aten::fft_fft", AlongOne<kForward, kNone>);
MRT_OPERATOR("aten::fft_ifft", AlongOne<kInverse, kNone>);
MRT_OPERATOR("aten::fft_rfft", AlongOne<kForward, kRealToHalf>);
MRT_OPERATOR("aten::fft_irfft", AlongOne<kInverse, kHalfToReal>);
MRT_OPERATOR("aten::fft_hfft", AlongOne<kForward, kHalfToReal>);
MRT_OPERATOR("aten::fft_ihfft", AlongOne<kInverse, kRealToHalf>);

MRT_OPERATOR("aten::fft_fft{2,n}", AlongMany<kForward, kNone>);
MRT_OPERATOR("aten::fft_ifft{2,n}", AlongMany<kInverse, kNone>);
MRT_OPERATOR("aten::fft_rfft{2,n}", AlongMany<kForward, kRealToHalf>);
MRT_OPERATOR("aten::fft_irfft{2,n}", AlongMany<kInverse, kHalfToReal>);
MRT_OPERATOR("aten::fft_hfft{2,n}", AlongMany<kForward, kHalfToReal>);
MRT_OPERATOR("aten::fft_ihfft{2,n}", AlongMany<kInverse, kRealToHalf>);

MRT_OPERATOR("aten::fft_fftshift", Shift<kForward>);
MRT_OPERATOR("aten::fft_ifftshift", Shift<kInverse>);
MRT_OPERATOR("aten::fft_fftfreq", Frequencies<kNone>);
MRT_OPERATOR("aten::fft_rfftfreq", Frequencies<kRealToHalf>);

}  // namespace mrt::ops
