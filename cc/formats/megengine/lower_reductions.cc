// Reductions, scans and selections.
#include "cc/formats/megengine/lowering.h"

namespace mrt::megengine {
namespace {

Symbol ReduceAxis(Builder& b, wire::Reduction mode, const Variable& input, Symbol x, int64_t axis,
                  bool keep) {
  const auto over_axis = [&](const char* name, Symbol tensor) {
    return b.Call(name, {tensor, Dims{axis}, keep});
  };
  switch (mode) {
    case wire::Reduction::Sum:
      return over_axis("aten::sum.dim_IntList", x);
    case wire::Reduction::SumOfSquares:
      return over_axis("aten::sum.dim_IntList", b.Call("aten::square", {x}));
    case wire::Reduction::Product:
      return b.Call("aten::prod.dim_int", {x, axis, keep});
    case wire::Reduction::Min:
      return over_axis("aten::amin", x);
    case wire::Reduction::Max:
      return over_axis("aten::amax", x);
    case wire::Reduction::Mean:
      if (IsFloating(input.type.stored) || input.type.is_quantized())
        return over_axis("aten::mean.dim", x);
      return b.Call("aten::div.Scalar_mode",
                    {over_axis("aten::sum.dim_IntList", x), b.Size(x, axis), "trunc"});
  }
  Fail(ErrorCode::kUnsupported, "its mode is unknown");
}

ElementType ReducedType(wire::ReducedType result, ElementType input) {
  switch (result) {
    case wire::ReducedType::Float32:
      return {DType::kFloat32};
    case wire::ReducedType::Float16:
      return {DType::kFloat16};
    case wire::ReducedType::FromQuint8:
    case wire::ReducedType::FromQint8:
      return {DType::kInt32, input.scale};
    default:
      return input;
  }
}

Symbol Selected(Builder& b, const wire::CondTakeT& p, Symbol mask) {
  using enum wire::Comparison;
  const double value = p.value;
  if (p.mode == Eq || p.mode == Neq) {
    const Symbol distance = b.Call("aten::abs", {b.Call("aten::sub.Scalar", {mask, value})});
    return b.Call(p.mode == Eq ? "aten::lt.Scalar" : "aten::ge.Scalar",
                  {distance, double{p.epsilon}});
  }
  MRT_REQUIRE(p.mode <= Geq, kUnsupported, "its mode is unknown");
  return b.Call(p.mode == Lt    ? "aten::lt.Scalar"
                : p.mode == Leq ? "aten::le.Scalar"
                : p.mode == Gt  ? "aten::gt.Scalar"
                                : "aten::ge.Scalar",
                {mask, value});
}

}  // namespace

Variable LowerReduce(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::ReduceT>();
  const ElementType type = ReducedType(p.result, in[0].type);
  Symbol x = b.Real(in[0]);
  if (in.size() == 2) x = b.Call("megengine::group_for_reduction", {x, b.Ints(in[1])});
  const Symbol result =
      ReduceAxis(b, p.mode, in[0], x, in.size() == 2 ? -1 : p.axis, in.size() == 1);
  return b.Store(type == ElementType() ? b.Cast(result, type.stored) : result, type);
}

Variable LowerCumsum(Builder& b, const Step& step, const Variables& in) {
  const auto& p = step.get<wire::CumsumT>();
  const auto oriented = [&](Symbol x) {
    return p.reverse ? b.Call("aten::flip", {x, Dims{p.axis}}) : x;
  };
  Symbol x = oriented(b.Real(in[0]));
  if (p.exclusive) {
    const Symbol zeros =
        b.Call("aten::zeros_like", {b.Call("aten::slice.Tensor", {x, p.axis, 0, 1})});
    x = b.Call("aten::cat",
               {b.List({zeros, b.Call("aten::slice.Tensor", {x, p.axis, 0, -1})}), p.axis});
  }
  return b.Store(oriented(b.Call("aten::cumsum", {x, p.axis})), in[0].type);
}

// A descending order is the ascending one reversed, ties included.
Variables LowerArgsort(Builder& b, const Step& step, const Variables& in) {
  const ir::Vars sorted = b.CallForAll("aten::sort.stable", {in[0].symbol, true}).outputs;
  const auto oriented = [&](ir::Var x) {
    const bool descends = step.get<wire::ArgsortT>().descending != 0;
    return descends ? b.Call("aten::flip", {Symbol{x}, Dims{-1}}) : Symbol{x};
  };
  return {{oriented(sorted[0]), in[0].type}, b.Store(oriented(sorted[1]), kIndexType)};
}

// The sign of k says which end to take.
Variables LowerTopK(Builder& b, const Step& step, const Variables& in) {
  const Symbol k = b.Int(in[1]);
  const Symbol count =
      b.Call("prim::min.int", {b.Call("prim::abs.int", {k}), b.Size(in[0].symbol, -1)});
  const ir::Vars top =
      b.CallForAll("aten::topk", {in[0].symbol, count, -1, b.Call("aten::lt.int", {k, 0})}).outputs;
  if (step.outputs.size() == 1)
    return {{b.Call("aten::select.int", {Symbol{top[0]}, -1, -1}), in[0].type}};
  return {{{top[0]}, in[0].type}, b.Store({top[1]}, kIndexType)};
}

Variables LowerCondTake(Builder& b, const Step& step, const Variables& in) {
  const Symbol mask =
      Selected(b, step.get<wire::CondTakeT>(), b.Cast(b.Real(in[1]), DType::kFloat32));
  const Symbol rows = b.Call("aten::nonzero", {b.Call("aten::flatten.using_ints", {mask})});
  const Symbol places = b.Call("aten::flatten.using_ints", {rows});
  return {{b.Call("aten::take", {in[0].symbol, places}), in[0].type}, b.Store(places, kIndexType)};
}

}  // namespace mrt::megengine
