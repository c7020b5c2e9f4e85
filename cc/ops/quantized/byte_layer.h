#pragma once

#include <optional>

#include "cc/kernels/byte_gemm.h"
#include "cc/ops/convolution/filter.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/storable.h"

namespace mrt::ops {

// A convolution with 8-bit weights, on integer kernels. A linear layer is one with a single tap.
class ByteLayer final : public Storable {
 public:
  // The weight is shaped as the filter says, and quantized per tensor or per output channel.
  ByteLayer(Context& context, const Filter& filter, const Tensor& weight,
            const std::optional<Tensor>& bias);

  // From what Save gives.
  ByteLayer(Context& context, const Filter& filter, const Tensor& outline,
            const std::optional<Tensor>& bias, const Tensor& panels, const Tensor& column_sums);

  Saved Save() const override;

  // The weight that was packed, as qint8.
  Tensor Unpack(Context& context) const;

  const Filter& filter() const { return filter_; }

  // The image is quint8 or qint8, and so is the channels-last result.
  Tensor Run(Context& context, const Tensor& image, Affine result, bool relu) const;

  // For a quint8 image, and a filter that is not depthwise.
  Tensor RunToFloat(Context& context, const Tensor& image) const;

 private:
  // The parameters of each output channel. Each group is filled up to whole panels.
  template <typename T>
  using PerChannel = Scratch<T>;
  template <typename T>
  PerChannel<T> NewPerChannel(Context& context) const;
  int64_t Place(int64_t channel) const;

  // Takes all from the weight but its elements.
  void ReadParameters(Context& context, const Tensor& weight);

  int64_t PieceDepth() const { return filter_.inputs / filter_.groups * filter_.TapsPerPiece(); }
  Dims PanelSizes() const;
  void PackPanels(Context& context, const Tensor& weight);
  void PackDepthwise(Context& context, const Tensor& weight);

  // `result` says where the output goes and how it is scaled.
  void Multiply(Context& context, const Tensor& image, const kernels::Window& window,
                const kernels::ByteProduct& result) const;

  Filter filter_;
  int64_t group_columns_;  // A depthwise filter counts as one group.
  int64_t padded_columns_;
  // The weight's shape and quantizer. Only a depthwise filter, which is small, keeps the elements.
  Tensor outline_;
  std::optional<Tensor> given_bias_;
  Tensor weights_;  // int8 [groups, panels, steps, 16, 4], or for depthwise int16 [taps, outputs].
  PerChannel<float> scales_;
  PerChannel<float> bias_;
  PerChannel<int32_t> zero_points_;
  Tensor column_sums_;  // int32, placed likewise.
  bool is_symmetric_ = true;
};

}  // namespace mrt::ops
