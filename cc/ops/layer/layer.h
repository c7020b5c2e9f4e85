// A linear layer or a convolution whose weights are packed, whatever their element type.
#pragma once

#include <atomic>
#include <optional>

#include "cc/ops/layer/packed_weights.h"
#include "cc/ops/storable.h"

namespace mrt::ops {

// A layer's weights as one kernel wants them, where no file holds them so. They are made when they
// are first needed, and serve every session.
class Rearranged {
 public:
  ~Rearranged() { delete[] bytes_.load(); }

  // `make` gives a tensor without gaps, and always the same.
  const std::byte* Get(FunctionRef<Tensor()> make) const;

 private:
  mutable std::atomic<std::byte*> bytes_ = nullptr;
};

struct Layer final : Storable {
  // The arguments are those of PackedWeights::Pack.
  static Ref<Layer> Pack(Context& context, const Filter& filter, const Tensor& weight,
                         const std::optional<Tensor>& bias,
                         const std::optional<Tensor>& scale = {});
  // Throws unless the parts fit each other. They may come from a file.
  Layer(const Filter& filter, PackedWeights weights, const Tensor& bias);

  static Ref<Object> Wrap(Ref<Layer> layer);
  // These throw for an object that holds anything else.
  static const Layer& OfFloats(const Object& object, bool transposed = false);
  static const Layer& OfBytes(const Object& object);

  Saved Save() const override;
  Tensor Unpack(Context& context) const { return weights.Unpack(context, filter); }

  Filter filter;
  PackedWeights weights;
  Tensor bias;                           // float32.
  bool weight_is_channels_last = false;  // Which makes PyTorch's result so.
  bool allows_winograd = false;
  // See convolution/exactness.h. The weights are looked at when it first matters, so that a load
  // need not read them.
  enum class Origin : uint8_t { kUnknown, kTrained, kDesigned };
  mutable std::atomic<Origin> origin = Origin::kUnknown;
  Rearranged rearranged;
};

// A matrix has none of the settings. A padding with two items for each dimension gives first what
// comes before the input, and then what comes after.
Filter FilterFor(const Dims& weight, const Dims& stride, const Dims& padding, const Dims& dilation,
                 int64_t groups, const Dims* output_padding = nullptr);
Ref<Object> PackLayer(Context& context, const Tensor& weight, const std::optional<Tensor>& bias,
                      const std::optional<Tensor>& scale, const Dims& stride, const Dims& padding,
                      const Dims& dilation, int64_t groups, bool winograd);
Ref<Object> RestoreLayer(int64_t layout, const Dims& sizes, const Tensor& data, const Tensor& bias,
                         const Dims& stride, const Dims& padding, const Dims& dilation,
                         int64_t groups, bool channels_last, bool winograd,
                         const std::optional<Dims>& output_padding = {},
                         const std::optional<Tensor>& outline = {},
                         const std::optional<Tensor>& column_sums = {});

}  // namespace mrt::ops
