// Until PyTorch 1.7, a complex number was a last dimension of 2, and a transform took the last
// `count` dimensions before that.
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/spectral/transforms.h"

namespace mrt::ops {
namespace {

using enum Direction;
using enum Symmetry;

Tensor FromPairs(Context& context, const Tensor& pairs) {
  return ViewAsComplex(Clone(context, pairs, MemoryFormat::kRowMajor));
}
Tensor ToPairs(Context& context, const Tensor& complex) {
  return ViewAsReal(Contiguous(context, complex));
}

// The symmetry, and `last_length`, apply to the last dimension.
Tensor TransformLast(Context& context, Tensor signal, int64_t count, bool normalized,
                     Direction direction, Symmetry symmetry, int64_t last_length) {
  MRT_CHECK(count >= 1 && count <= std::min<int64_t>(3, signal.rank()), "cannot transform ", count,
            " dimensions of ", signal);
  const auto along = [&](int64_t dim, int64_t length, Symmetry kind) {
    const double scale = normalized              ? 1 / std::sqrt(length)
                         : direction == kInverse ? 1.0 / length
                                                 : 1;
    signal = FourierTransform(context, signal, dim, length, direction, kind, scale);
  };
  if (symmetry != kHalfToReal) along(-1, last_length, symmetry);
  for (int64_t dim = -count; dim < -1; ++dim) along(dim, signal.size(dim), kNone);
  if (symmetry == kHalfToReal) along(-1, last_length, symmetry);
  return signal;
}

template <Direction kDirection>
Tensor PairsFft(Context& context, const Tensor& self, int64_t count, bool normalized) {
  return ToPairs(context, TransformLast(context, FromPairs(context, self), count, normalized,
                                        kDirection, kNone, self.size(-2)));
}

Tensor RealToPairs(Context& context, const Tensor& self, int64_t count, bool normalized,
                   bool one_sided) {
  return ToPairs(context, TransformLast(context, self, count, normalized, kForward,
                                        one_sided ? kRealToHalf : kNone, self.size(-1)));
}

Tensor PairsToReal(Context& context, const Tensor& self, int64_t count, bool normalized,
                   bool one_sided, const Dims& lengths) {
  MRT_CHECK(lengths.empty() || std::ssize(lengths) == count, "the signal's sizes ", lengths,
            " are not those of ", count, " dimensions");
  // Unlike today's, it takes a half for that of an odd length.
  const int64_t length = !lengths.empty() ? lengths.back()
                         : one_sided      ? CheckedMul(self.size(-2) - 1, 2) + 1
                                          : self.size(-2);
  return Contiguous(context, TransformLast(context, FromPairs(context, self), count, normalized,
                                           kInverse, kHalfToReal, length));
}

}  // namespace

MRT_OPERATOR("aten::fft(self: Tensor, signal_ndim: int, normalized: bool = False) -> Tensor",
             PairsFft<kForward>);
MRT_OPERATOR("aten::ifft(self: Tensor, signal_ndim: int, normalized: bool = False) -> Tensor",
             PairsFft<kInverse>);
MRT_OPERATOR(
    "aten::rfft(self: Tensor, signal_ndim: int, normalized: bool = False, "
    "onesided: bool = True) -> Tensor",
    RealToPairs);
MRT_OPERATOR(
    "aten::irfft(self: Tensor, signal_ndim: int, normalized: bool = False, onesided: bool = True, "
    "signal_sizes: List[int] = []) -> Tensor",
    PairsToReal);

}  // namespace mrt::ops
