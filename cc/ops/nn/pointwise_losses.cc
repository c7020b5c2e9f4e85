// Losses that compare each element with its target.
#include <cmath>
#include <numbers>

#include "cc/kernels/transcendental.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/transcendental.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/nn/loss.h"
#include "cc/ops/nn/nn.h"
#include "cc/ops/nn/rows.h"

namespace mrt::ops {
namespace {

// Losses are rare on a device, so those with logarithms share one loop in double. The result is
// laid out as the first operand, so the target comes first where it does in PyTorch's formula.
Tensor Losses(Context& context, const Tensor& a, const Tensor& b,
              FunctionRef<double(double, double)> loss) {
  return MapFloating<double>(context, loss, a, b);
}

Tensor Weighted(Context& context, const Tensor& losses, const OptionalTensor& weight) {
  return weight ? Mul(context, losses, weight->BroadcastTo(losses.sizes())) : losses;
}

// log(1 + e^(x * sign)), in the dtype that x computes in.
Tensor SoftplusOf(Context& context, const Tensor& x, float sign) {
  const auto kernel = [sign](const float* from, float* to, int64_t count) {
    kernels::Multiply(from, 1, &sign, 0, to, count);
    kernels::Softplus(to, to, count, 1, INFINITY);
  };
  const auto softplus = [sign]<typename T>(T value) -> T { return LogAddExp(value * sign, 0); };
  return MapAs<float, double>(context, LayerDType(x), Vectorized(kernel, softplus), x);
}

// Quadratic within `beta` of zero, and linear beyond.
Tensor SmoothDistance(Context& context, const Tensor& input, const Tensor& target,
                      int64_t reduction, double beta, double scale) {
  const auto distance = [=]<typename T>(T x, T y) {
    const T gap = std::abs(x - y), width = static_cast<T>(beta);
    const T near = gap * gap / (2 * width), far = gap - width / 2;
    return static_cast<T>(scale) * (gap < width ? near : far);
  };
  return ReduceLoss(context, MapFloating<float, double>(context, distance, input, target),
                    reduction);
}

Tensor BinaryCrossEntropy(Context& context, const Tensor& input, const Tensor& target,
                          const OptionalTensor& weight, int64_t reduction) {
  MRT_CHECK(input.sizes() == target.sizes(), "a target of ", target, " does not fit ", input);
  const Tensor losses = Losses(context, input, target, [](double p, double y) {
    MRT_CHECK(p >= 0 && p <= 1 && y >= 0 && y <= 1, "inputs and targets must be between 0 and 1");
    constexpr double kLowestLog = -100;
    return (y - 1) * std::max(std::log1p(-p), kLowestLog) - y * std::max(std::log(p), kLowestLog);
  });
  return ReduceLoss(context, Weighted(context, losses, weight), reduction);
}

Tensor BinaryCrossEntropyWithLogits(Context& context, const Tensor& input, const Tensor& target,
                                    const OptionalTensor& weight,
                                    const OptionalTensor& positive_weight, int64_t reduction) {
  const DType dtype = CommonDType({input, target});
  const Tensor positive = Mul(context, target, SoftplusOf(context, input, -1));
  const Tensor negative =
      Mul(context, Sub(context, 1, ToDType(context, target, ArithmeticDType(dtype))),
          SoftplusOf(context, input, 1));
  const Tensor losses = Weighted(
      context, Add(context, Weighted(context, positive, positive_weight), negative), weight);
  return ReduceLoss(context, ToDType(context, losses, dtype), reduction);
}

Tensor PoissonLoss(Context& context, const Tensor& input, const Tensor& target, bool log_input,
                   bool full, double epsilon, int64_t reduction) {
  const DType dtype = FloatingDType(CommonDType({input, target}));
  const Tensor x = ToDType(context, input, ArithmeticDType(dtype));
  const Tensor rates = log_input ? Exp(context, x) : x;
  const Tensor logs = log_input ? x : Log(context, Add(context, x, epsilon));
  Tensor losses = Sub(context, rates, Mul(context, target, logs));
  if (full) {  // Stirling's approximation of log(y!).
    losses = Losses(context, losses, target, [](double loss, double y) {
      return y > 1 ? loss + y * std::log(y) - y + std::log(2 * std::numbers::pi * y) / 2 : loss;
    });
  }
  return ReduceLoss(context, ToDType(context, losses, dtype), reduction);
}

}  // namespace

MRT_OPERATOR("aten::binary_cross_entropy", BinaryCrossEntropy);
MRT_OPERATOR("aten::binary_cross_entropy_with_logits", BinaryCrossEntropyWithLogits);
MRT_OPERATOR("aten::poisson_nll_loss", PoissonLoss);

MRT_OPERATOR("aten::l1_loss",
             [](Context& context, const Tensor& input, const Tensor& target, int64_t reduction) {
               return ReduceLoss(context, Abs(context, Sub(context, input, target)), reduction);
             });

MRT_OPERATOR("aten::mse_loss",
             [](Context& context, const Tensor& input, const Tensor& target, int64_t reduction) {
               return ReduceLoss(context, Square(context, Sub(context, input, target)), reduction);
             });

MRT_OPERATOR("aten::smooth_l1_loss", [](Context& context, const Tensor& input, const Tensor& target,
                                        int64_t reduction, double beta) {
  MRT_CHECK(beta >= 0, "beta cannot be ", beta);
  return SmoothDistance(context, input, target, reduction, beta, 1);
});

MRT_OPERATOR("aten::huber_loss", [](Context& context, const Tensor& input, const Tensor& target,
                                    int64_t reduction, double delta) {
  MRT_CHECK(delta > 0, "delta cannot be ", delta);
  return SmoothDistance(context, input, target, reduction, delta, delta);
});

MRT_OPERATOR("aten::soft_margin_loss", [](Context& context, const Tensor& input,
                                          const Tensor& target, int64_t reduction) {
  const Tensor margins = Mul(context, input, target);
  return ReduceLoss(context, ToDType(context, SoftplusOf(context, margins, -1), margins.dtype()),
                    reduction);
});

MRT_OPERATOR("aten::kl_div", [](Context& context, const Tensor& input, const Tensor& target,
                                int64_t reduction, bool log_target) {
  const Tensor losses = Losses(context, target, input, [&](double y, double x) {
    return log_target ? std::exp(y) * (y - x) : (y == 0 ? 0 : y * std::log(y)) - y * x;
  });
  return ReduceLoss(context, losses, reduction);
});

MRT_OPERATOR("aten::hinge_embedding_loss", [](Context& context, const Tensor& input,
                                              const Tensor& target, double margin,
                                              int64_t reduction) {
  const auto hinge = [margin]<typename T>(T y, T x) {
    return (y != 1 ? kLarger(T(margin) - x, T(0)) : 0) + (y != -1 ? x : 0);
  };
  return ReduceLoss(context, MapFloating<float, double>(context, hinge, target, input), reduction);
});

MRT_OPERATOR("aten::margin_ranking_loss", [](Context& context, const Tensor& first,
                                             const Tensor& second, const Tensor& target,
                                             double margin, int64_t reduction) {
  MRT_CHECK(first.rank() == second.rank() && first.rank() == target.rank(), first, ", ", second,
            " and ", target, " differ in rank");
  MRT_REQUIRE(first.dtype() != DType::kUInt8, kUnsupported, "not implemented for uint8 tensors");
  const auto shortfall = [margin]<typename T>(T y, T lead) {
    return kLarger(T(margin) - y * lead, T(0));
  };
  return ReduceLoss(
      context, MapFloating<float, double>(context, shortfall, target, Sub(context, first, second)),
      reduction);
});

}  // namespace mrt::ops
