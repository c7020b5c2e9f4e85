#include "cc/formats/megengine/writer/late_operators.h"

#include <cmath>

#include "cc/formats/megengine/lowering.h"
#include "cc/formats/megengine/modes.h"
#include "cc/formats/megengine/writer/editor.h"

namespace mrt::megengine {
namespace {

using enum wire::Mode;
using wire::Mode;

class Rewriter {
 public:
  Rewriter(Graph& graph, DType dtype) : e_(graph), dtype_(dtype) {}

  // The result is the output of the last step that was added.
  VariableId LateMode(Mode mode, const VariableIds& in) {
    const VariableId x = in[0], y = in[std::min<size_t>(1, in.size() - 1)];
    switch (mode) {
      case Neq:
        return Do(Sub, {N(1), Do(Eq, {x, y})});
      case IsNan:
        return LateMode(Neq, {x, x});
      case IsInf:
        return Do(Eq, {Do(Abs, {x}), N(INFINITY)});
      case Sinh:
        return Halved(Do(Sub, {Do(Expm1, {x}), Do(Expm1, {Do(Negate, {x})})}));
      case Cosh:
        return Halved(Do(Add, {Do(Exp, {x}), Do(Exp, {Do(Negate, {x})})}));
      case Tan:
        return Do(TrueDiv, {Do(Sin, {x}), Do(Cos, {x})});
      case Asinh:  // Of the magnitude, where nothing cancels.
        return Do(Mul, {LateMode(Sign, {x}), LogOfSumWithRoot(Do(Abs, {x}), 1)});
      case Acosh:
        return LogOfSumWithRoot(x, -1);
      case Atanh:
        return Halved(Do(Sub, {Do(Log1p, {x}), Do(Log1p, {Do(Negate, {x})})}));
      case Prelu:
        return Do(Add, {Do(Mul, {Do(Min, {x, N(0)}), y}), Do(Relu, {x})});
      case Clip:
        return Do(Min, {Do(Max, {x, y}), in[2]});
      case Softplus:
        return Do(LogSumExp, {x, N(0)});
      case LogSigmoid:
        return Do(Negate, {LateMode(Softplus, {Do(Negate, {x})})});
      case Relu6:
        return Do(Min, {Do(Relu, {x}), N(6)});
      case HSigmoid:
        return Do(TrueDiv, {LateMode(Relu6, {Do(Add, {x, N(3)})}), N(6)});
      case Sqrt:
        return Do(Pow, {x, N(0.5)});
      case Square:
        return Do(Mul, {x, x});
      case Sign:
        return Do(Sub, {Do(Lt, {N(0), x}), Do(Lt, {x, N(0)})});
      default:
        return Do(mode, in);
    }
  }

  VariableId Test(Mode mode, VariableIds in, const Variables& variables) {
    for (VariableId& x : in) x = e_.Cast(x, variables[x].type.stored, dtype_);
    return e_.Cast(LateMode(mode, in), dtype_, DType::kBool);
  }

  VariableId GroupNorm(const Step& step) {
    const auto& p = step.get<wire::GroupNormT>();
    MRT_REQUIRE(p.layout == wire::Layout::NCHW, kUnsupported, "cannot write a norm in NHWC");
    const VariableId shape = e_.Shape(step.inputs[0]), rest = e_.Ints({-1});
    const VariableId by_channel = e_.Concat({e_.Slice(shape, 0, 0, 2), rest}, 0);
    const VariableId by_group =
        step.kind == Kind::kInstanceNorm
            ? by_channel
            : e_.Concat({e_.Slice(shape, 0, 0, 1), e_.Ints({p.groups, -1})}, 0);
    const VariableId y = Normalized(e_.Reshape(step.inputs[0], by_group, 2), 2, p.epsilon);
    return e_.Reshape(Scaled(e_.Reshape(y, by_channel, 2), step), shape);
  }

