// The steps of a fast Fourier transform, on sequences that lie side by side so that each lane of a
// vector has its own. No product is fused, so a result depends neither on the tier nor on how many
// sequences there are.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

template <typename T>
struct SplitComplex {
  SplitComplex operator+(int64_t offset) const { return {real + offset, imaginary + offset}; }

  T* real;
  T* imaginary;
};

// A piece of one step of Stockham's algorithm, by which `stride` interleaved sequences of
// `radix * part` elements become `radix` times as many sequences of `part` elements.
template <typename T>
struct FourierPass {
  SplitComplex<T> from;
  SplitComplex<T> to;
  SplitComplex<T> roots;  // The one at k * root_step is exp(-2 pi i k / (radix * part)).
  int64_t root_step;
  int64_t radix;  // 2, 4 or odd.
  int64_t part;
  int64_t stride;
  int64_t begin, end;  // The piece's elements, of `part`.
  int64_t count;       // Its sequences, of `stride`.
};

// Between the transform of a real sequence of 2 * half elements, and that of its even elements plus
// i times its odd ones. Both sides have half + 1 elements, of which a piece does those from `begin`
// to `end` and their mirror images.
template <typename T>
struct FourierFold {
  SplitComplex<T> from;
  SplitComplex<T> to;
  SplitComplex<T> roots;  // exp(-pi i k / half)
  int64_t half;
  int64_t count;  // Of sequences.
  int64_t begin, end;
  T scale;
};

extern const Kernel<int64_t()> FourierLanes;  // How many sequences of floats fill a vector.
extern const Kernel<void(const FourierPass<float>& pass)> PassOverFloats;
extern const Kernel<void(const FourierPass<double>& pass)> PassOverDoubles;
extern const Kernel<void(const FourierFold<float>& fold)> FoldFloats;
extern const Kernel<void(const FourierFold<double>& fold)> FoldDoubles;

}  // namespace mrt::kernels
