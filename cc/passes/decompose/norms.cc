#include <cmath>
#include <limits>

#include "cc/core/scalar.h"
#include "cc/passes/decompose/parts.h"

namespace mrt::passes {
namespace {

// With constant statistics, all but one product and one sum fold.
Results BatchNorm(Parts& c) {
  if (Scalar::From(c["training"].constant.value()).ToBool()) return {};
  const Part x = c.input();
  Part scale = c("rsqrt", {c("add", {c["running_var"], c["eps"]})});
  if (!c["weight"].is_none()) scale = c("mul", {scale, c["weight"]});
  Part shift = c("neg", {c("mul", {c["running_mean"], scale})});
  if (!c["bias"].is_none()) shift = c("add", {shift, c["bias"]});
  Dims by_channel(x.rank(), 1);
  by_channel[1] = x.size(1);
  return {c("addcmul", {c.Reshape(shift, by_channel), x, c.Reshape(scale, by_channel)})};
}

Results RmsNorm(Parts& c) {
  if (!c.input().facts.Is(DType::kFloat32)) return {};  // Squares of halves overflow.
  Dims axes;
  while (std::ssize(axes) < c["normalized_shape"].rank()) axes.push_back(-1 - std::ssize(axes));
  const Term epsilon =
      c["eps"].is_none() ? Term(double{std::numeric_limits<float>::epsilon()}) : c["eps"];
  const Part power = c("mean", {c("pow", {c.input(), 2}), axes, true});
  const Part x = c("mul", {c.input(), c("rsqrt", {c("add", {power, epsilon})})});
  return {c["weight"].is_none() ? x : c("mul", {x, c["weight"]})};
}

constexpr Decomposition kNormDecompositions[] = {{"batch_norm ", BatchNorm},
                                                 {"rms_norm ", RmsNorm}};

}  // namespace

std::span<const Decomposition> NormDecompositions() { return kNormDecompositions; }

}  // namespace mrt::passes
