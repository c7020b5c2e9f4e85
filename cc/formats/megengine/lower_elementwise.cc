#include <numbers>

#include "cc/formats/megengine/lowering.h"
#include "cc/formats/megengine/modes.h"

namespace mrt::megengine {
namespace {

using enum wire::Mode;
using wire::Mode;

struct Equivalent {
  Mode mode;
  const char* name;
};

constexpr Equivalent kEquivalents[] = {
    {Abs, "aten::abs"},
    {Acos, "aten::acos"},
    {Acosh, "aten::acosh"},
    {And, "aten::bitwise_and.Tensor"},
    {Asin, "aten::asin"},
    {Asinh, "aten::asinh"},
    {Atan2, "aten::atan2"},
    {Atanh, "aten::atanh"},
    {Ceil, "aten::ceil"},
    {Cos, "aten::cos"},
    {Cosh, "aten::cosh"},
    {Erf, "aten::erf"},
    {Erfc, "aten::erfc"},
    {Erfinv, "aten::erfinv"},
    {Exp, "aten::exp"},
    {Expm1, "aten::expm1"},
    {Floor, "aten::floor"},
    {Gelu, "aten::gelu"},
    {HSigmoid, "aten::hardsigmoid"},
    {HSwish, "aten::hardswish"},
    {Log, "aten::log"},
    {Log1p, "aten::log1p"},
    {LogSigmoid, "aten::log_sigmoid"},
    {LogSumExp, "aten::logaddexp"},
    {Negate, "aten::neg"},
    {Not, "aten::bitwise_not"},
    {Or, "aten::bitwise_or.Tensor"},
    {Pow, "aten::pow.Tensor_Tensor"},
    {Relu, "aten::relu"},
    {Rmulh, "megengine::high_product"},
    {Round, "megengine::round"},
    {Shl, "aten::__lshift__.Tensor"},
    {Shr, "aten::__rshift__.Tensor"},
    {Sigmoid, "aten::sigmoid"},
    {Sign, "aten::sign"},
    {Silu, "aten::silu"},
    {Sin, "aten::sin"},
    {Sinh, "aten::sinh"},
    {Softplus, "aten::softplus"},
    {Sqrt, "aten::sqrt"},
    {Square, "aten::square"},
    {Sub, "aten::sub.Tensor"},
    {Tan, "aten::tan"},
    {Tanh, "aten::tanh"},
    {TrueDiv, "aten::div.Tensor"},
    {Xor, "aten::bitwise_xor.Tensor"},
};

constexpr Equivalent kTests[] = {
    {Eq, "aten::eq.Tensor"},  {Neq, "aten::ne.Tensor"}, {Lt, "aten::lt.Tensor"},
    {Leq, "aten::le.Tensor"}, {IsNan, "aten::isnan"},   {IsInf, "aten::isinf"},
};

const char* Find(std::span<const Equivalent> equivalents, Mode mode) {
  const auto found = std::ranges::find(equivalents, mode, &Equivalent::mode);
  return found == equivalents.end() ? nullptr : found->name;
}

// MegEngine's optimiser orders operands as it likes, and has no clamp. Sums, products and bounds
// are put here as the passes look for them.
class Arithmetic {
 public:
  Arithmetic(Builder& builder, DType dtype) : b_(builder), dtype_(dtype) {}

  Symbol Apply(Mode mode, const std::vector<Symbol>& operands) {
    const std::vector<Argument> arguments(operands.begin(), operands.end());
    if (const char* name = Find(kEquivalents, mode)) return b_.Call(name, arguments);
    if (const char* name = Find(kTests, mode)) return b_.Cast(b_.Call(name, arguments), dtype_);
    return Compose(mode, operands);
  }

 private:
  Symbol Compose(Mode mode, const std::vector<Symbol>& operands) {
    const Symbol x = operands[0], y = operands[std::min<size_t>(1, operands.size() - 1)],
                 z = operands.back();
    switch (mode) {
      case Add:
        return Sum(x, y);
      case Mul:
        return Product(x, y);
      case Max:
      case Min:
        return Extreme(mode, x, y);
      case FuseAddRelu:
        return Apply(Relu, {Sum(x, y)});
      case FuseAddSigmoid:
        return Apply(Sigmoid, {Sum(x, y)});
      case FuseAddTanh:
        return Apply(Tanh, {Sum(x, y)});
      case FuseAddHSwish:
        return Apply(HSwish, {Sum(x, y)});
      case FuseMulAdd3:
        return Sum(Product(x, y), z);
      case FuseMulAdd4: {
        const Symbol first = Product(x, y);
        return Sum(first, Product(operands[2], z));
      }
      case FloorDiv:
        if (IsFloating(dtype_)) return Apply(Floor, {Apply(TrueDiv, {x, y})});
        return b_.Call("aten::div.Tensor_mode", {x, y, "floor"});
      case Mod:
        return b_.Call(IsFloating(dtype_) ? "aten::fmod.Tensor" : "aten::remainder.Tensor", {x, y});
      case Relu6:
        return b_.Call("aten::clamp", {x, 0, 6});
      case Clip:
        return b_.Call("aten::where.self",
                       {b_.Call("aten::le.Tensor", {x, y}), y, b_.Call("aten::minimum", {x, z})});
      case Prelu:
        return b_.Call("aten::where.self", {b_.Call("aten::gt.Scalar", {x, 0}), x, Product(x, y)});
      case SwitchGt0:
        return ZeroUnless(b_.Call("aten::gt.Scalar", {x, 0}), y);
      case CondLeqMov:
        return ZeroUnless(b_.Call("aten::le.Tensor", {x, y}), z);
      case CondLtMov:
        return ZeroUnless(b_.Call("aten::lt.Tensor", {x, y}), z);
      case FastTanh: {  // x (27 + x^2) / (27 + 9 x^2)
        const Symbol square = Product(x, x);
        const Symbol above = Product(x, b_.Call("aten::add.Scalar", {square, 27}));
        return Apply(TrueDiv, {above, b_.Call("aten::rsub.Scalar", {square, 27, -9})});
      }
      default: {  // Erfcinv. Through erfinv(1 - x), a small x would be lost.
        const Symbol quantile =
            b_.Call("aten::special_ndtri", {b_.Call("aten::mul.Scalar", {x, 0.5})});
        return b_.Call("aten::mul.Scalar", {quantile, -std::numbers::sqrt2 / 2});
      }
    }
  }

