// Operators that move elements and never compute with them.
#include "cc/formats/megengine/lowering.h"

namespace mrt::megengine {
namespace {

using enum Kind;

// The index operands of a step, which can be applied to any tensor of its first input's shape.
class Selection {
 public:
  Selection(Builder& builder, const Step& step, std::span<const Variable> operands)
      : b_(builder), is_mesh_(step.kind >= kIndexMesh) {
    const auto next = [&](bool is_present) -> Argument {
      if (!is_present) return Value();
      MRT_CHECK_FILE(!operands.empty(), "it has too few inputs");
      return std::exchange(operands, operands.subspan(1)).front().symbol;
    };
    const bool takes_vectors = step.kind >= kIndexVectors;
    for (const wire::IndexItem& item : step.get<wire::IndexItemsT>().items) {
      std::vector<Argument> parts = {next(item.has_begin()), next(item.has_end()),
                                     next(item.has_step()), next(item.has_index())};
      if (takes_vectors && item.has_index()) {
        vector_axes_.push_back(item.axis());
        vectors_.push_back(parts.back());
      } else {
        axes_.push_back(item.axis());
        scalars_.insert(scalars_.end(), parts.begin(), parts.end());
      }
    }
    MRT_CHECK_FILE(operands.empty(), "it has too many inputs");
  }

  Symbol Of(Symbol x) const {
    if (!axes_.empty()) x = b_.Call("megengine::subtensor", {x, axes_, b_.List(scalars_)});
    const auto pick = [&](const Dims& axes, const std::vector<Argument>& vectors) {
      x = b_.Call("aten::index.Tensor",
                  {x, b_.Call("megengine::indices_by_axis", {x, axes, b_.List(vectors)})});
    };
    for (size_t i = 0; is_mesh_ && i < vectors_.size(); ++i) pick({vector_axes_[i]}, {vectors_[i]});
    if (!is_mesh_ && !vectors_.empty()) pick(vector_axes_, vectors_);
    return x;
  }

 private:
  Builder& b_;
  bool is_mesh_;
  Dims axes_, vector_axes_;
  std::vector<Argument> scalars_, vectors_;
};

}  // namespace

Variable LowerReshape(Builder& b, const Step& step, const Variables& in) {
  const int32_t inferred = step.get<wire::OptionalAxisT>().axis;
  const Symbol shape =
      b.Call("megengine::ints", {in[1].symbol, inferred == kNoAxis ? Value() : Value(inferred)});
  return {b.Call("aten::reshape", {in[0].symbol, shape}), in[0].type};
}

// Axes that the pattern leaves out have size 1. They are moved to the front, and dropped.
Variable LowerDimshuffle(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::DimshuffleT>();
  Dims order, dropped;
  for (int32_t axis = 0; axis < int64_t{p.rank}; ++axis) {
    if (std::ranges::count(p.pattern, axis) > 0) continue;
    dropped.push_back(std::ssize(order));
    order.push_back(axis);
  }
  for (const int32_t axis : p.pattern) {
    if (axis >= 0) order.push_back(axis);
  }
  Symbol x = b.Call("aten::permute", {in[0].symbol, order});
  if (!dropped.empty()) x = b.Call("aten::squeeze.dims", {x, dropped});
  for (size_t axis = 0; axis < p.pattern.size(); ++axis) {
    if (p.pattern[axis] < 0) x = b.Call("aten::unsqueeze", {x, axis});
  }
  return {x, in[0].type};
}

Variable LowerAxisAddRemove(Builder& b, const Step& step, const Variables& in) {
  Symbol x = in[0].symbol;
  for (const wire::AxisChange& change : step.get<wire::AxisChangesT>().changes) {
    x = b.Call(change.removes() ? "aten::squeeze.dim" : "aten::unsqueeze", {x, change.axis()});
    if (change.removes()) x = b.Call("aten::atleast_1d", {x});
  }
  return {x, in[0].type};
}

Variable LowerConcat(Builder& b, const Step& step, const Variables& in) {
  std::vector<Argument> parts;
  parts.reserve(in.size());
  for (const Variable& part : in) parts.emplace_back(LowerTypeCvt(b, part, in[0].type).symbol);
  return {b.Call("aten::cat", {b.List(parts), step.get<wire::AxisT>().axis}), in[0].type};
}

Variables LowerSplit(Builder& b, const Step& step, const Variables& in) {
  std::vector<Argument> sizes;
  for (const Variable& size : std::span(in).subspan(1)) sizes.emplace_back(b.Int(size));
  const Symbol list =
      b.Call("aten::split_with_sizes", {in[0].symbol, b.List(sizes), step.get<wire::AxisT>().axis});
  Variables parts;
  for (const ir::Var part : b.Add(ir::Node::kUnpack, {list}, sizes.size()).outputs)
    parts.push_back({{part}, in[0].type});
  return parts;
}

Variable LowerPadding(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::PaddingT>();
  const Dims before = {p.before0, p.before1, p.before2, p.before3, p.before4, p.before5, p.before6};
  const Dims after = {p.after0, p.after1, p.after2, p.after3, p.after4, p.after5, p.after6};
  MRT_REQUIRE(p.mode <= wire::PadMode::Constant, kUnsupported, "its mode is unknown");
  const char* mode = p.mode == wire::PadMode::Constant  ? "constant"
                     : p.mode == wire::PadMode::Reflect ? "reflect"
                                                        : "replicate";
  return b.Store(b.Call("megengine::pad", {b.Real(in[0]), before, after, mode, double{p.value}}),
                 in[0].type);
}

// A write goes to the places that the same read would take its elements from.
Variable LowerIndexing(Builder& b, const Step& step, const Variables& in) {
  const Variable& x = in[0];
  if (step.kind == kSubtensor || step.kind == kIndexVectors || step.kind == kIndexMesh)
    return {Selection(b, step, std::span(in).subspan(1)).Of(x.symbol), x.type};
  const Symbol places =
      Selection(b, step, std::span(in).subspan(2)).Of(b.Call("megengine::places", {x.symbol}));
  const Symbol values = b.Call("aten::expand_as", {LowerTypeCvt(b, in[1], x.type).symbol, places});
  const bool adds =
      step.kind == kIncrSubtensor || step.kind == kIncrIndexVectors || step.kind == kIncrIndexMesh;
  return {b.Call("aten::put", {x.symbol, places, values, adds}), x.type};
}

}  // namespace mrt::megengine
