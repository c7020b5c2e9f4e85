// Operators that are short formulas.
#include <limits>

#include "cc/runtime/recording/composite.h"

namespace mrt {
namespace {

std::vector<Tensor> AddScaled(Composite& c) {
  const Tensor term =
      c(c.name() == "addcmul" ? "mul.Tensor" : "div.Tensor", {c["tensor1"], c["tensor2"]});
  return {c("add.Tensor", {c.input(), term, c["value"]})};
}

std::vector<Tensor> Interpolate(Composite& c) {
  const Tensor way = c("sub.Tensor", {c["end"], c.input()});
  const Tensor part = c(c["weight"].is_number() ? "mul.Scalar" : "mul.Tensor", {way, c["weight"]});
  return {c("add.Tensor", {c.input(), part})};
}

std::vector<Tensor> GatedLinearUnit(Composite& c) {
  const Value halves = c.Step("chunk", {c.input(), 2, c["dim"]});
  return {c("mul.Tensor", {halves.ItemAt(0), c("sigmoid", {halves.ItemAt(1)})})};
}

std::vector<Tensor> Threshold(Composite& c) {
  return {c("masked_fill.Scalar",
            {c.input(), c("le.Scalar", {c.input(), c["threshold"]}), c["value"]})};
}

std::vector<Tensor> OuterProduct(Composite& c) {
  return {c("mul.Tensor", {c("unsqueeze", {c.input(), 1}), c["vec2"]})};
}

std::vector<Tensor> RmsNorm(Composite& c) {
  if (c.input().dtype() != DType::kFloat32) return {};  // Squares of halves overflow.
  Dims axes;
  while (axes.size() < c["normalized_shape"].AsInts().size()) axes.push_back(-1 - std::ssize(axes));
  const Value epsilon = c["eps"].is_none() ? std::numeric_limits<float>::epsilon() : c["eps"];
  const Tensor power = c("mean.dim", {c("square", {c.input()}), Value::NewIntList(axes), true});
  const Tensor x = c("mul.Tensor", {c.input(), c("rsqrt", {c("add.Scalar", {power, epsilon})})});
  return {c["weight"].is_none() ? x : c("mul.Tensor", {x, c["weight"]})};
}

constexpr CompositeRule kFormulaComposites[] = {
    {"addcmul addcdiv ", AddScaled}, {"lerp.Scalar lerp.Tensor ", Interpolate},
    {"glu ", GatedLinearUnit},       {"threshold ", Threshold},
    {"outer ", OuterProduct},        {"rms_norm ", RmsNorm},
};

}  // namespace

std::span<const CompositeRule> FormulaComposites() { return kFormulaComposites; }

}  // namespace mrt
