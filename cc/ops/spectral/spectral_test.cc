#include <numbers>

#include "cc/core/complex.h"
#include "cc/ops/copy/copy.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

Tensor TransformByDefinition(const Tensor& signal, int64_t count) {
  const std::vector<double> samples = ElementsOf(signal);
  const Tensor spectrum = Full(TestContext(), DType::kComplex128, {count}, 0);
  for (int64_t k = 0; k < count; ++k) {
    for (int64_t j = 0; j < signal.numel(); ++j) {
      const double turns = static_cast<double>(j * k % signal.numel()) / signal.numel();
      spectrum.mutable_data<Complex128>()[k] +=
          samples[j] * std::polar(1.0, -2 * std::numbers::pi * turns);
    }
  }
  return spectrum;
}

TEST(Fft, MatchesTheDefinitionAtEveryKindOfLength) {
  for (const int64_t length : {1, 2, 3, 4, 6, 7, 31, 37, 74, 128, 231, 400, 509}) {
    const Tensor signal = ToDType(TestContext(), RandomTensor({length}, length), DType::kFloat64);
    const Value half = CallOperator("aten::fft_rfft", {signal});
    EXPECT_TRUE(Matches(CallOperator("aten::fft_fft", {signal}),
                        TransformByDefinition(signal, length), 1e-13))
        << length;
    EXPECT_TRUE(Matches(half, TransformByDefinition(signal, length / 2 + 1), 1e-13)) << length;
    EXPECT_TRUE(Matches(CallOperator("aten::fft_irfft", {half, length}), signal, 1e-13)) << length;
  }
}

TEST(Stft, OldFilesGetPairsOfFloatsAndCanInvertThem) {
  const Tensor signal = RandomTensor({2, 100}, 1);
  const Value pairs = CallOperator("aten::stft.center", {signal, 16, 5});
  EXPECT_EQ(Concat(pairs), "float32[2, 9, 21, 2]");
  EXPECT_TRUE(Matches(CallOperator("aten::istft", {pairs, 16, 5}), signal));
}

TEST(Fft, BatchesOfFloatsMatchDoubles) {
  for (const int64_t length : {1, 2, 6, 7, 74, 128, 231, 400, 70000}) {
    const Tensor signals = RandomTensor({length > 400 ? 2 : 21, length}, length);
    const Tensor wide = ToDType(TestContext(), signals, DType::kFloat64);
    for (const char* name : {"aten::fft_rfft", "aten::fft_ifft", "aten::fft_ihfft"}) {
      const Tensor expected = CallOperator(name, {wide}).AsTensor();
      EXPECT_TRUE(Matches(CallOperator(name, {signals}),
                          ToDType(TestContext(), expected, DType::kComplex64), 1e-6))
          << name << " " << length;
    }
    const Value half = CallOperator("aten::fft_rfft", {signals});
    EXPECT_TRUE(Matches(CallOperator("aten::fft_irfft", {half, length}), signals, 2e-6)) << length;
  }
}

}  // namespace
}  // namespace mrt::ops
