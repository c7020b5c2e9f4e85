#include "cc/ops/spectral/fft.h"

#include <algorithm>
#include <bit>
#include <numbers>

namespace mrt::ops {
namespace {

constexpr int64_t kLargestRadix = 31;

// std::complex's product pays for a check on infinities.
Complex128 Times(Complex128 a, Complex128 b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

Complex128 TimesMinusI(Complex128 a) { return {a.imag(), -a.real()}; }

// exp(-2 pi i k / n), exact at the quarter turns.
Complex128 Root(int64_t k, int64_t n) {
  Complex128 root = std::polar(1.0, -std::numbers::pi / 2 * static_cast<double>(4 * k % n) / n);
  for (int64_t quarter = 4 * k / n; quarter > 0; --quarter) root = TimesMinusI(root);
  return root;
}

Scratch<Complex128> Roots(Context& context, int64_t count, int64_t n) {
  Scratch<Complex128> roots = context.AllocateScratch<Complex128>(count);
  Pacer(context).Repeat(count, [&](int64_t k) { roots[k] = Root(k, n); });
  return roots;
}

// One step of Stockham's algorithm: `stride` interleaved sequences of `radix * part` elements
// become `radix` times as many sequences of `part` elements.
struct Pass {
  const Complex128* from;
  Complex128* to;
  const Complex128* roots;
  int64_t radix;
  int64_t part;
  int64_t stride;
};

// A kRadix of 0 serves any odd radix.
template <int64_t kRadix>
void RunPass(Pacer& pacer, Pass pass) {
  const int64_t radix = kRadix == 0 ? pass.radix : kRadix;
  const int64_t gap = pass.part * pass.stride;
  for (int64_t p = 0; p < pass.part; ++p) {
    pacer.Repeat(pass.stride, [&](int64_t q) {
      const Complex128* x = pass.from + p * pass.stride + q;
      Complex128* y = pass.to + radix * p * pass.stride + q;
      const auto put = [&](int64_t k, Complex128 value) {
        y[k * pass.stride] = Times(value, pass.roots[k * p * pass.stride]);
      };
      if constexpr (kRadix == 2) {
        y[0] = x[0] + x[gap];
        put(1, x[0] - x[gap]);
      } else if constexpr (kRadix == 4) {
        const Complex128 even_sum = x[0] + x[2 * gap];
        const Complex128 even_difference = x[0] - x[2 * gap];
        const Complex128 odd_sum = x[gap] + x[3 * gap];
        const Complex128 odd_difference = TimesMinusI(x[gap] - x[3 * gap]);
        y[0] = even_sum + odd_sum;
        put(1, even_difference + odd_difference);
        put(2, even_sum - odd_sum);
        put(3, even_difference - odd_difference);
      } else {
        // Opposite frequencies share their cosine and sine parts.
        Complex128 sum = x[0];
        for (int64_t k = 1; 2 * k < radix; ++k) {
          Complex128 cosines = x[0];
          Complex128 sines = 0;
          for (int64_t j = 1; 2 * j < radix; ++j) {
            const Complex128 root = pass.roots[j * k % radix * gap];
            cosines += root.real() * (x[j * gap] + x[(radix - j) * gap]);
            sines -= root.imag() * (x[j * gap] - x[(radix - j) * gap]);
          }
          sum += x[k * gap] + x[(radix - k) * gap];
          put(k, cosines + TimesMinusI(sines));
          put(radix - k, cosines - TimesMinusI(sines));
        }
        y[0] = sum;
      }
    });
  }
}

}  // namespace

Fft::Fft(Context& context, int64_t length) : length_(length) {
  int64_t rest = length;
  for (; rest % 4 == 0; rest /= 4) radices_.push_back(4);
  for (int64_t radix = 2; radix <= kLargestRadix; ++radix) {
    for (; rest % radix == 0; rest /= radix) radices_.push_back(radix);
  }
  if (rest == 1) {
    roots_ = Roots(context, length, length);
  } else {
    PrepareChirp(context);
  }
}

void Fft::Transform(Pacer& pacer, Complex128* data, Complex128* work) const {
  padded_ ? TransformByChirp(pacer, data, work) : TransformByFactors(pacer, data, work);
}

void Fft::TransformByFactors(Pacer& pacer, Complex128* data, Complex128* work) const {
  Complex128* current = data;
  int64_t stride = 1;
  for (const int64_t radix : radices_) {
    const auto run = radix == 4   ? RunPass<4>
                     : radix == 2 ? RunPass<2>
                     : radix == 3 ? RunPass<3>
                     : radix == 5 ? RunPass<5>
                                  : RunPass<0>;
    run(pacer, {current, work, roots_.data(), radix, length_ / (stride * radix), stride});
    std::swap(current, work);
    stride *= radix;
  }
  if (current != data) pacer.Repeat(length_, [&](int64_t k) { data[k] = current[k]; });
}

// Bluestein's algorithm: since 2jk = j^2 + k^2 - (k - j)^2, the transform is a convolution with a
// chirp, which may be padded to any convenient length.
void Fft::PrepareChirp(Context& context) {
  chirp_ = context.AllocateScratch<Complex128>(length_);
  const auto padded = static_cast<int64_t>(std::bit_ceil<uint64_t>(2 * length_ - 1));
  padded_ = std::make_unique<Fft>(context, padded);
  chirp_spectrum_ = context.AllocateScratch<Complex128>(padded);
  Pacer pacer(context);
  pacer.Repeat(padded, [&](int64_t k) { chirp_spectrum_[k] = 0; });
  for (int64_t k = 0, square = 0; k < length_; square = (square + 2 * k++ + 1) % (2 * length_)) {
    pacer.Count();
    chirp_[k] = Root(square, 2 * length_);
    chirp_spectrum_[k] = chirp_spectrum_[(padded - k) % padded] =
        std::conj(chirp_[k]) / static_cast<double>(padded);
  }
  padded_->Transform(pacer, chirp_spectrum_.data(),
                     context.AllocateScratch<Complex128>(padded).data());
}

void Fft::TransformByChirp(Pacer& pacer, Complex128* data, Complex128* work) const {
  const int64_t padded = padded_->length_;
  pacer.Repeat(padded, [&](int64_t k) { work[k] = k < length_ ? Times(data[k], chirp_[k]) : 0; });
  padded_->Transform(pacer, work, work + padded);
  pacer.Repeat(padded, [&](int64_t k) { work[k] = std::conj(Times(work[k], chirp_spectrum_[k])); });
  padded_->Transform(pacer, work, work + padded);
  pacer.Repeat(length_, [&](int64_t k) { data[k] = Times(std::conj(work[k]), chirp_[k]); });
}

RealFft::RealFft(Context& context, int64_t length)
    : length_(length), complex_(context, length % 2 == 0 ? length / 2 : length) {
  if (length % 2 == 0) roots_ = Roots(context, length / 4 + 1, length);
}

void RealFft::Transform(Pacer& pacer, Complex128* data, Complex128* work) const {
  const int64_t half = length_ / 2;
  if (length_ % 2 != 0) {
    pacer.Repeat(length_, [&](int64_t k) { work[k] = reinterpret_cast<const double*>(data)[k]; });
    complex_.Transform(pacer, work, work + length_);
    pacer.Repeat(half + 1, [&](int64_t k) { data[k] = work[k]; });
    return;
  }
  // The even samples pose as real parts and the odd ones as imaginary parts; symmetry parts them
  // again.
  complex_.Transform(pacer, data, work);
  data[half] = data[0];
  pacer.Repeat(half / 2 + 1, [&](int64_t k) {
    const Complex128 mirrored = std::conj(data[half - k]);
    const Complex128 even = (data[k] + mirrored) / 2.0;
    const Complex128 odd = Times(TimesMinusI(data[k] - mirrored) / 2.0, roots_[k]);
    data[half - k] = std::conj(even - odd);
    data[k] = even + odd;
  });
}

}  // namespace mrt::ops
