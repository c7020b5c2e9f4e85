// Reductions, scans and orderings.
#include <numeric>

#include "cc/formats/megengine/writer/exporter.h"

namespace mrt::megengine {
namespace {

using enum wire::Mode;
using wire::Reduction;

// The axes that the call reduces, and the input's shape once they have size 1.
class Axes {
 public:
  explicit Axes(Exporter& exporter) : e_(exporter), kept_(exporter.ShapeOf(exporter.input())) {
    const Value& dim = e_["dim"];
    if (!dim.is_none()) axes_ = dim.is(Value::kInt) ? Dims{dim.AsInt()} : dim.AsInts();
    if (axes_.empty()) {
      axes_.resize(kept_.size());
      std::iota(axes_.begin(), axes_.end(), 0);
    }
    for (int64_t& axis : axes_) {
      axis = WrapDim(axis, std::ssize(kept_));
      kept_[axis] = 1;
    }
  }

  VariableId Reduce(Reduction mode, VariableId x) const {
    for (const int64_t axis : axes_) x = e_.Reduce(mode, x, axis);
    return x;
  }

  VariableId Fit(VariableId reduced, size_t result = 0) const {
    return e_.Fit(reduced, kept_, result);
  }

 private:
  Exporter& e_;
  Dims axes_, kept_;
};

VariableId NumericInput(Exporter& e) {
  e.Require(e.dtype() != DType::kBool, "on bools");
  return e.Operand(e[0], e.dtype());
}

template <Reduction kMode>
VariableId Plain(Exporter& e) {
  const Axes axes(e);
  return axes.Fit(axes.Reduce(kMode, NumericInput(e)));
}

VariableId PlaceOfExtreme(Exporter& e, size_t result) {
  VariableId x = e.Operand(e[0]);
  const bool is_flat = e["dim"].is_none();
  if (is_flat) x = e.Reshape(x, Dims{-1});
  x = e.Add(e.name().ends_with("max") ? Kind::kArgmax : Kind::kArgmin,
            wire::AxisT{{}, static_cast<int32_t>(is_flat ? 0 : e.Axis("dim"))}, {x});
  return is_flat ? e.Fit(x, {1}, result) : Axes(e).Fit(x, result);
}

VariableId ArgExtreme(Exporter& e) { return PlaceOfExtreme(e, 0); }

template <Reduction kMode>
VariableIds Extreme(Exporter& e) {
  if (!e["other"].is_none())
    return {e.Elemwise(kMode == Reduction::Max ? Max : Min,
                       {NumericInput(e), e.Operand(e[1], e.dtype())})};
  VariableIds results = {Plain<kMode>(e)};
  if (e.result_count() == 2) results.push_back(PlaceOfExtreme(e, 1));
  return results;
}

VariableId Softmax(Exporter& e) {
  return e.Add(Kind::kSoftmax, wire::SoftmaxT{{}, static_cast<int32_t>(e.Axis("dim"))},
               {NumericInput(e)});
}

VariableId Cumsum(Exporter& e) {
  return e.Add(Kind::kCumsum, wire::CumsumT{{}, static_cast<int32_t>(e.Axis("dim")), false},
               {NumericInput(e)});
}

// MegEngine orders the rows of a matrix.
VariableIds Order(Exporter& e) {
  const int64_t axis = e.Axis("dim"), rank = e.input().rank();
  e.Require(rank > 0 && e.Float("stable") == 0, "if it is stable");
  Dims swapped(rank), shape = e.result().sizes();
  std::iota(swapped.begin(), swapped.end(), 0);
  std::swap(swapped[axis], swapped.back());
  std::swap(shape[axis], shape.back());
  const VariableId rows =
      e.Reshape(e.Shuffle(e.Operand(e[0]), swapped, rank), Dims{-1, e.input().size(axis)});
  VariableIds results =
      e.name() == "topk"
          ? e.AddForAll(Kind::kTopK, wire::TopKT{{}, wire::TopKMode::Sorted},
                        {rows, e.Ints({e.Float("largest") != 0 ? -shape.back() : shape.back()})})
          : e.AddForAll(Kind::kArgsort, wire::ArgsortT{{}, e.Float("descending") != 0 ? 1U : 0U},
                        {rows});
  if (e.name() == "argsort") results.erase(results.begin());
  for (VariableId& result : results)
    result = e.Shuffle(rank == 2 ? result : e.Reshape(result, shape), swapped, rank);
  return results;
}

constexpr Rule kReductionRules[] = {
    {"sum ", One<Plain<Reduction::Sum>>},
    {"mean ", One<Plain<Reduction::Mean>>},
    {"prod ", One<Plain<Reduction::Product>>},
    {"max amax ", Extreme<Reduction::Max>},
    {"min amin ", Extreme<Reduction::Min>},
    {"argmax argmin ", One<ArgExtreme>},
    {"softmax ", One<Softmax>},
    {"cumsum ", One<Cumsum>},
    {"topk sort argsort ", Order},
};

}  // namespace

std::span<const Rule> ReductionRules() { return kReductionRules; }

}  // namespace mrt::megengine
