// PyTorch's own products with weights of 8 and 4 bits. With a constant weight they become layers.
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor Int8Product(Context& context, const Tensor& input, const Tensor& weight,
                   const Tensor& scales) {
  MRT_CHECK(input.rank() == 2 && IsFloating(input.dtype()) && weight.rank() == 2 &&
                weight.dtype() == DType::kInt8 && scales.sizes() == Dims{weight.size(0)},
            "cannot multiply ", input, " by the int8 weight ", weight, " with scales ", scales);
  const auto wide = [&](const Tensor& tensor) { return ToDType(context, tensor, DType::kFloat32); };
  return ToDType(context, Mul(context, Linear(context, wide(input), wide(weight), {}), scales),
                 input.dtype());
}

// PyTorch's order depends on the CPU that packed them, and files do not name it. This is that of
// AVX2: for each 32 outputs and each input, 16 bytes whose high halves are the later outputs.
Tensor UnpackInt4(Context& context, const Tensor& packed) {
  constexpr int64_t kRun = 32;
  MRT_CHECK(packed.dtype() == DType::kUInt8 && packed.rank() == 2 && packed.size(0) % 16 == 0,
            "packed int4 weights are a uint8 matrix with a multiple of 16 rows, not ", packed);
  const Tensor dense = Contiguous(context, packed);
  const int64_t outputs = packed.size(0), depth = CheckedMul(packed.size(1), 2);
  Tensor levels = context.Empty(DType::kUInt8, {outputs, depth});
  uint8_t* to = levels.mutable_data<uint8_t>();
  for (int64_t output = 0; depth > 0 && output < outputs; ++output) {
    const int64_t place = output % kRun, first = output - place;
    const bool is_whole = first + kRun <= outputs;  // A last run of 16 pairs neighbours.
    const uint8_t* from =
        dense.data<uint8_t>() + first * depth / 2 + (is_whole ? place % 16 : place / 2);
    const int64_t shift = 4 * (is_whole ? place / 16 : place % 2);
    for (int64_t k = 0; k < depth; ++k) *to++ = from[k * (is_whole ? 16 : 8)] >> shift & 15;
  }
  return levels;
}

// `maps` is [groups][outputs][scale, offset].
Tensor WidenInt4(Context& context, const Tensor& levels, int64_t group, const Tensor& maps) {
  MRT_CHECK(group > 0 && levels.rank() == 2 && levels.size(1) % group == 0 &&
                IsFloating(maps.dtype()) &&
                (maps.sizes() == Dims{levels.size(1) / group, levels.size(0), 2}),
            maps, " are not the scales and offsets of ", levels, " in groups of ", group);
  const auto part = [&](int64_t which) { return Transpose(Narrow(maps, 2, which, 1), 0, 1); };
  const Tensor grouped =
      Unflatten(ToDType(context, levels, DType::kFloat32), 1, {maps.size(0), group});
  const Tensor weight = Add(context, Mul(context, Add(context, grouped, -8), part(0)), part(1));
  return ToDType(context, Flatten(context, weight, 1), maps.dtype());
}

}  // namespace

MRT_OPERATOR("aten::_weight_int8pack_mm", Int8Product);
MRT_OPERATOR(
    "aten::_weight_int4pack_mm_for_cpu(self: Tensor, mat2: Tensor, qGroupSize: int, "
    "qScaleAndZeros: Tensor) -> Tensor",
    [](Context& context, const Tensor& input, const Tensor& packed, int64_t group,
       const Tensor& maps) {
      return Linear(context, input, WidenInt4(context, UnpackInt4(context, packed), group, maps),
                    {});
    });
MRT_OPERATOR("mrt::unpack_int4(packed: Tensor) -> Tensor", UnpackInt4);
MRT_OPERATOR("mrt::widen_int4(levels: Tensor, group: int, maps: Tensor) -> Tensor", WidenInt4);

MRT_FACTS("mrt::widen_int4", [](const Inputs& inputs) {
  Facts result = inputs[0].OnlySizes();
  result.dtype = inputs[2].dtype;
  return result;
});
MRT_IDENTITY(
    "_weight_int8pack_mm(x, w, s) => linear(x, to.dtype(w, prim::dtype(s)) * unsqueeze(s, 1)) "
    "where constant(w) and constant(s) and prim::dtype(w) == 1 and dim(w) == 2 and dim(s) == 1 and "
    "size(s, 0) == "
    "size(w, 0)");
MRT_IDENTITY(
    "_weight_int4pack_mm_for_cpu(x, w, g, s) => linear(x, mrt::widen_int4(mrt::unpack_int4(w), g, "
    "s)) where constant(w) and constant(g) and constant(s)");

}  // namespace mrt::ops
