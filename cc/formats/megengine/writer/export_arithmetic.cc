// Elementwise operators.
#include <cmath>

#include "cc/formats/megengine/writer/exporter.h"

namespace mrt::megengine {
namespace {

using enum wire::Mode;
using wire::Mode;

VariableId First(Exporter& e) { return e.Operand(e[0], e.dtype()); }
VariableId Second(Exporter& e) { return e.Operand(e[1], e.dtype()); }

VariableId WithNumber(Exporter& e, Mode mode, VariableId x, double number) {
  return e.Elemwise(mode, {x, e.Number(number, e.dtype())});
}

// MegEngine has only logic for bools.
void RequireNumbers(Exporter& e) { e.Require(e.dtype() != DType::kBool, "on bools"); }

VariableId OfOne(Exporter& e, Mode mode) {
  RequireNumbers(e);
  const bool rounds = mode == Ceil || mode == Floor;
  return rounds && !IsFloating(e.dtype()) ? First(e) : e.Elemwise(mode, {First(e)});
}

template <Mode kMode>
VariableId Unary(Exporter& e) {
  return OfOne(e, kMode);
}

template <Mode kMode>
VariableId Binary(Exporter& e) {
  RequireNumbers(e);
  return e.Elemwise(kMode, {First(e), Second(e)});
}

VariableId Sum(Exporter& e) {
  RequireNumbers(e);
  VariableId a = First(e), b = Second(e);
  if (e.name() == "rsub") std::swap(a, b);
  const Mode mode = e.name() == "add" ? Add : Sub;
  return e.Elemwise(mode, {a, e.Float("alpha") == 1 ? b : WithNumber(e, Mul, b, e.Float("alpha"))});
}

VariableId Product(Exporter& e) {
  return e.Elemwise(e.dtype() == DType::kBool ? And : Mul, {First(e), Second(e)});
}

VariableId Quotient(Exporter& e) {
  const Value& rounding = e["rounding_mode"];
  if (e.name() != "floor_divide" && rounding.is_none()) {
    e.Require(IsFloating(e.dtype()), "of integers");
    return Binary<TrueDiv>(e);
  }
  if (rounding.is_none() || rounding.AsString() == "floor") return Binary<FloorDiv>(e);
  const VariableId a = First(e), b = Second(e);
  const VariableId magnitude = e.Elemwise(FloorDiv, {e.Elemwise(Abs, {a}), e.Elemwise(Abs, {b})});
  return e.Elemwise(Mul,
                    {magnitude, e.Elemwise(Mul, {e.Elemwise(Sign, {a}), e.Elemwise(Sign, {b})})});
}

// MegEngine's is Python's for integers, and C's for floats.
VariableId Remainder(Exporter& e) {
  const VariableId rest = Binary<Mod>(e);
  if (!IsFloating(e.dtype())) return rest;
  const VariableId divisor = Second(e), zero = e.Number(0, e.dtype());
  const VariableId agreement = e.Elemwise(Mul, {rest, e.Elemwise(Sign, {divisor})});
  return e.Elemwise(Add, {rest, e.Elemwise(CondLtMov, {agreement, zero, divisor})});
}

VariableId Power(Exporter& e) {
  if (e[1].is_number() && Scalar::From(e[1]).ToFloat() == 2) return OfOne(e, Square);
  e.Require(IsFloating(e.dtype()), "of integers");
  return Binary<Pow>(e);
}

VariableId Clamp(Exporter& e) {
  VariableId x = First(e);
  for (const auto& [mode, name] :
       {std::pair(Max, "min"), {Max, "min_val"}, {Min, "max"}, {Min, "max_val"}}) {
    if (!e[name].is_none()) x = e.Elemwise(mode, {x, e.Operand(e[name], e.dtype())});
  }
  return x;
}

VariableId Gaussian(Exporter& e) {
  e.Require(e["approximate"].is_none() || e["approximate"].AsString() == "none",
            "in its approximation");
  return OfOne(e, Gelu);
}

VariableId Leaky(Exporter& e) {
  if (e.name() == "leaky_relu") return WithNumber(e, Prelu, First(e), e.Float("negative_slope"));
  Dims shape(std::max<int64_t>(e.input().rank() - 1, 1), 1);
  shape[0] = e[1].AsTensor().numel();
  return e.Elemwise(Prelu, {First(e), e.Reshaped(e[1], shape)});
}

VariableId SmoothRelu(Exporter& e) {
  e.Require(e.Float("beta") == 1 && e.Float("threshold") >= 16, "with a low threshold");
  return OfOne(e, Softplus);
}

// Halves go to even: twice the rounded half.
VariableId RoundToEven(Exporter& e) {
  e.Require(e["decimals"].is_none(), "to decimals");
  const VariableId x = First(e);
  if (!IsFloating(e.dtype())) return x;
  const VariableId away = e.Elemwise(Round, {x});
  const VariableId is_half = WithNumber(e, Eq, e.Elemwise(Abs, {e.Elemwise(Sub, {away, x})}), 0.5);
  return e.Elemwise(Sub, {away, e.Elemwise(Mul, {is_half, WithNumber(e, Mod, away, 2)})});
}

VariableId Compare(Exporter& e) {
  const bool is_unary = e.name().starts_with("is");
  DType dtype = Exporter::Narrowed(e.input().dtype());
  if (!is_unary && e[1].is(Value::kTensor)) dtype = PromoteTypes(dtype, e[1].AsTensor().dtype());
  if (!IsFloating(dtype))
    dtype = is_unary || e[1].is(Value::kFloat) ? DType::kFloat32 : DType::kInt32;
  if (dtype == DType::kFloat64) dtype = DType::kFloat32;
  VariableIds operands = {e.Operand(e[0], dtype)};
  if (!is_unary) operands.push_back(e.Operand(e[1], dtype));
  if (e.name().starts_with('g')) std::swap(operands[0], operands[1]);
  const Mode mode = is_unary                  ? (e.name() == "isnan" ? IsNan : IsInf)
                    : e.name() == "eq"        ? Eq
                    : e.name() == "ne"        ? Neq
                    : e.name().ends_with('t') ? Lt
                                              : Leq;
  return e.Cast(e.Elemwise(mode, operands), dtype, e.dtype());
}

template <Mode kMode>
VariableId Logic(Exporter& e) {
  e.Require(e.dtype() == DType::kBool, "on integers");
  return kMode == Not ? e.Elemwise(Not, {First(e)}) : e.Elemwise(kMode, {First(e), Second(e)});
}

// Each side is zero where it is not chosen, even if it is infinite there.
VariableId Where(Exporter& e) {
  e.Require(!e["other"].is_none(), "its result's shape depends on the data");
  const DType dtype = e.dtype() == DType::kBool ? DType::kInt32 : e.dtype();
  const VariableId yes = e.Operand(e[0], dtype), no = e.Elemwise(Sub, {e.Number(1, dtype), yes});
  const VariableId sum = e.Elemwise(Add, {e.Elemwise(SwitchGt0, {yes, e.Operand(e[1], dtype)}),
                                          e.Elemwise(SwitchGt0, {no, e.Operand(e[2], dtype)})});
  return e.Cast(sum, dtype, e.dtype());
}

VariableId Unchanged(Exporter& e) {
  const Value& train = e["train"];
  e.Require(train.is_none() || !Scalar::From(train).ToBool(), "in training");
  return First(e);
}

VariableId Overwritten(Exporter& e) {
  const VariableId value = e.name() == "zero" ? e.Number(0, e.dtype()) : Second(e);
  const bool is_tensor = e.name() != "zero" && e[1].is(Value::kTensor);
  return e.Broadcast(value, is_tensor ? e.ShapeOf(e[1].AsTensor()) : Dims{1},
                     e.ShapeOf(e.result()));
}

constexpr Rule kArithmeticRules[] = {
    {"hardsigmoid ", One<Unary<HSigmoid>>},
    {"hardswish ", One<Unary<HSwish>>},
    {"log_sigmoid ", One<Unary<LogSigmoid>>},
    {"sgn ", One<Unary<Sign>>},
    {"neg ", One<Unary<Negate>>},
    {"atan2 ", One<Binary<Atan2>>},
    {"logaddexp ", One<Binary<LogSumExp>>},
    {"maximum ", One<Binary<Max>>},
    {"minimum ", One<Binary<Min>>},
    {"add sub rsub ", One<Sum>},
    {"mul ", One<Product>},
    {"div floor_divide ", One<Quotient>},
    {"remainder ", One<Remainder>},
    {"pow ", One<Power>},
    {"round ", One<RoundToEven>},
    {"clamp clamp_min clamp_max hardtanh ", One<Clamp>},
    {"gelu ", One<Gaussian>},
    {"leaky_relu prelu ", One<Leaky>},
    {"softplus ", One<SmoothRelu>},
    {"eq ne lt le gt ge isnan isinf ", One<Compare>},
    {"logical_not bitwise_not ", One<Logic<Not>>},
    {"logical_and bitwise_and __and__ ", One<Logic<And>>},
    {"logical_or bitwise_or __or__ ", One<Logic<Or>>},
    {"logical_xor bitwise_xor __xor__ ", One<Logic<Xor>>},
    {"where ", One<Where>},
    {"to _to_copy type_as contiguous clone detach alias cpu prim::data dropout feature_dropout "
     "alpha_dropout feature_alpha_dropout ",
     One<Unchanged>},
    {"copy fill zero ", One<Overwritten>},
};

}  // namespace

std::span<const Rule> ArithmeticRules() { return kArithmeticRules; }

std::optional<VariableId> AsNamesake(Exporter& e) {
  for (const Mode mode : {Abs,  Acos,   Acosh, Asin,  Asinh, Atanh,  Ceil,  Cos,  Cosh,  Erf,
                          Erfc, Erfinv, Exp,   Expm1, Floor, Log,    Log1p, Relu, Relu6, Sigmoid,
                          Sign, Silu,   Sin,   Sinh,  Sqrt,  Square, Tan,   Tanh}) {
    const auto lower = [](char c) { return static_cast<char>(c | 0x20); };
    if (std::ranges::equal(std::string_view(EnumNameMode(mode)), e.name(), {}, lower))
      return OfOne(e, mode);
  }
  return std::nullopt;
}

}  // namespace mrt::megengine
