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
  return e.Fit(Input(e), e.ShapeOf(e.input()));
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
  Dims order = AllAxes(rank);
  if (e.name() == "permute") {
    order = e[1].AsInts();
    for (int64_t& axis : order) axis = WrapDim(axis, rank);
  } else if (e.name() == "movedim") {
    e.Require(e[1].is(Value::kInt), "of several axes");
    order.erase(order.begin() + e.Axis("source"));
    order.insert(order.begin() + e.Axis("destination"), e.Axis("source"));
  } else if (e.name() == "transpose") {
    std::swap(order[e.Axis("dim0")], order[e.Axis("dim1")]);
  } else if (e.name() == "mT") {
    std::swap(order[rank - 2], order[rank - 1]);
  } else {
    std::ranges::reverse(order);
  }
  return e.Shuffle(Input(e), order, rank);
}

VariableId Expand(Exporter& e) {
  return e.Broadcast(Input(e), e.ShapeOf(e.input()), e.ShapeOf(e.result()));
}

VariableId Slice(Exporter& e) {
  const int64_t axis = e.Axis("dim"), size = e.input().size(axis), count = e.result().size(axis);
  if (count == size) return Input(e);
  e.Require(e.IsConstant(e["start"]), "from a computed start");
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
    if (part.AsTensor().numel() == 0) continue;
    parts.push_back(e.Operand(part, e.dtype()));
    if (e.name() != "stack" || rank == 1) continue;
    Dims pattern = AllAxes(rank - 1);
    pattern.insert(pattern.begin() + axis, -1);
    parts.back() = e.Shuffle(parts.back(), pattern, rank - 1);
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

VariableId Roll(Exporter& e) {
  const Dims shifts = e["shifts"].AsInts(), dims = e["dims"].AsInts();
  e.Require(shifts.size() == dims.size() && e.input().rank() > 0, "without dims");
  VariableId x = Input(e);
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t axis = WrapDim(dims[i], e.input().rank()), size = e.input().size(axis);
    const int64_t cut = size - FloorMod(shifts[i], size);
    if (cut != size) x = e.Concat({e.Slice(x, axis, cut, size), e.Slice(x, axis, 0, cut)}, axis);
  }
  return x;
}

VariableId Repeat(Exporter& e) {
  Dims shape = BroadcastShapes(e.input().sizes(), Dims(e.ShapeOf(e.result()).size(), 1));
  VariableId x = Input(e);
  for (int64_t axis = 0; axis < e.result().rank(); ++axis) {
    if (shape[axis] == e.result().size(axis)) continue;
    const int64_t outer = ElementCount({shape.begin(), shape.begin() + axis});
    const int64_t inner = ElementCount({shape.begin() + axis, shape.end()});
    x = e.Broadcast(e.Reshape(x, Dims{-1, 1, inner}), {outer, 1, inner},
                    {outer, e.result().size(axis) / shape[axis], inner});
    shape[axis] = e.result().size(axis);
  }
  shape[0] = -1;
  return e.Reshape(x, shape);
}

VariableId Shuffle(Exporter& e) {
  e.Require(e.input().rank() == 4, "of anything but pictures");
  const Dims &in = e.input().sizes(), &out = e.result().sizes();
  const int64_t n = e[1].AsInt();
  const auto [parts, order] =
      e.name() == "pixel_shuffle"
          ? std::pair(Dims{-1, out[1], n, n, in[2], in[3]}, Dims{0, 1, 4, 2, 5, 3})
      : e.name() == "pixel_unshuffle"
          ? std::pair(Dims{-1, in[1], out[2], n, out[3], n}, Dims{0, 1, 3, 5, 2, 4})
          : std::pair(Dims{-1, n, in[1] / n, in[2], in[3]}, Dims{0, 2, 1, 3, 4});
  return e.Reshape(e.Shuffle(e.Reshape(Input(e), parts), order, std::ssize(order)),
                   Dims{-1, out[1], out[2], out[3]});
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

// Each index is turned into a place in the flattened input.
VariableId Gather(Exporter& e) {
  const int64_t axis = e.Axis("dim");
  const Dims shape = e.ShapeOf(e.result()), strides = DenseStrides(e.ShapeOf(e.input()));
  VariableId places = e.Elemwise(wire::Mode::Mul, {e.Operand(e["index"]), e.Ints({strides[axis]})});
  for (int64_t dim = 0; dim < std::ssize(shape); ++dim) {
    if (dim == axis || shape[dim] == 1) continue;
    Dims along(shape.size(), 1);
    along[dim] = shape[dim];
    std::vector<double> offsets(shape[dim]);
    for (int64_t i = 0; i < shape[dim]; ++i) offsets[i] = i * strides[dim];
    places = e.Elemwise(wire::Mode::Add, {places, e.Constant(DType::kInt32, along, offsets)});
  }
  return Pick(e, Flat(e, e[0], e.dtype()), 1, 0, e.Reshape(places, Dims{-1}));
}

constexpr Rule kShapeRules[] = {
    {"view reshape _unsafe_view view_as reshape_as flatten unflatten ravel squeeze ", One<Reshape>},
    {"unsqueeze ", One<Unsqueeze>},
    {"permute transpose movedim t numpy_T mT ", One<Permute>},
    {"expand expand_as broadcast_to ", One<Expand>},
    {"slice narrow ", One<Slice>},
    {"select ", One<Select>},
    {"chunk split split_with_sizes unsafe_chunk unsafe_split unbind ", Split},
    {"cat concat concatenate stack ", One<Concatenate>},
    {"flip ", One<Flip>},
    {"roll ", One<Roll>},
    {"repeat tile ", One<Repeat>},
    {"pixel_shuffle pixel_unshuffle channel_shuffle ", One<Shuffle>},
    {"embedding index_select ", One<IndexSelect>},
    {"take ", One<Take>},
    {"put ", One<Put>},
    {"index ", One<Index>},
    {"gather ", One<Gather>},
};

}  // namespace

std::span<const Rule> ShapeRules() { return kShapeRules; }

}  // namespace mrt::megengine
