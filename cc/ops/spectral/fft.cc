#include "cc/ops/spectral/fft.h"

#include <algorithm>
#include <bit>
#include <numbers>

#include "cc/core/complex.h"
#include "cc/kernels/wide_vectors.h"

namespace mrt::ops {
namespace {

using kernels::SplitComplex;

constexpr int64_t kLargestRadix = 31;
constexpr int64_t kPiece = 1 << 14;  // Butterflies between two looks at the clock.

void Run(const kernels::FourierPass<float>& pass) { kernels::PassOverFloats(pass); }
void Run(const kernels::FourierPass<double>& pass) { kernels::PassOverDoubles(pass); }
void Run(const kernels::FourierFold<float>& fold) { kernels::FoldFloats(fold); }
void Run(const kernels::FourierFold<double>& fold) { kernels::FoldDoubles(fold); }

// exp(-2 pi i k / n), exact at the quarter turns.
Complex128 Root(int64_t k, int64_t n) {
  Complex128 root = std::polar(1.0, -std::numbers::pi / 2 * static_cast<double>(4 * k % n) / n);
  for (int64_t quarter = 4 * k / n; quarter > 0; --quarter) root = {root.imag(), -root.real()};
  return root;
}

template <typename T>
void Set(SplitComplex<T> element, Complex128 value) {
  *element.real = value.real();
  *element.imaginary = value.imag();
}

// Most are products of two, since a sine would cost more than the element's share of a transform.
template <typename T>
ComplexScratch<T> Roots(Context& context, int64_t count, int64_t n) {
  constexpr int64_t kFine = 32;
  ComplexScratch<T> roots(context, count);
  Complex128 fine[kFine], coarse;
  Pacer(context).Repeat(count, [&](int64_t k) {
    if (k < kFine) fine[k] = Root(k, n);
    if (k % kFine == 0) coarse = Root(k, n);
    const bool is_quarter = 4 * k == n || 2 * k == n || 4 * k == 3 * n;
    Set(roots.get() + k, is_quarter ? Root(k, n) : coarse * fine[k % kFine]);
  });
  return roots;
}

// Multiplies element k of every sequence by factor k.
template <typename T>
void Modulate(Pacer& pacer, const FftBatch<T>& sequences, SplitComplex<T> factors, int64_t length) {
  pacer.Repeat(length, [&, count = sequences.count](int64_t k) {
    const T cosine = factors.real[k], sine = factors.imaginary[k];
    const SplitComplex<T> z = sequences.data + k * count;
#pragma clang loop unroll(disable) interleave_count(1)
    for (int64_t i = 0; i < count; ++i) {
      const T real = z.real[i], imaginary = z.imaginary[i];
      z.real[i] = real * cosine - imaginary * sine;
      z.imaginary[i] = real * sine + imaginary * cosine;
    }
  });
}

}  // namespace

template <typename T>
void FftBatch<T>::Scale(int64_t length, T real, T imaginary) const {
  const auto scale = [](T* parts, int64_t size, T factor) {
    for (int64_t i = 0; i < size; ++i) parts[i] *= factor;
  };
  if (real != 1) kernels::WithWideVectors(scale, data.real, length * count, real);
  if (imaginary != 1) kernels::WithWideVectors(scale, data.imaginary, length * count, imaginary);
}

template <typename T>
Fft<T>::Fft(Context& context, int64_t length) : length_(length) {
  int64_t rest = length;
  for (; rest % 4 == 0; rest /= 4) radices_.push_back(4);
  for (int64_t radix = 2; radix <= kLargestRadix; ++radix) {
    for (; rest % radix == 0; rest /= radix) radices_.push_back(radix);
  }
  if (rest == 1) {
    roots_ = Roots<T>(context, length, length);
  } else {
    PrepareChirp(context);
  }
}

template <typename T>
void Fft<T>::Transform(Pacer& pacer, FftBatch<T>& sequences) const {
  padded_ ? TransformByChirp(pacer, sequences) : TransformByFactors(pacer, sequences);
}

template <typename T>
void Fft<T>::TransformByFactors(Pacer& pacer, FftBatch<T>& sequences) const {
  int64_t done = 1;
  for (const int64_t radix : radices_) {
    const int64_t part = length_ / (done * radix), stride = done * sequences.count;
    const int64_t height = DivideRoundingUp(kPiece, stride);
    for (int64_t begin = 0; begin < part; begin += height) {
      const int64_t end = std::min(begin + height, part);
      for (int64_t first = 0; first < stride; first += kPiece) {
        const int64_t count = std::min(kPiece, stride - first);
        pacer.Count((end - begin) * count);
        Run(kernels::FourierPass<T>{sequences.data + first, sequences.spare + first, roots_.get(),
                                    done, radix, part, stride, begin, end, count});
      }
    }
    std::swap(sequences.data, sequences.spare);
    done *= radix;
  }
}

// Bluestein's algorithm: since 2jk = j^2 + k^2 - (k - j)^2, the transform is a convolution with a
// chirp, which may be padded to any convenient length.
template <typename T>
void Fft<T>::PrepareChirp(Context& context) {
  const auto padded = static_cast<int64_t>(std::bit_ceil<uint64_t>(2 * length_ - 1));
  padded_ = std::make_unique<Fft>(context, padded);
  chirp_ = {context, length_};
  chirp_spectrum_ = {context, padded};
  const ComplexScratch<T> spare(context, padded);
  FftBatch<T> filter = {chirp_spectrum_.get(), spare.get(), 1};
  Pacer pacer(context);
  pacer.Repeat(padded, [&](int64_t k) { Set(filter.data + k, 0); });
  for (int64_t k = 0, square = 0; k < length_; square = (square + 2 * k++ + 1) % (2 * length_)) {
    pacer.Count();
    const Complex128 root = Root(square, 2 * length_);
    Set(chirp_.get() + k, root);
    for (const int64_t at : {k, (padded - k) % padded})
      Set(filter.data + at, std::conj(root) / static_cast<double>(padded));
  }
  padded_->Transform(pacer, filter);
  if (filter.data.real == spare.get().real) chirp_spectrum_ = spare;
}

template <typename T>
void Fft<T>::TransformByChirp(Pacer& pacer, FftBatch<T>& sequences) const {
  const int64_t padded = padded_->length_;
  Modulate(pacer, sequences, chirp_.get(), length_);
  for (T* parts : {sequences.data.real, sequences.data.imaginary})
    std::fill(parts + length_ * sequences.count, parts + padded * sequences.count, 0);
  padded_->Transform(pacer, sequences);
  Modulate(pacer, sequences, chirp_spectrum_.get(), padded);
  sequences.Scale(padded, 1, -1);
  padded_->Transform(pacer, sequences);
  sequences.Scale(length_, 1, -1);
  Modulate(pacer, sequences, chirp_.get(), length_);
}

template <typename T>
RealFft<T>::RealFft(Context& context, int64_t length)
    : length_(length), complex_(context, pairs_samples() ? length / 2 : length) {
  if (pairs_samples()) roots_ = Roots<T>(context, length / 4 + 1, length);
}

template <typename T>
void RealFft<T>::Fold(Pacer& pacer, FftBatch<T>& sequences, T scale) const {
  const int64_t half = length_ / 2, pairs = half / 2 + 1;
  for (int64_t begin = 0; begin < pairs; begin += kPiece) {
    const int64_t end = std::min(begin + kPiece, pairs);
    pacer.Count((end - begin) * sequences.count);
    Run(kernels::FourierFold<T>{sequences.data, sequences.spare, roots_.get(), half,
                                sequences.count, begin, end, scale});
  }
  std::swap(sequences.data, sequences.spare);
}

// The frequencies that are their own mirror images have no imaginary part, not even -0.
template <typename T>
void RealFft<T>::ClearRealFrequencies(const FftBatch<T>& sequences) const {
  for (const int64_t k : {int64_t{0}, pairs_samples() ? length_ / 2 : 0})
    std::fill_n(sequences.data.imaginary + k * sequences.count, sequences.count, 0);
}

template <typename T>
void RealFft<T>::ToSpectra(Pacer& pacer, FftBatch<T>& sequences) const {
  complex_.Transform(pacer, sequences);
  if (pairs_samples()) {
    for (T* parts : {sequences.data.real, sequences.data.imaginary})
      std::copy_n(parts, sequences.count, parts + length_ / 2 * sequences.count);
    Fold(pacer, sequences, 0.5);
  }
  ClearRealFrequencies(sequences);
}

template <typename T>
void RealFft<T>::FromSpectra(Pacer& pacer, FftBatch<T>& sequences) const {
  ClearRealFrequencies(sequences);
  if (pairs_samples()) {
    Fold(pacer, sequences, 1);
  } else {
    // A frequency adds as much to the real part as its mirror image would.
    const int64_t known = length_ / 2 + 1, count = sequences.count;
    FftBatch<T>{sequences.data + count, {}, count}.Scale(known - 1, 2, 2);
    for (T* parts : {sequences.data.real, sequences.data.imaginary})
      std::fill(parts + known * count, parts + length_ * count, 0);
  }
  complex_.Transform(pacer, sequences);
}

template struct FftBatch<float>;
template struct FftBatch<double>;
template class Fft<float>;
template class Fft<double>;
template class RealFft<float>;
template class RealFft<double>;

}  // namespace mrt::ops
