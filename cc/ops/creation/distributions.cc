#include "cc/ops/creation/distributions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "cc/kernels/transcendental.h"

namespace mrt::ops {
namespace {

// Up to this many events are simulated one by one.
constexpr double kFewEvents = 16;

}  // namespace

double DrawUniform(Context& context, int digits) {
  return static_cast<double>(context.RandomBits() >> (64 - digits)) /
         static_cast<double>(uint64_t{1} << digits);
}

uint64_t DrawInteger(Context& context, uint64_t largest) {
  if (largest == 0) return 0;
  while (true) {
    const uint64_t candidate = context.RandomBits() >> std::countl_zero(largest);
    if (candidate <= largest) return candidate;
  }
}

double DrawExponential(Context& context) { return -std::log(DrawUniform(context, 52) + 0x1p-53); }

// Box and Muller's transform.
double DrawNormal(Context& context) {
  const double radius = std::sqrt(2 * DrawExponential(context));
  return radius * std::cos(2 * std::numbers::pi * DrawUniform(context));
}

// The same in vectors, with both coordinates of each point.
void DrawNormals(Context& context, float mean, float deviation, float* to, int64_t count) {
  constexpr int64_t kMostPoints = 256;
  float radii[kMostPoints], angles[kMostPoints], points[2 * kMostPoints];
  for (; count > 0; count -= 2 * kMostPoints, to += 2 * kMostPoints) {
    context.CheckInterrupt();
    const int64_t wanted = std::min(count, 2 * kMostPoints), pairs = DivideRoundingUp(wanted, 2);
    for (int64_t i = 0; i < pairs; ++i) {
      const uint64_t bits = context.RandomBits();
      radii[i] = static_cast<float>(static_cast<int64_t>(bits >> 24) + 1) * 0x1p-40F;
      angles[i] = static_cast<float>(bits & 0xffffff) * (0x1p-23F * std::numbers::pi_v<float>);
    }
    kernels::Log(radii, radii, pairs);
    for (int64_t i = 0; i < pairs; ++i) radii[i] = deviation * std::sqrt(-2 * radii[i]);
    kernels::Polar(radii, angles, points, pairs);
    for (int64_t i = 0; i < wanted; ++i) to[i] = mean + points[i];
  }
}

// Marsaglia and Tsang's rejection method.
double DrawGamma(Context& context, double shape) {
  MRT_CHECK(shape >= 0 && std::isfinite(shape), "a gamma distribution cannot have shape ", shape);
  if (shape < 1) {
    const double larger = DrawGamma(context, shape + 1);
    return larger * std::exp(-DrawExponential(context) / shape);
  }
  const double d = shape - 1.0 / 3;
  while (true) {
    const double x = DrawNormal(context);
    const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
    if (v > 0 && -DrawExponential(context) < x * x / 2 + d * (1 - v + std::log(v))) return d * v;
  }
}

// The median of many uniform draws has a beta distribution, and settles half of them at once.
double DrawBinomial(Context& context, double trials, double probability) {
  MRT_CHECK(std::isfinite(trials), "a binomial distribution cannot have ", trials, " trials");
  double successes = 0;
  while (trials > kFewEvents) {
    const double rank = std::floor(trials / 2) + 1;
    const double below = DrawGamma(context, rank);
    const double median = below / (below + DrawGamma(context, trials + 1 - rank));
    if (median < probability) {
      successes += rank;
      trials -= rank;
      probability = (probability - median) / (1 - median);
    } else {
      trials = rank - 1;
      probability /= median;
    }
  }
  for (; trials >= 1; --trials) successes += DrawUniform(context) < probability ? 1 : 0;
  return successes;
}

// Counts arrivals in a stretch of time. The time of the n-th has a gamma distribution.
double DrawPoisson(Context& context, double rate) {
  MRT_CHECK(rate >= 0 && std::isfinite(rate), "a Poisson distribution cannot have rate ", rate);
  double arrivals = 0;
  while (rate > kFewEvents) {
    const double skipped = std::floor(rate * 0.875);
    const double time = DrawGamma(context, skipped);
    if (time >= rate) return arrivals + DrawBinomial(context, skipped - 1, rate / time);
    arrivals += skipped;
    rate -= time;
  }
  for (rate -= DrawExponential(context); rate > 0; rate -= DrawExponential(context)) ++arrivals;
  return arrivals;
}

}  // namespace mrt::ops