  Symbol ZeroUnless(Symbol condition, Symbol x) {
    return b_.Call("aten::where.ScalarOther", {condition, x, 0});
  }

  Symbol Product(Symbol x, Symbol y) {
    if (b_.IsFixed(x)) std::swap(x, y);
    return b_.Call("aten::mul.Tensor", {x, y});
  }

  Symbol Plus(Symbol x, Symbol y) { return b_.Call("aten::add.Tensor", {x, y}); }
  bool IsConvolved(Symbol x) const { return b_.Definition(x, "aten::convolution") != nullptr; }

  // Of a convolution, a residual and a bias, the bias goes first, whichever two were paired.
  Symbol Sum(Symbol x, Symbol y) {
    if (!b_.Definition(x, "aten::add.Tensor")) std::swap(x, y);
    if (const ir::Node* inner = b_.Definition(x, "aten::add.Tensor")) {
      const Symbol left = {inner->inputs[0]}, right = {inner->inputs[1]};
      if (b_.IsFixed(y) && !b_.IsFixed(right)) {
        if (IsConvolved(left)) return Plus(Plus(left, y), right);
        if (IsConvolved(right)) return Plus(Plus(right, y), left);
      }
      if (IsConvolved(y) && b_.IsFixed(right) && !IsConvolved(left) &&
          !b_.Definition(left, "aten::mul.Tensor")) {
        return Plus(Plus(y, right), left);
      }
    }
    return b_.IsFixed(x) ? Plus(y, x) : Plus(x, y);
  }

  std::optional<double> Number(Symbol symbol) const {
    const Value* constant = b_.ConstantOf(symbol);
    if (!constant || !IsFloating(dtype_)) return std::nullopt;
    const Tensor& tensor = constant->AsTensor();
    if (tensor.dtype() != DType::kFloat32 || tensor.sizes() != Dims{1}) return std::nullopt;
    return *tensor.data<float>();
  }

  Symbol Extreme(Mode mode, Symbol x, Symbol y) {
    if (Number(x)) std::swap(x, y);
    const std::optional<double> bound = Number(y);
    if (!bound) return b_.Call(mode == Max ? "aten::maximum" : "aten::minimum", {x, y});
    if (mode == Max) return b_.Call("aten::clamp", {x, *bound});
    if (const ir::Node* relu = b_.Definition(x, "aten::relu"))
      return b_.Call("aten::clamp", {Symbol{relu->inputs[0]}, 0.0, *bound});
    const ir::Node* clamp = b_.Definition(x, "aten::clamp");
    if (clamp && b_.ConstantOf({clamp->inputs[2]})->is_none())
      return b_.Call("aten::clamp", {Symbol{clamp->inputs[0]}, Symbol{clamp->inputs[1]}, *bound});
    return b_.Call("aten::clamp", {x, Value(), *bound});
  }

  Builder& b_;
  DType dtype_;
};

Variable Compute(Builder& b, Mode mode, const Variables& in, ElementType result) {
  MRT_REQUIRE(OperandCount(mode) != 0, kUnsupported, "mrt lacks the elementwise mode ",
              static_cast<uint32_t>(mode), " ", wire::EnumNameMode(mode));
  MRT_CHECK_FILE(in.size() == OperandCount(mode), wire::EnumNameMode(mode), " cannot take ",
                 in.size(), " operands");
  std::vector<Symbol> operands;
  operands.reserve(in.size());
  for (const Variable& each : in) operands.push_back(b.Real(each));
  const bool is_real = result.is_quantized() || IsFloating(result.stored);
  return b.Store(Arithmetic(b, is_real ? DType::kFloat32 : result.stored).Apply(mode, operands),
                 result);
}

}  // namespace

Variable LowerElemwise(Builder& b, const Step& step, const Variables& in) {
  ElementType type = in[0].type;
  for (const Variable& each : in) {
    MRT_CHECK_FILE(each.type.is_quantized() == type.is_quantized(),
                   "only some operands are quantized");
    if (!type.is_quantized()) type.stored = PromoteTypes(type.stored, each.type.stored);
  }
  return Compute(b, step.get<wire::ElemwiseT>().mode, in, type);
}

Variable LowerMultiType(Builder& b, const Step& step, const Variables& in) {
  const uint32_t number = step.get<wire::ElemwiseMultiTypeT>().mode;
  const std::optional<Mode> mode = PlainMode(number);
  MRT_REQUIRE(mode, kUnsupported, "mrt lacks ElemwiseMultiType's mode ", number);
  const ElementType usual = {number == 0                ? DType::kInt32
                             : number >= kFirstBoolMode ? DType::kBool
                                                        : DType::kFloat32};
  return Compute(b, *mode, in, step.output_type.value_or(usual));
}

Variable LowerTypeCvt(Builder& b, const Variable& x, ElementType type) {
  if (x.type == type) return x;
  const Symbol source = x.type.is_quantized() ? b.Real(x) : x.symbol;
  if (type.is_quantized()) return b.Store(source, type);
  return {b.Cast(source, type.stored), type};
}

}  // namespace mrt::megengine
