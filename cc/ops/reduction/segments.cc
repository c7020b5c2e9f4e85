// Reductions over consecutive stretches of one dimension.
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/reduction/scans.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

struct Fold {
  double (*combine)(double, double);
  double identity;
};

Fold FoldNamed(std::string_view name) {
  if (name == "max" || name == "amax") return {kLarger, -kInfinity};
  if (name == "min" || name == "amin") return {kSmaller, kInfinity};
  if (name == "prod") return {kTimes, 1};
  MRT_CHECK(name == "sum" || name == "mean", "there is no reduction named '", name, "'");
  return {kPlus, 0};
}

// Where the segments begin and end: a row-major int64 tensor.
Tensor Boundaries(Context& context, const std::optional<Tensor>& lengths,
                  const std::optional<Tensor>& offsets) {
  MRT_CHECK(lengths || offsets, "segment_reduce needs lengths or offsets");
  const Tensor& given = offsets ? *offsets : *lengths;
  MRT_CHECK(IsInteger(given.dtype()) && given.rank() > 0, given, " cannot describe segments");
  const Tensor bounds =
      offsets ? given : Pad(context, CumSum(context, given, -1), {1, 0}, PadMode::kConstant);
  return Contiguous(context, ToDType(context, bounds, DType::kInt64));
}

Tensor SegmentReduce(Context& context, const Tensor& self, std::string_view name,
                     const std::optional<Tensor>& lengths, const std::optional<Tensor>& indices,
                     const std::optional<Tensor>& offsets, int64_t axis, bool unsafe,
                     const std::optional<Scalar>& initial) {
  MRT_REQUIRE(!indices, kUnsupported, "segments given by indices are not supported");
  const Fold fold = FoldNamed(name);
  const Tensor bounds = Boundaries(context, lengths, offsets);
  const int64_t length = self.size(axis);
  const int64_t segments = bounds.size(-1) - 1;
  axis = WrapDim(axis, self.rank());
  Dims sizes = self.sizes();
  sizes[axis] = segments;
  MRT_CHECK(IsFloating(self.dtype()) && bounds.rank() == axis + 1 &&
                std::equal(sizes.begin(), &sizes[axis], bounds.sizes().begin()),
            "segments of shape ", bounds.sizes(), " do not go with dimension ", axis, " of ", self);

  const Tensor input = Contiguous(context, ToDType(context, self, DType::kFloat64));
  const Tensor result = context.Empty(DType::kFloat64, sizes);
  const int64_t inner = result.stride(axis);
  for (int64_t i = 0; i < result.numel(); ++i) {
    const int64_t outer = i / inner / segments;
    const int64_t* row = bounds.data<int64_t>() + outer * (segments + 1);
    const int64_t begin = row[i / inner % segments];
    const int64_t end = row[i / inner % segments + 1];
    MRT_CHECK(begin >= 0 && begin <= end && end <= length &&
                  (unsafe || offsets || row[segments] == length),
              "the segments do not divide a dimension of size ", length);
    double total = initial ? initial->ToFloat() : fold.identity;
    for (int64_t k = begin; k < end; ++k) {
      total = fold.combine(total, input.data<double>()[(outer * length + k) * inner + i % inner]);
    }
    if (name == "mean" && (end > begin || !initial)) total /= static_cast<double>(end - begin);
    result.mutable_data<double>()[i] = total;
  }
  return ToDType(context, result, self.dtype());
}

}  // namespace

MRT_OPERATOR("aten::segment_reduce", SegmentReduce);

}  // namespace mrt::ops
