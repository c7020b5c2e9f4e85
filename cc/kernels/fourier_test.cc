#include "cc/kernels/fourier.h"

#include <complex>

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Fourier);

using Number = std::complex<double>;

struct Sequences {
  explicit Sequences(int64_t size) : real(RandomFloats(size)), imaginary(RandomFloats(size)) {}
  operator SplitComplex<float>() const { return {real.data(), imaginary.data()}; }
  Number operator[](int64_t i) const { return {real[i], imaginary[i]}; }

  Guarded<float> real, imaginary;
};

Number RootOfUnity(int64_t k, int64_t n) { return std::polar(1.0, -2 * M_PI * k / n); }

Sequences RootsOfUnity(int64_t n) {
  Sequences roots(n);
  for (int64_t k = 0; k < n; ++k) {
    roots.real[k] = RootOfUnity(k, n).real();
    roots.imaginary[k] = RootOfUnity(k, n).imag();
  }
  return roots;
}

TEST_P(Fourier, TwoPassesAndAFoldTransformRealSequences) {
  for (const int64_t radix : {2, 3, 4, 5, 7}) {
    for (const int64_t count : {1, 3, 5, 16, 19}) {
      const int64_t half = 4 * radix;
      const Sequences x((half + 1) * count), y((half + 1) * count), z((half + 1) * count);
      const Sequences roots = RootsOfUnity(2 * half);
      PassOverFloats({x, y, roots, 2, radix, 4, count, 0, 4, count});
      PassOverFloats({y, z, roots, 2 * radix, 4, 1, radix * count, 0, 1, radix * count});
      std::copy_n(z.real.begin(), count, z.real.end() - count);
      std::copy_n(z.imaginary.begin(), count, z.imaginary.end() - count);
      FoldFloats({z, y, roots, half, count, 0, half / 2 + 1, 0.5F});
      for (int64_t i = 0; i < (half + 1) * count; ++i) {
        Number expected = 0;
        for (int64_t j = 0; j < 2 * half; ++j) {
          const double sample = (j % 2 == 0 ? x.real : x.imaginary)[j / 2 * count + i % count];
          expected += sample * RootOfUnity(j * (i / count), 2 * half);
        }
        ASSERT_LT(std::abs(y[i] - expected), 4e-6) << radix << " " << count << " " << i;
      }
    }
  }
}

}  // namespace
}  // namespace mrt::kernels
