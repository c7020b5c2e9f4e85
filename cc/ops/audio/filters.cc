// torchaudio's recursive filters. They feed their rounding errors back, so they compute in the
// signal's own dtype and in torchaudio's order.
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// Signals are [batch, channels, samples], with a row of coefficients for each channel. Before
// torchaudio 0.10 they were [channels, samples], with one vector of coefficients for all.
Tensor RowsOfCoefficients(Context& context, const Tensor& signal, const Tensor& coefficients) {
  MRT_CHECK(
      coefficients.dtype() == signal.dtype() && coefficients.rank() == signal.rank() - 1 &&
          (signal.rank() == 2 || (signal.rank() == 3 && coefficients.size(0) == signal.size(1))) &&
          coefficients.size(-1) > 0,
      coefficients, " cannot be the coefficients of a filter on ", signal);
  return Contiguous(context, signal.rank() == 2 ? Unsqueeze(coefficients, 0) : coefficients);
}

// Calls step(taps, order, input, output) at each sample of each signal. One of the two row-major
// tensors has order - 1 more samples at its start: the history.
template <typename Step>
void ForEachSample(Context& context, const Tensor& input, const Tensor& taps, const Tensor& output,
                   Step step) {
  const int64_t order = taps.size(1), samples = std::min(input.size(-1), output.size(-1));
  if (samples == 0) return;
  DispatchDType<float, double>(input.dtype(), [&]<typename T>() {
    T* const results = output.mutable_data<T>();
    ForEachRow(context, input.numel() / input.size(-1), samples, [&](int64_t row) {
      const T* own_taps = taps.data<T>() + row % taps.size(0) * order;
      const T* x = input.data<T>() + row * input.size(-1);
      T* y = results + row * output.size(-1);
      Pacer pacer(context);
      for (int64_t i = 0; i < samples; ++i) {
        pacer.Count(order);
        step(own_taps, order, x + i, y + i);
      }
    });
  });
}

// The coefficients are in reverse order. `padded` starts with the history, and takes the result.
void FeedBack(Context& context, const Tensor& signal, const Tensor& reversed,
              const Tensor& padded) {
  const Tensor taps = RowsOfCoefficients(context, signal, reversed);
  Dims sizes = signal.sizes();
  sizes.back() += taps.size(1) - 1;
  MRT_CHECK(padded.sizes() == sizes && padded.dtype() == signal.dtype() && padded.IsContiguous(),
            "the filter's output must be contiguous ", signal.dtype(), sizes, ", but is ", padded);
  ForEachSample(context, Contiguous(context, signal), taps, padded,
                []<typename T>(const T* a, int64_t order, const T* x, T* y) {
                  T sum = *x;
                  for (int64_t k = 0; k < order; ++k) sum -= y[k] * a[k];
                  y[order - 1] = sum;
                });
}

// a[0] y[n] + a[1] y[n - 1] + ... = b[0] x[n] + b[1] x[n - 1] + ...
Tensor LinearFilter(Context& context, const Tensor& signal, const Tensor& a, const Tensor& b) {
  MRT_CHECK(a.sizes() == b.sizes(), "the coefficients ", a, " and ", b, " differ in shape");
  const auto reversed = [&](const Tensor& coefficients) {
    return Flip(context, Div(context, coefficients, Narrow(a, -1, 0, 1)), {-1});
  };
  const Tensor forward = RowsOfCoefficients(context, signal, reversed(b));
  const int64_t history = a.size(-1) - 1;
  const Tensor input = Contiguous(context, Pad(context, signal, {history, 0}, PadMode::kConstant));
  const Tensor averaged = context.Empty(signal.dtype(), signal.sizes());
  ForEachSample(context, input, forward, averaged,
                []<typename T>(const T* taps, int64_t order, const T* x, T* y) {
                  T sum = 0;
                  for (int64_t k = 0; k < order; ++k) sum = std::fma(x[k], taps[k], sum);
                  *y = sum;
                });
  const Tensor padded = Full(context, signal.dtype(), input.sizes(), 0);
  FeedBack(context, averaged, reversed(a), padded);
  return Slice(padded, -1, history, {});
}

// Takes the constant part out of a distorted signal, and mixes the rest with the clean one.
void Overdrive(Context& context, const Tensor& clean, const Tensor& distorted,
               const Tensor& last_in, const Tensor& last_out, const Tensor& output) {
  MRT_CHECK(clean.rank() == 2 && distorted.sizes() == clean.sizes() &&
                output.sizes() == clean.sizes() && last_in.sizes() == Dims{clean.size(0)} &&
                last_out.sizes() == last_in.sizes(),
            "overdrive needs signals of one shape and a state for each channel, but got ", clean,
            ", ", distorted, ", ", last_in, ", ", last_out, " and ", output);
  if (clean.numel() == 0) return;
  DispatchDType<float, double>(clean.dtype(), [&]<typename T>() {
    Pacer pacer(context);
    for (int64_t channel = 0; channel < clean.size(0); ++channel) {
      T& x = last_in.mutable_data<T>()[channel * last_in.stride(0)];
      T& y = last_out.mutable_data<T>()[channel * last_out.stride(0)];
      pacer.Repeat(clean.size(1), [&](int64_t i) {
        const auto in = [&](const Tensor& signal) {
          return channel * signal.strides()[0] + i * signal.strides()[1];
        };
        const T sample = distorted.data<T>()[in(distorted)];
        y = sample - std::exchange(x, sample) + 0.995 * y;
        output.mutable_data<T>()[in(output)] = clean.data<T>()[in(clean)] * 0.5 + y * 0.75;
      });
    }
  });
}

}  // namespace

MRT_OPERATOR("torchaudio::_lfilter(waveform: Tensor, a_coeffs: Tensor, b_coeffs: Tensor) -> Tensor",
             LinearFilter);
MRT_OPERATOR(
    "torchaudio::_lfilter_core_loop(input_signal_windows: Tensor, a_coeff_flipped: Tensor, "
    "padded_output_waveform: Tensor!) -> ()",
    FeedBack);
MRT_OPERATOR(
    "torchaudio::_overdrive_core_loop(waveform: Tensor, temp: Tensor, last_in: Tensor!, "
    "last_out: Tensor!, output_waveform: Tensor!) -> ()",
    Overdrive);

}  // namespace mrt::ops
