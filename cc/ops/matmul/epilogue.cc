#include "cc/ops/matmul/epilogue.h"

#include <algorithm>
#include <cmath>

#include "cc/ops/elementwise/activation.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/layer/packed_weights.h"

namespace mrt::ops {

using kernels::Activation;

Activation ActivationNamed(std::string_view name, double a, double b) {
  if (name == "none") return {};
  // In the order of Activation::Kind.
  static constexpr std::string_view kNames[] = {
      "clamp", "leaky_relu", "hardswish", "hardsigmoid", "silu", "sigmoid",
      "tanh",  "gelu",       "gelu_tanh", "mish",        "elu"};
  const auto* found = std::ranges::find(kNames, name);
  MRT_CHECK(found != std::end(kNames), "there is no activation named '", name, "'");
  MRT_CHECK(name != "clamp" || !std::isunordered(a, b),
            "the bounds of a fused clamp may not be NaN");
  return {static_cast<Activation::Kind>(found - kNames), static_cast<float>(a),
          static_cast<float>(b)};
}

Activation ActivationNamed(std::string_view name, const Value& a, double b, int64_t channels) {
  if (name != "prelu") return ActivationNamed(name, a.AsFloat(), b);
  return {.kind = Activation::kPrelu,
          .slopes = CheckStored(a.AsTensor(), DType::kFloat32, {channels}).data<float>()};
}

Tensor Epilogue::ApplyTo(Context& context, const Tensor& result) const {
  Tensor sum = residual ? Add(context, result, *residual) : result;
  switch (activation.kind) {
    case Activation::kClamp:
      return activation.Clamps()
                 ? Hardtanh(context, sum, std::min(activation.a, activation.b), activation.b)
                 : sum;
    case Activation::kLeakyRelu:
      return LeakyRelu(context, sum, activation.a);
    case Activation::kHardswish:
      return Hardswish(context, sum);
    case Activation::kHardsigmoid:
      return Hardsigmoid(context, sum);
    case Activation::kSilu:
      return Silu(context, sum);
    case Activation::kSigmoid:
      return Sigmoid(context, sum);
    case Activation::kTanh:
      return Tanh(context, sum);
    case Activation::kGelu:
      return Gelu(context, sum);
    case Activation::kGeluTanh:
      return Gelu(context, sum, "tanh");
    case Activation::kMish:
      return Mish(context, sum);
    case Activation::kElu:
      return Elu(context, sum, activation.a);
    case Activation::kPrelu:
      break;
  }
  Fail(ErrorCode::kUnsupported, "prelu cannot follow a sum that is broadcast");
}

}  // namespace mrt::ops
