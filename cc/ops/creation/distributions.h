// Single draws from the session's random bits. They follow PyTorch's distributions, but not its
// sequence of numbers. <random> would give different numbers with each standard library.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

// In [0, 1), and a multiple of 2^-digits, so that a narrower float does not round it up to 1.
double DrawUniform(Context& context, int digits = 53);

// From 0 to `largest`, inclusive.
uint64_t DrawInteger(Context& context, uint64_t largest);

double DrawNormal(Context& context);
void DrawNormals(Context& context, float mean, float deviation, float* to, int64_t count);
double DrawExponential(Context& context);  // Never zero.
double DrawGamma(Context& context, double shape);
double DrawBinomial(Context& context, double trials, double probability);
double DrawPoisson(Context& context, double rate);

}  // namespace mrt::ops
