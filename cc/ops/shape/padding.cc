#include <algorithm>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/gather.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// The padding of one dimension. A negative amount crops.
struct Margins {
  int64_t dim;
  int64_t size;
  int64_t before;
  int64_t after;

  int64_t first_kept() const { return std::max<int64_t>(-before, 0); }
  int64_t kept() const { return size - first_kept() + std::min<int64_t>(after, 0); }

  // The position in the input that position `index` of the result repeats.
  int64_t Source(PadMode mode, int64_t index) const {
    const int64_t at = index - before;
    if (mode == PadMode::kReplicate) return std::clamp<int64_t>(at, 0, size - 1);
    if (mode == PadMode::kCircular) return first_kept() + FloorMod(at - first_kept(), kept());
    return at < size ? std::abs(at) : 2 * (size - 1) - at;
  }

  bool Allow(PadMode mode) const {
    const int64_t widest = std::max(before, after);
    if (mode == PadMode::kConstant) return kept() >= 0;
    if (mode == PadMode::kCircular) return widest <= size && kept() >= 0;
    return size > 0 && size + before + after > 0 && (mode == PadMode::kReplicate || widest < size);
  }
};

using AllMargins = SmallVector<Margins, 4>;

// Works inward one dimension at a time, so that no element is written twice.
void PadWithConstant(Context& context, Tensor from, Tensor to, const AllMargins& all_margins,
                     const Scalar& value) {
  for (const Margins& margins : all_margins) {
    const int64_t start = std::max<int64_t>(margins.before, 0);
    const int64_t end = start + margins.kept();
    if (margins.before > 0) FillValue(context, Slice(to, margins.dim, 0, start), value);
    if (margins.after > 0) FillValue(context, Slice(to, margins.dim, end, {}), value);
    to = Slice(to, margins.dim, start, end);
    from = Narrow(from, margins.dim, margins.first_kept(), margins.kept());
  }
  Copy(context, from, to);
}

// A signal is too long for a table of all its positions.
void PadSignal(Context& context, const Tensor& from, const Tensor& to, const Margins& margins,
               PadMode mode) {
  Copy(context, from, Narrow(to, -1, margins.before, margins.size));
  const auto fill = [&](int64_t first, int64_t count) {
    Remap(context, from, Narrow(to, -1, first, count), {margins.dim},
          [&](size_t, int64_t index) { return margins.Source(mode, first + index); });
  };
  fill(0, margins.before);
  fill(margins.before + margins.size, margins.after);
}

template <PadMode kMode, size_t kDimensions>
Tensor PadSpatially(Context& context, const Tensor& self, const Dims& pads) {
  MRT_CHECK(pads.size() == 2 * kDimensions, "expected ", 2 * kDimensions, " pads, not ", pads);
  return Pad(context, self, pads, kMode);
}

Tensor PadOptionally(Context& context, const Tensor& self, const Dims& pads, PadMode mode,
                     std::optional<double> value) {
  MRT_CHECK(mode == PadMode::kConstant || value.value_or(0) == 0,
            "only constant padding takes a value");
  return Pad(context, self, pads, mode, value.value_or(0));
}

}  // namespace

PadMode PadModeNamed(std::string_view name) {
  if (name == "reflect") return PadMode::kReflect;
  if (name == "replicate") return PadMode::kReplicate;
  if (name == "circular") return PadMode::kCircular;
  MRT_CHECK(name == "constant", "there is no padding mode \"", name, "\"");
  return PadMode::kConstant;
}

Tensor Pad(Context& context, const Tensor& self, const Dims& pads, PadMode mode,
           const Scalar& value) {
  const int64_t unpadded = self.rank() - std::ssize(pads) / 2;
  MRT_CHECK(pads.size() % 2 == 0 && unpadded >= 0, "pads ", pads,
            " are not pairs for the last dimensions of ", self);
  MRT_CHECK(mode == PadMode::kConstant || (!pads.empty() && (unpadded == 1 || unpadded == 2)),
            "in this mode, pads ", pads, " must leave out just the batch and channels of ", self);
  Dims shape = self.sizes();
  Dims dims;
  AllMargins all_margins;
  for (int64_t dim = unpadded; dim < self.rank(); ++dim) {
    const int64_t* pair = pads.begin() + 2 * (self.rank() - 1 - dim);
    const Margins margins = {dim, shape[dim], pair[0], pair[1]};
    shape[dim] = CheckedAdd(CheckedAdd(shape[dim], margins.before), margins.after);
    MRT_CHECK(std::min(margins.before, margins.after) >= -margins.size && margins.Allow(mode),
              "pads ", pads, " are too large for dimension ", dim, " of ", self);
    dims.push_back(dim);
    all_margins.push_back(margins);
  }
  const bool is_row_major =
      mode == PadMode::kCircular || (mode == PadMode::kReflect && IsQuantized(self.dtype()));
  Tensor result = NewEmpty(context, self, shape,
                           is_row_major ? MemoryFormat::kRowMajor : self.SuggestedFormat());
  if (mode == PadMode::kConstant) {
    PadWithConstant(context, self, result, all_margins, value);
  } else if (dims.size() == 1 && std::ranges::min(pads) >= 0) {
    PadSignal(context, self, result, all_margins[0], mode);
  } else {
    Remap(context, self, result, dims,
          [&](size_t k, int64_t index) { return all_margins[k].Source(mode, index); });
  }
  return result;
}

MRT_OPERATOR("aten::reflection_pad1d", PadSpatially<PadMode::kReflect, 1>);
MRT_OPERATOR("aten::reflection_pad2d", PadSpatially<PadMode::kReflect, 2>);
MRT_OPERATOR("aten::reflection_pad3d", PadSpatially<PadMode::kReflect, 3>);
MRT_OPERATOR("aten::replication_pad1d", PadSpatially<PadMode::kReplicate, 1>);
MRT_OPERATOR("aten::replication_pad2d", PadSpatially<PadMode::kReplicate, 2>);
MRT_OPERATOR("aten::replication_pad3d", PadSpatially<PadMode::kReplicate, 3>);

MRT_OPERATOR("aten::_pad_circular", [](Context& context, const Tensor& self, const Dims& pads) {
  return Pad(context, self, pads, PadMode::kCircular);
});

MRT_OPERATOR("aten::constant_pad_nd",
             [](Context& context, const Tensor& self, const Dims& pads, const Scalar& value) {
               return Pad(context, self, pads, PadMode::kConstant, value);
             });

MRT_OPERATOR("aten::pad", [](Context& context, const Tensor& self, const Dims& pads,
                             std::string_view mode, std::optional<double> value) {
  return PadOptionally(context, self, pads, PadModeNamed(mode), value);
});

MRT_OPERATOR("aten::_pad_enum", [](Context& context, const Tensor& self, const Dims& pads,
                                   int64_t mode, std::optional<double> value) {
  MRT_CHECK(mode >= 0 && mode <= static_cast<int>(PadMode::kConstant), "there is no padding mode ",
            mode);
  return PadOptionally(context, self, pads, static_cast<PadMode>(mode), value);
});

MRT_FACTS("aten::{pad,constant_pad_nd,{reflection,replication}_pad{1,2,3}d}", KeepsRank);

}  // namespace mrt::ops
