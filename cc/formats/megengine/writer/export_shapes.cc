// Views, and other operators that only move elements.
#include <numeric>

#include "cc/formats/megengine/writer/exporter.h"

namespace mrt::megengine {
namespace {

VariableId Input(Exporter& e) { return e.Operand(e[0], e.dtype()); }

Dims AllAxes(int64_t rank) {
  Dims axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

VariableId Reshape(Exporter& e) {
  e.Require(e["dtype"].is_none(), "as another dtype");
  Dims shape = e.ShapeOf(e.result());
  // A batch that the model leaves open stays so.
  const bool is_open = e.name() == "reshape" && e.result().rank() > 1 && e[1].AsInts()[0] == -1;
  if (!is_open || shape == e.input().sizes()) return e.Fit(Input(e), e.ShapeOf(e.input()));
  shape[0] = -1;
  return e.Reshape(Input(e), shape);
}

VariableId Unsqueeze(Exporter& e) {
  if (e.input().rank() == 0) return Input(e);
  Dims pattern = AllAxes(e.input().rank());
  pattern.insert(pattern.begin() + WrapDim(e["dim"].AsInt(), e.result().rank()), -1);
  return e.Shuffle(Input(e), pattern, e.input().rank());
}

VariableId Permute(Exporter& e) {
  const int64_t rank = e.input().rank();
  if (rank < 2) return Input(e);
  Dims order = e[1].AsInts();
  for (int64_t& axis : order) axis = WrapDim(axis, rank);
  return e.Shuffle(Input(e), order, rank);
}

VariableId Expand(Exporter& e) {
  return e.Broadcast(Input(e), e.ShapeOf(e.input()), e.ShapeOf(e.result()));
}

VariableId Slice(Exporter& e) {
  const int64_t axis = e.Axis("dim"), size = e.input().size(axis), count = e.result().size(axis);
  if (count == size) return Input(e);
  e.Require(!e["start"].is(Value::kTensor), "from a computed start");
  const double given = e.Float("start");
  const int64_t start = std::clamp<double>(given < 0 ? given + size : given, 0, size);
  const int64_t step = std::min<double>(e.Float("step", 1), size);
  return e.Slice(Input(e), axis, start, count == 0 ? start : start + (count - 1) * step + 1, step);
}

VariableId At(Exporter& e, VariableId x, int64_t axis, int64_t index) {
  return e.Index(Kind::kSubtensor, {x}, {{.axis = axis, .index = e.Ints({index})}});
}

VariableId Select(Exporter& e) { return At(e, Input(e), e.Axis("dim"), e["index"].AsInt()); }

VariableIds Split(Exporter& e) {
  const VariableId x = Input(e);
  const int64_t axis = e.Axis("dim");
  VariableIds parts;
  for (int64_t start = 0; parts.size() < e.result_count();) {
    const int64_t size = e.name() == "unbind" ? 1 : e.result(parts.size()).size(axis);
    parts.push_back(e.name() == "unbind" ? At(e, x, axis, start)
                                         : e.Slice(x, axis, start, start + size));
    start += size;
  }
  return parts;
}

VariableId Concatenate(Exporter& e) {
  const int64_t rank = e.result().rank(), axis = WrapDim(e["dim"].AsInt(), rank);
  VariableIds parts;
  for (const Value& part : e[0].AsSequence()) {
    if (part.AsTensor().numel() > 0) parts.push_back(e.Operand(part, e.dtype()));
  }
  e.Require(!parts.empty(), "of empty tensors");
  return parts.size() == 1 ? parts[0] : e.Concat(parts, axis);
}

VariableId Flip(Exporter& e) {
  VariableId x = Input(e);
  for (const int64_t dim : e[1].AsInts())
    x = e.Index(Kind::kSubtensor, {x},
                {{.axis = WrapDim(dim, e.input().rank()), .step = e.Ints({-1})}});
  return x;
}

VariableId Flat(Exporter& e, const Value& tensor, DType dtype) {
  return e.Reshape(e.Operand(tensor, dtype), Dims{-1});
}

// Gives the result's shape to a variable of that rank, whose indices were flattened.
VariableId Unflattened(Exporter& e, VariableId x, int64_t rank) {
  const Dims shape = e.ShapeOf(e.result());
  return std::ssize(shape) == rank ? x : e.Reshape(x, shape);
}

VariableId Pick(Exporter& e, VariableId x, int64_t rank, int64_t axis, VariableId indices) {
  const VariableId picked = e.Index(Kind::kIndexVectors, {x}, {{.axis = axis, .index = indices}});
  return Unflattened(e, picked, rank);
}

VariableId IndexSelect(Exporter& e) {
  return Pick(e, Input(e), std::ssize(e.ShapeOf(e.input())),
              e.name() == "embedding" ? 0 : e.Axis("dim"),
              Flat(e, e[e.name() == "embedding" ? 1 : 2], DType::kInt32));
}

VariableId Take(Exporter& e) {
  return Pick(e, Flat(e, e[0], e.dtype()), 1, 0, Flat(e, e[1], DType::kInt32));
}

VariableId Put(Exporter& e) {
  const VariableIds leading = {Flat(e, e[0], e.dtype()), Flat(e, e[2], e.dtype())};
  const VariableId changed =
      e.Index(e.Float("accumulate") != 0 ? Kind::kIncrIndexVectors : Kind::kSetIndexVectors,
              leading, {{.axis = 0, .index = Flat(e, e[1], DType::kInt32)}});
  return Unflattened(e, changed, 1);
}

// Indices are broadcast and flattened, since MegEngine long took only vectors.
VariableId Index(Exporter& e) {
  const std::vector<Value>& indices = e[1].AsSequence();
  Dims shape = {1};
  for (const Value& index : indices) {
    if (index.is_none()) continue;
    const DType dtype = index.AsTensor().dtype();
    e.Require(dtype == DType::kInt64 || dtype == DType::kInt32, "with a mask");
    shape = BroadcastShapes(shape, index.AsTensor().sizes());
  }
  std::vector<Subscript> subscripts;
  for (int64_t axis = std::ssize(indices) - 1; axis >= 0; --axis) {
    if (indices[axis].is_none()) continue;
    const VariableId all =
        e.Broadcast(e.Operand(indices[axis]), e.ShapeOf(indices[axis].AsTensor()), shape);
    subscripts.push_back({.axis = axis, .index = e.Reshape(all, Dims{-1})});
  }
  return Unflattened(e, e.Index(Kind::kIndexVectors, {Input(e)}, subscripts),
                     e.input().rank() - std::ssize(subscripts) + 1);
}

constexpr Rule kShapeRules[] = {
    {"view reshape view_as reshape_as flatten unflatten ravel squeeze ", One<Reshape>},
    {"unsqueeze ", One<Unsqueeze>},
    {"permute ", One<Permute>},
    {"expand expand_as ", One<Expand>},
    {"slice narrow ", One<Slice>},
    {"select ", One<Select>},
    {"chunk split split_with_sizes unsafe_chunk unsafe_split unbind ", Split},
    {"cat ", One<Concatenate>},
    {"flip ", One<Flip>},
    {"embedding index_select ", One<IndexSelect>},
    {"take ", One<Take>},
    {"put ", One<Put>},
    {"index ", One<Index>},
};

}  // namespace

std::span<const Rule> ShapeRules() { return kShapeRules; }

}  // namespace mrt::megengine
