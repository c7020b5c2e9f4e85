// The loops of kernels that apply a function of vectors to runs of floats.
#pragma once

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER

// The last vector goes through a buffer, and shares the loop's copy of the function.
template <typename Function>
HWY_INLINE void Map(const float* x, float* y, int64_t count, Function function) {
  const int64_t rest = count & (kLanes - 1), whole = count - rest;
  float buffer[kLanes];
  const float *from = x, *end = x + whole;
  float* to = y;
  MRT_NO_UNROLL for (int64_t left = rest;; left = 0) {
    MRT_NO_UNROLL for (; from != end; from += kLanes, to += kLanes) Store(function(Load(from)), to);
    if (left == 0) break;
    Store(Load(x + whole, rest), buffer);
    from = to = buffer, end = buffer + kLanes;
  }
  if (rest > 0) Store(Load(buffer), y + whole, rest);
}

template <typename Function>
HWY_INLINE void Zip(const float* a, int64_t a_step, const float* b, int64_t b_step, float* y,
                    int64_t count, Function function) {
  if (count == 0) return;
  // One number is read from a vector of its copies, which keeps choices out of the loop.
  float copies[2][kLanes];
  Store(Splat(*a), copies[0]);
  Store(Splat(*b), copies[1]);
  if (a_step == 0) a = copies[0];
  if (b_step == 0) b = copies[1];
  MRT_NO_UNROLL for (; count >= kLanes; count -= kLanes, a += a_step * kLanes, b += b_step * kLanes,
                                        y += kLanes) Store(function(Load(a), Load(b)), y);
  if (count > 0) Store(function(Load(a, count), Load(b, count)), y, count);
}

// These define a kernel by an expression of the vector x, or of a and b.
#define MRT_UNARY(name, expression)                                                   \
  HWY_NOINLINE void name(const float* input, float* output, int64_t count) {          \
    Map(input, output, count, [](Floats x) MRT_INLINE_LAMBDA { return expression; }); \
  }

#define MRT_BINARY(name, expression)                                                      \
  void name(const float* left, int64_t left_step, const float* right, int64_t right_step, \
            float* output, int64_t count) {                                               \
    Zip(left, left_step, right, right_step, output, count,                                \
        [](Floats a, Floats b) MRT_INLINE_LAMBDA { return expression; });                 \
  }

MRT_END_TIER
