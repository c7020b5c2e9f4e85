// Rotary position embeddings, as language models spell them, in one pass.
#include "cc/kernels/wide_vectors.h"
#include "cc/ops/copy/strided_loop.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

void TurnRun(float* __restrict y, const float* x, const float* cosines, const float* other,
             const float* sines, float sign, int64_t count) {
#pragma clang loop unroll(disable) interleave_count(1)
  for (int64_t i = 0; i < count; ++i) y[i] = x[i] * cosines[i] + sign * other[i] * sines[i];
}

// The operands are in TurnRun's order.
void TurnHalf(const StridedLoop::Plane& plane, float sign) {
  kernels::WithWideVectors([&] {
    for (int64_t row = 0; row < plane.rows; ++row) {
      const auto at = [&](int operand) {
        return reinterpret_cast<float*>(plane.data[operand] + row * plane.row_strides[operand]);
      };
      TurnRun(at(0), at(1), at(2), at(3), at(4), sign, plane.count);
    }
  });
}

Tensor Rotary(Context& context, const Tensor& x, const Tensor& cosines, const Tensor& second,
              const Tensor& first, const Tensor& sines) {
  const auto is_run = [](const Tensor* tensor) {
    return tensor->dtype() == DType::kFloat32 && tensor->rank() > 0 && tensor->stride(-1) == 1;
  };
  const auto is_plain = [&] {
    if (!std::ranges::all_of(std::array{&x, &cosines, &second, &first, &sines}, is_run))
      return false;
    Dims halved = x.sizes();
    halved.back() /= 2;
    return x.size(-1) % 2 == 0 && x.size(-1) > 2 && first.sizes() == halved &&
           second.sizes() == halved && cosines.sizes() == sines.sizes() &&
           sines.size(-1) == x.size(-1) && BroadcastShapes(x.sizes(), sines.sizes()) == x.sizes();
  };
  if (!is_plain()) {
    const Tensor turned = Cat(context, {Neg(context, second), first}, -1);
    return Add(context, Mul(context, x, cosines), Mul(context, turned, sines));
  }
  const Tensor result = context.Empty(DType::kFloat32, x.sizes());
  for (const bool is_first : {true, false}) {
    const auto half = [&, size = first.size(-1)](const Tensor& whole) {
      return Narrow(whole, -1, is_first ? 0 : size, size);
    };
    StridedLoop(first.sizes())
        .Write(half(result))
        .Read(half(x))
        .Read(half(cosines))
        .Read(is_first ? second : first)
        .Read(half(sines))
        .ForEachPlane(context,
                      [&](const StridedLoop::Plane& plane) { TurnHalf(plane, is_first ? -1 : 1); });
  }
  return result;
}

}  // namespace

// `second` and `first` are meant to be the halves of x. The result may have any layout.
MRT_OPERATOR(
    "mrt::rotary(x: Tensor, cosines: Tensor, second: Tensor, first: Tensor, sines: Tensor) -> "
    "Tensor",
    Rotary);
MRT_FACTS("mrt::rotary", [](const Inputs& inputs) -> Facts {
  Dims sizes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].rank < 1) return {.dtype = inputs[0].dtype};
    Dims own = inputs[i].sizes;
    if (i == 2 || i == 3) own.back() = 1;
    sizes = BroadcastSizes(sizes, own);
  }
  if (sizes.back() == 1) sizes.back() = kUnknown;
  return Facts::OfTensor(inputs[0].dtype, sizes);
});
MRT_IDENTITY("mrt::rotary(x, c, b, a, s) := x * c + cat([neg(b), a], -1) * s");
MRT_IDENTITY(
    "x * c + cat([neg(b), a], d) * s => mrt::rotary(x, c, b, a, s) where last(a, d) and "
    "prim::dtype(x) == 6 and prim::dtype(c) == 6 and prim::dtype(s) == 6 and prim::dtype(a) == 6 "
    "and prim::dtype(b) == 6");

}  // namespace mrt::ops
