// The forward discrete Fourier transform of one sequence, in O(n log n) for every length.
#pragma once

#include <memory>

#include "cc/core/complex.h"
#include "cc/ops/engine/pacer.h"

namespace mrt::ops {

// Holds the tables for one length. Any number of threads may use it at once.
class Fft {
 public:
  Fft(Context& context, int64_t length);

  // How many elements `work` must have.
  int64_t work_size() const { return padded_ ? 2 * padded_->length_ : length_; }

  void Transform(Pacer& pacer, Complex128* data, Complex128* work) const;

 private:
  void TransformByFactors(Pacer& pacer, Complex128* data, Complex128* work) const;
  void PrepareChirp(Context& context);
  void TransformByChirp(Pacer& pacer, Complex128* data, Complex128* work) const;

  int64_t length_;
  Dims radices_;
  Scratch<Complex128> roots_;  // Of unity.

  // Only for a length with a large prime factor, whose transform is done as a convolution.
  std::unique_ptr<Fft> padded_;
  Scratch<Complex128> chirp_;
  Scratch<Complex128> chirp_spectrum_;
};

// The same for real sequences. An even length costs a complex transform of half that.
class RealFft {
 public:
  RealFft(Context& context, int64_t length);

  int64_t work_size() const { return length_ + complex_.work_size(); }

  // Takes `length` doubles from the start of `data`, and leaves the first length / 2 + 1
  // frequencies.
  void Transform(Pacer& pacer, Complex128* data, Complex128* work) const;

 private:
  int64_t length_;
  Fft complex_;
  Scratch<Complex128> roots_;
};

}  // namespace mrt::ops
