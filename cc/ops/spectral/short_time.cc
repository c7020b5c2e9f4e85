// The short-time Fourier transform and its inverse.
#include <cmath>

#include "cc/ops/copy/copy.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/shape/shape.h"
#include "cc/ops/spectral/transforms.h"

namespace mrt::ops {
namespace {

struct Framing {
  int64_t hop;
  int64_t window_length;
  Tensor window;  // Centred among zeros, to the length of a frame.
};

Framing FramingOf(Context& context, int64_t frame, std::optional<int64_t> hop,
                  std::optional<int64_t> window_length, const std::optional<Tensor>& window,
                  DType dtype) {
  const int64_t step = hop.value_or(frame / 4);
  const int64_t length = window_length.value_or(frame);
  MRT_CHECK(step > 0, "hop_length must be positive, not ", step);
  MRT_CHECK(length > 0 && length <= frame, "win_length must be from 1 to n_fft = ", frame, ", not ",
            length);
  MRT_CHECK(!window || window->sizes() == Dims{length}, "the window must have ", length,
            " elements, but is ", *window);
  const int64_t before = (frame - length) / 2;
  return {step, length,
          Pad(context, window ? *window : Full(context, RealDType(dtype), {length}, 1),
              {before, frame - length - before}, PadMode::kConstant)};
}

// Before PyTorch 2.0 a real signal gave pairs of floats unless the model asked otherwise.
Tensor Stft(Context& context, const Tensor& self, int64_t frame, std::optional<int64_t> hop,
            std::optional<int64_t> window_length, const std::optional<Tensor>& window, bool center,
            std::string_view pad_mode, bool normalized, std::optional<bool> onesided,
            std::optional<bool> return_complex, std::optional<bool> align_to_window) {
  MRT_CHECK(Category(self.dtype()) > 1 && (self.rank() == 1 || self.rank() == 2),
            "stft needs a float signal or a batch of them, not ", self);
  MRT_CHECK(!center || !align_to_window, "align_to_window applies only if center is false");
  const Framing framing = FramingOf(context, frame, hop, window_length, window, self.dtype());
  Tensor signal = self;
  if (center) {
    signal = Select(
        Pad(context, Unsqueeze(self, 0), {frame / 2, frame / 2}, PadModeNamed(pad_mode)), 0, 0);
  }
  MRT_CHECK(frame <= signal.size(-1), "n_fft = ", frame, " is longer than the signal ", signal);
  if (align_to_window == true) {
    const int64_t margin = (frame - framing.window_length) / 2;
    signal =
        Pad(context, signal, {margin, frame - framing.window_length - margin}, PadMode::kConstant);
  }
  const Tensor frames = Mul(context, Unfold(signal, -1, frame, framing.hop), framing.window);
  const bool complex = IsComplex(frames.dtype());
  const Symmetry symmetry = onesided.value_or(!complex) ? Symmetry::kRealToHalf : Symmetry::kNone;
  const Tensor spectra = FourierTransform(context, frames, -1, frame, Direction::kForward, symmetry,
                                          normalized ? 1 / std::sqrt(frame) : 1);
  const Tensor result = Transpose(spectra, -2, -1);
  return return_complex.value_or(complex) ? result : ViewAsReal(result);
}

// Adds up [..., count, length] frames that start `hop` apart.
Tensor OverlapAdd(Context& context, const Tensor& frames, int64_t hop) {
  const int64_t count = frames.size(-2);
  const int64_t length = frames.size(-1);
  Dims sizes(frames.sizes().begin(), frames.sizes().end() - 1);
  sizes.back() = CheckedAdd(CheckedMul(count - 1, hop), length);
  Tensor signal = Full(context, frames.dtype(), sizes, 0);
  // The pieces of one hop at the same place in each frame do not overlap, so they go together.
  const Tensor places = Unfold(signal, -1, length, hop);
  for (int64_t start = 0; start < length; start += hop) {
    const Tensor target = Slice(places, -1, start, start + hop);
    Copy(context, Add(context, target, Slice(frames, -1, start, start + hop)), target);
  }
  return signal;
}

void CheckCovered(Context& context, const Tensor& envelope) {
  const Tensor weights = ToDType(context, Abs(context, envelope), DType::kFloat64);
  const double* weight = weights.data<double>();
  MRT_CHECK(std::none_of(weight, weight + weights.numel(), [](double x) { return x < 1e-11; }),
            "the overlapping windows add up to zero somewhere, so the signal cannot be recovered");
}

// Before PyTorch 2.0 the input could be pairs of floats.
Tensor Istft(Context& context, const Tensor& self, int64_t frame, std::optional<int64_t> hop,
             std::optional<int64_t> window_length, const std::optional<Tensor>& window, bool center,
             bool normalized, std::optional<bool> onesided, std::optional<int64_t> length,
             bool return_complex) {
  const Tensor spectra =
      IsComplex(self.dtype()) ? self : ViewAsComplex(Clone(context, self, MemoryFormat::kRowMajor));
  MRT_CHECK((spectra.rank() == 2 || spectra.rank() == 3) && spectra.numel() > 0,
            "istft needs a spectrogram or a batch of them, not ", self);
  const bool half = onesided.value_or(spectra.size(-2) != frame);
  MRT_CHECK(spectra.size(-2) == (half ? frame / 2 + 1 : frame), self,
            " has the wrong number of frequencies for n_fft = ", frame);
  const Framing framing = FramingOf(context, frame, hop, window_length, window, spectra.dtype());
  MRT_CHECK(framing.hop <= framing.window_length, "hop_length must not exceed win_length");
  MRT_CHECK(
      return_complex ? !half : !IsComplex(framing.window.dtype()),
      "a complex signal needs a two-sided spectrogram, and a complex window needs return_complex");
  MRT_CHECK(length.value_or(0) >= 0, "the length must not be negative");

  const Tensor frames =
      FourierTransform(context, Transpose(spectra, -2, -1), -1, frame, Direction::kInverse,
                       return_complex ? Symmetry::kNone : Symmetry::kHalfToReal,
                       1 / (normalized ? std::sqrt(frame) : frame));
  const Tensor signal = OverlapAdd(context, Mul(context, frames, framing.window), framing.hop);
  const Tensor envelope = OverlapAdd(
      context, Square(context, framing.window).BroadcastTo({frames.size(-2), frame}), framing.hop);
  const int64_t start = center ? frame / 2 : 0;
  const int64_t wanted = length.value_or(signal.size(-1) - 2 * start);
  const int64_t kept = std::min(wanted, signal.size(-1) - start);
  CheckCovered(context, Narrow(envelope, -1, start, kept));
  const Tensor result =
      Div(context, Narrow(signal, -1, start, kept), Narrow(envelope, -1, start, kept));
  return kept == wanted ? result : Pad(context, result, {0, wanted - kept}, PadMode::kConstant);
}

}  // namespace

MRT_OPERATOR("aten::stft.center", Stft);
MRT_OPERATOR("aten::stft",
             [](Context& context, const Tensor& self, int64_t frame, std::optional<int64_t> hop,
                std::optional<int64_t> window_length, const std::optional<Tensor>& window,
                bool normalized, std::optional<bool> onesided, std::optional<bool> return_complex,
                std::optional<bool> align_to_window) {
               return Stft(context, self, frame, hop, window_length, window, false, "constant",
                           normalized, onesided, return_complex, align_to_window);
             });
MRT_OPERATOR("aten::istft", Istft);

}  // namespace mrt::ops
