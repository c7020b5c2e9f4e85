// The forward discrete Fourier transform, in O(n log n) for every length, of float or double.
#pragma once

#include <memory>

#include "cc/kernels/fourier.h"
#include "cc/ops/engine/pacer.h"

namespace mrt::ops {

// Sequences side by side: element k of each lies at k * count. A step reads `data`, writes `spare`,
// and swaps the two.
template <typename T>
struct FftBatch {
  // Multiplies the first `length` elements' real and imaginary parts by a factor each.
  void Scale(int64_t length, T real, T imaginary) const;

  kernels::SplitComplex<T> data;
  kernels::SplitComplex<T> spare;
  int64_t count;
};

template <typename T>
class ComplexScratch {
 public:
  ComplexScratch() = default;
  ComplexScratch(Context& context, int64_t size)
      : parts_(context.AllocateScratch<T>(CheckedMul(size, 2))), size_(size) {}

  kernels::SplitComplex<T> get() const { return {parts_.data(), parts_.data() + size_}; }

 private:
  Scratch<T> parts_;
  int64_t size_ = 0;
};

// Holds the tables for one length. Any number of threads may use it at once.
template <typename T>
class Fft {
 public:
  Fft(Context& context, int64_t length);

  // How many elements each sequence must have room for.
  int64_t room() const { return padded_ ? padded_->length_ : length_; }

  void Transform(Pacer& pacer, FftBatch<T>& sequences) const;

 private:
  void TransformByFactors(Pacer& pacer, FftBatch<T>& sequences) const;
  void PrepareChirp(Context& context);
  void TransformByChirp(Pacer& pacer, FftBatch<T>& sequences) const;

  int64_t length_;
  Dims radices_;
  ComplexScratch<T> roots_;  // Of unity.

  // Only for a length with a large prime factor, whose transform is done as a convolution.
  std::unique_ptr<Fft> padded_;
  ComplexScratch<T> chirp_;
  ComplexScratch<T> chirp_spectrum_;
};

// The same for real sequences, whose spectra are their first length / 2 + 1 frequencies. An even
// length costs a complex transform of half that.
template <typename T>
class RealFft {
 public:
  RealFft(Context& context, int64_t length);

  // If so, each two samples are one complex element. Otherwise samples are real parts.
  bool pairs_samples() const { return length_ % 2 == 0; }
  int64_t room() const { return complex_.room() + 1; }

  void ToSpectra(Pacer& pacer, FftBatch<T>& sequences) const;

  // Paired samples come out conjugated.
  void FromSpectra(Pacer& pacer, FftBatch<T>& sequences) const;

 private:
  void Fold(Pacer& pacer, FftBatch<T>& sequences, T scale) const;
  void ClearRealFrequencies(const FftBatch<T>& sequences) const;

  int64_t length_;
  Fft<T> complex_;
  ComplexScratch<T> roots_;
};

}  // namespace mrt::ops
