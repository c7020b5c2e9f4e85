// Pooling, resizing and padding.
#include <cmath>

#include "cc/base/function_ref.h"
#include "cc/formats/megengine/writer/exporter.h"

namespace mrt::megengine {
namespace {

using wire::PoolMode;

// The input and the result as pictures. One with a single spatial axis has a height of 1.
class Pictures {
 public:
  explicit Pictures(Exporter& exporter)
      : e_(exporter), is_1d_(exporter.name().find("1d") != std::string_view::npos) {
    e_.Require(e_.input().rank() == (is_1d_ ? 3 : 4) && IsFloating(e_.dtype()),
               "of integers, or without a batch");
    x = e_.Operand(e_[0]);
    if (is_1d_) x = e_.Shuffle(x, {0, 1, -1, 2}, 3);
    from = {is_1d_ ? 1 : e_.input().size(2), e_.input().size(-1)};
    to = {is_1d_ ? 1 : e_.result().size(2), e_.result().size(-1)};
  }

  Dims Setting(std::string_view parameter, const Dims& absent, int64_t for_height) const {
    if (e_[parameter].is_none() || e_[parameter].AsInts().empty()) return absent;
    const Dims given = e_[parameter].AsInts();
    return {is_1d_ ? for_height : given[0], given.back()};
  }

  VariableId Finish(VariableId y) const { return is_1d_ ? e_.Shuffle(y, {0, 1, 3}, 4) : y; }

  VariableId x;
  Dims from, to;