  VariableId GeneralNorm(const Step& step) {
    const auto& p = step.get<wire::GeneralNormT>();
    const int64_t first = p.first_axis;
    const VariableId shape = e_.Shape(step.inputs[0]);
    const VariableId count =
        e_.Reduce(wire::Reduction::Product, e_.Slice(shape, 0, first, p.end_axis), 0);
    VariableIds sizes = {count, e_.Ints({-1})};
    if (first > 0) sizes.insert(sizes.begin(), e_.Slice(shape, 0, 0, first));
    const VariableId x = e_.Reshape(step.inputs[0], e_.Concat(sizes, 0), first + 1);
    return e_.Reshape(Scaled(Normalized(x, first, p.epsilon), step), shape);
  }

 private:
  VariableId Do(Mode mode, VariableIds operands) { return e_.Elemwise(mode, std::move(operands)); }
  VariableId N(double number) { return e_.Number(number, dtype_); }
  VariableId Halved(VariableId x) { return Do(Mul, {x, N(0.5)}); }

  // log(x + sqrt(x^2 + addend))
  VariableId LogOfSumWithRoot(VariableId x, double addend) {
    return Do(Log, {Do(Add, {x, LateMode(Sqrt, {Do(Add, {Do(Mul, {x, x}), N(addend)})})})});
  }

  VariableId Normalized(VariableId x, int64_t axis, float epsilon) {
    const VariableId centred = Do(Sub, {x, e_.Reduce(wire::Reduction::Mean, x, axis)});
    const VariableId variance = e_.Reduce(wire::Reduction::Mean, Do(Mul, {centred, centred}), axis);
    return Do(Mul, {centred, Do(Pow, {Do(Add, {variance, N(epsilon)}), N(-0.5)})});
  }

  // Along the last axis but one.
  VariableId Scaled(VariableId x, const Step& step) {
    if (step.inputs.size() < 3) return x;
    const auto column = [&](size_t input) { return e_.Reshape(step.inputs[input], Dims{-1, 1}); };
    return Do(Add, {Do(Mul, {x, column(1)}), column(2)});
  }

  Editor e_;
  DType dtype_;
};

// Returns whether it has added steps to stand for this one.
bool Rewrite(Graph& graph, const Step& step, const Variables& variables) {
  if (step.inputs.empty()) return false;
  const DType dtype = variables[step.inputs[0]].type.stored;
  const wire::ElemwiseT* plain = step.parameters.AsElemwise();
  const wire::ElemwiseMultiTypeT* multi = step.parameters.AsElemwiseMultiType();
  if (plain && plain->mode > CondLtMov) {
    Rewriter(graph, dtype).LateMode(plain->mode, step.inputs);
  } else if (multi && multi->mode >= kFirstBoolMode) {
    Rewriter(graph, dtype == DType::kBool ? DType::kInt32 : dtype)
        .Test(*PlainMode(multi->mode), step.inputs, variables);
  } else if (step.kind == Kind::kGroupNorm || step.kind == Kind::kInstanceNorm) {
    Rewriter(graph, dtype).GroupNorm(step);
  } else if (step.kind == Kind::kGeneralNorm) {
    Rewriter(graph, dtype).GeneralNorm(step);
  } else {
    return false;
  }
  return true;
}

}  // namespace

void RewriteLateOperators(Graph& graph, OperatorSet& operators) {
  // Lowering works out the type of each variable.
  ir::Function unused;
  Builder builder(operators, unused);
  const Variables variables =
      LowerGraph(builder, graph, [&](const Step&) { return Symbol{unused.NewVar()}; });

  for (Step& step : std::exchange(graph.steps, {})) {
    if (!Rewrite(graph, step, variables)) {
      graph.steps.push_back(std::move(step));
      continue;
    }
    graph.steps.back().name = step.name;
    graph.steps.back().outputs = {step.outputs[0]};
  }
}

}  // namespace mrt::megengine
