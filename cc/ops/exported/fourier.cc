// What torch.fft's functions decompose to. A real transform is along the last of the dimensions.
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/spectral/transforms.h"

namespace mrt::ops {
namespace {

Tensor TransformAlong(Context& context, const Tensor& self, int64_t dim, int64_t length,
                      int64_t normalization, Direction direction, Symmetry symmetry) {
  MRT_CHECK(normalization >= 0 && normalization <= 2, "there is no normalisation ", normalization);
  const double scale = std::pow(static_cast<double>(length), -0.5 * normalization);
  return FourierTransform(context, self, dim, length, direction, symmetry, scale);
}

Tensor ComplexToComplex(Context& context, const Tensor& self, const Dims& dims,
                        int64_t normalization, bool forward) {
  Tensor result = self;
  for (const int64_t dim : WrapDistinctDims(dims, self.rank())) {
    result = TransformAlong(context, result, dim, self.size(dim), normalization,
                            forward ? Direction::kForward : Direction::kInverse, Symmetry::kNone);
  }
  return dims.empty() ? Clone(context, self) : result;
}

Dims AllButLast(const Dims& dims) {
  MRT_CHECK(!dims.empty(), "a real transform needs at least one dimension");
  return {dims.begin(), dims.end() - 1};
}

Tensor RealToComplex(Context& context, const Tensor& self, const Dims& dims, int64_t normalization,
                     bool one_sided) {
  const Dims others = AllButLast(dims);
  const Tensor last =
      TransformAlong(context, self, dims.back(), self.size(dims.back()), normalization,
                     Direction::kForward, one_sided ? Symmetry::kRealToHalf : Symmetry::kNone);
  return others.empty() ? last : ComplexToComplex(context, last, others, normalization, true);
}

Tensor ComplexToReal(Context& context, const Tensor& self, const Dims& dims, int64_t normalization,
                     int64_t length) {
  const Dims others = AllButLast(dims);
  return TransformAlong(
      context,
      others.empty() ? self : ComplexToComplex(context, self, others, normalization, false),
      dims.back(), length, normalization, Direction::kInverse, Symmetry::kHalfToReal);
}

}  // namespace

MRT_OPERATOR("aten::_fft_c2c", ComplexToComplex);
MRT_OPERATOR("aten::_fft_r2c", RealToComplex);
MRT_OPERATOR("aten::_fft_c2r", ComplexToReal);

}  // namespace mrt::ops