 private:
  Exporter& e_;
  bool is_1d_;
};

VariableId AddPadding(Exporter& e, VariableId x, const Dims& before, const Dims& after,
                      wire::PadMode mode, double value) {
  wire::PaddingT p;
  uint32_t* const befores[] = {&p.before0, &p.before1, &p.before2, &p.before3,
                               &p.before4, &p.before5, &p.before6};
  uint32_t* const afters[] = {&p.after0, &p.after1, &p.after2, &p.after3,
                              &p.after4, &p.after5, &p.after6};
  for (size_t axis = 0; axis < before.size(); ++axis) {
    *befores[axis] = std::max<int64_t>(before[axis], 0);
    *afters[axis] = std::max<int64_t>(after[axis], 0);
  }
  p.mode = mode;
  p.value = value;
  return e.Add(Kind::kPadding, p, {x});
}

VariableId AddPooling(Exporter& e, VariableId x, PoolMode mode, const Dims& window,
                      const Dims& stride, const Dims& padding) {
  wire::PoolingT p;
  p.mode = mode;
  std::tie(p.window_h, p.window_w) = std::pair(window[0], window[1]);
  std::tie(p.stride_h, p.stride_w) = std::pair(stride[0], stride[1]);
  std::tie(p.pad_h, p.pad_w) = std::pair(padding[0], padding[1]);
  return e.Add(Kind::kPooling, p, {x});
}

VariableId Pool(Exporter& e) {
  const Pictures pictures(e);
  const Dims window = pictures.Setting("kernel_size", {}, 1),
             padding = pictures.Setting("padding", {0, 0}, 0);
  const Dims stride = pictures.Setting("stride", window, 1);
  e.Require(
      pictures.Setting("dilation", {1, 1}, 1) == Dims{1, 1} && e["divisor_override"].is_none(),
      "with a dilation or a divisor");
  const bool counts_padding = e.Float("count_include_pad") != 0;
  const PoolMode mode = e.name().starts_with("max") ? PoolMode::Max
                        : counts_padding            ? PoolMode::Average
                                                    : PoolMode::AverageWithoutPadding;
  // In ceil mode, the last window may reach past the padding.
  Dims beyond = {0, 0, 0, 0};
  for (const int i : {0, 1}) {
    const int64_t reach = (pictures.to[i] - 1) * stride[i] + window[i];
    beyond[2 + i] = std::max<int64_t>(reach - pictures.from[i] - 2 * padding[i], 0);
  }
  if (beyond == Dims{0, 0, 0, 0})
    return pictures.Finish(AddPooling(e, pictures.x, mode, window, stride, padding));
  e.Require(mode == PoolMode::Max, "in ceil mode");
  const VariableId x =
      AddPadding(e, pictures.x, {0, 0, 0, 0}, beyond, wire::PadMode::Constant, -INFINITY);
  return pictures.Finish(AddPooling(e, x, mode, window, stride, padding));
}

// MegEngine's windows are PyTorch's only where the sizes divide.
VariableIds AdaptivePool(Exporter& e) {
  const Pictures pictures(e);
  const PoolMode mode = e.name().starts_with("adaptive_max") ? PoolMode::Max : PoolMode::Average;
  const auto& [from, to] = std::tie(pictures.from, pictures.to);
  e.Require(from[0] % to[0] == 0 && from[1] % to[1] == 0, "with uneven windows");
  return {pictures.Finish(
      e.Add(Kind::kAdaptivePooling, wire::AdaptivePoolingT{{}, mode}, {pictures.x, e.Ints(to)}))};
}

VariableId Upsample(Exporter& e) {
  using enum wire::Interpolation;
  const Pictures pictures(e);
  const wire::Interpolation kind = e.name().find("nearest") != std::string_view::npos ? Nearest
                                   : e.name().find("cubic") != std::string_view::npos ? Cubic
                                                                                      : Linear;
  e.Require(e.Float("align_corners") == 0, "with aligned corners");
  for (const int axis : {0, 1}) {
    const Value& factors = e["scale_factors"];
    double factor = e.Float(axis == 0 ? "scales_h" : "scales_w", e.Float("scales"));
    if (!factors.is_none())
      factor = Scalar::From(axis == 0 ? factors.ItemAt(0) : factors.AsSequence().back()).ToFloat();
    // Input positions per output position, in PyTorch's own precision.
    const float step = static_cast<float>(pictures.from[axis]) / pictures.to[axis];
    int exponent;
    e.Require((factor <= 0 || step == 1 || static_cast<float>(1 / factor) == step) &&
                  (kind != Nearest || std::frexp(step, &exponent) == 0.5),
              "with an uneven factor");
  }
  return pictures.Finish(e.Add(Kind::kResize, wire::ResizeT{{}, kind, wire::Layout::NCHW},
                               {pictures.x, e.Ints(pictures.to)}));
}

// Negative amounts crop.
VariableId Pad(Exporter& e) {
  const std::string mode(e["mode"].is_none() ? e.name() : e["mode"].AsString());
  e.Require(mode != "circular", "in circular mode");
  const Dims pads = e[1].AsInts();
  const int64_t rank = e.input().rank();
  Dims before(rank, 0), after(rank, 0);
  for (size_t i = 0; i < pads.size(); ++i)
    (i % 2 == 0 ? before : after)[rank - 1 - i / 2] = pads[i];
  VariableId x = AddPadding(e, e.Operand(e[0]), before, after,
                            mode.starts_with("refl")   ? wire::PadMode::Reflect
                            : mode.starts_with("repl") ? wire::PadMode::Replicate
                                                       : wire::PadMode::Constant,
                            e.Float("value"));
  for (int64_t axis = 0; axis < rank; ++axis) {
    const int64_t start = std::max<int64_t>(-before[axis], 0);
    if (start > 0 || after[axis] < 0) x = e.Slice(x, axis, start, start + e.result().size(axis));
  }
  return x;
}

constexpr Rule kPictureRules[] = {
    {"max_pool1d max_pool2d avg_pool1d avg_pool2d ", One<Pool>},
    {"adaptive_avg_pool1d adaptive_avg_pool2d adaptive_max_pool1d "
     "adaptive_max_pool2d ",
     AdaptivePool},
    {"upsample_nearest1d upsample_nearest2d upsample_linear1d upsample_bilinear2d "
     "upsample_bicubic2d ",
     One<Upsample>},
    {"pad constant_pad_nd reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d ",
     One<Pad>},
};

}  // namespace

std::span<const Rule> PictureRules() { return kPictureRules; }

}  // namespace mrt::megengine
