#pragma once

#include "cc/ops/convolution/filter.h"
#include "cc/ops/convolution/gate.h"
#include "cc/ops/matmul/epilogue.h"
#include "cc/ops/matmul/packed_weights.h"
#include "cc/ops/storable.h"

#include <atomic>

namespace mrt::ops {

// A float32 convolution in one to three dimensions, not transposed.
struct PackedConvolution final : Storable {
  // `scale` is a factor on the weights of each output channel.
  PackedConvolution(Context& context, const Filter& filter, const Tensor& weight,
                    const std::optional<Tensor>& bias, const std::optional<Tensor>& scale = {});

  PackedConvolution(const Filter& filter, PackedWeights weights, const Tensor& bias,
                    bool weight_is_channels_last);

  Saved Save() const override;

  // The result is channels-last. The epilogue must be fusable, and the gate must suit.
  Tensor Run(Context& context, const Tensor& image, const Epilogue& epilogue = {},
             const Gate* gate = nullptr) const;

  Filter filter;
  PackedWeights weights;
  Tensor bias;
  bool weight_is_channels_last;  // Which makes PyTorch's result so.
  bool allows_winograd = false;

 private:
  // The weights are looked at when it first matters, so that a load need not read them.
  enum class Origin : uint8_t { kUnknown, kTrained, kDesigned };
  bool IsTrained() const;

  mutable std::atomic<Origin> origin_ = Origin::kUnknown;
};

// Where an algorithm puts its channels-last result, and what is done to it last.
struct Destination {
  float* pixels;
  const float* residual;
  int64_t residual_stride;
  kernels::Activation activation;
};

}  // namespace mrt::ops
