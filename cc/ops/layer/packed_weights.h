// Weights in the order in which kernels read them. It is the same on every CPU.
#pragma once

#include <optional>

#include "cc/kernels/gemm.h"
#include "cc/ops/context.h"
#include "cc/ops/layer/filter.h"
#include "cc/ops/storable.h"

namespace mrt::ops {

// The numbers are fixed, so that files can hold packed weights. The depth runs over the taps, and
// within a tap over the input channels.
enum class PackedLayout : uint8_t {
  kPanels = 1,       // [groups][panels][depth][16]; see kernels/layout.h.
  kDepthwise = 2,    // [depth][outputs]. Integers have 16 bits here, and are less their zero point.
  kBytePanels = 3,   // [groups][panels][steps][16][4]; see kernels/byte_gemm.h.
  kPlain = 4,        // As PyTorch has them. Only release 0.1.0 wrote it.
  kSmallPanels = 5,  // See kernels/small_gemm.h.
  kTransposedPanels = 6,  // As kPanels, with the inputs for depth and [taps][outputs] for columns.
};

// How to compute with kSmallPanels. Only a build that can make such weights links their kernels.
class SmallWeights : public Native {
 public:
  // As kernels::WidenPanels.
  virtual void Widen(int64_t group, int64_t column, int64_t columns, float* panels) const = 0;
  // Computes a whole layer of one group and one tap, unless widening its panels would be faster.
  virtual bool TryMultiply(Context& context, const kernels::Product& product) const = 0;
  // Turns the arguments for a float32 convolution into those for these weights.
  virtual void Complete(Storable::Saved& saved) const = 0;
};

struct PackedWeights {
  // The weight is shaped as the filter says, with any strides. It is of floats, which `scale` may
  // give a factor for each output, or is quantized per tensor or per output.
  static PackedWeights Pack(Context& context, const Filter& filter, const Tensor& weight,
                            const std::optional<Tensor>& scale = {});
  // Throws unless the members are what Pack would have made for the filter.
  void Check(const Filter& filter) const;
  // The weight that was packed, as float32 with its scale applied, or as qint8.
  Tensor Unpack(Context& context, const Filter& filter) const;

  bool is_quantized() const { return outline.defined(); }

  PackedLayout layout;
  Dims sizes;  // Of the weight.
  Tensor data;
  // Of quantized weights: a tensor with their sizes and scales, and one element.
  Tensor outline;
  // For kBytePanels: the int32 sum of each column, with each group filled up to whole panels.
  Tensor column_sums;
  Ref<const SmallWeights> small;
};

// Gives each thread the float32 panels that it asks for, of kPanels or kSmallPanels.
class PanelReader {
 public:
  // The columns of a strip: so many that the input is seldom read again, and so few that widened
  // panels stay in the second cache.
  static int64_t StripColumns(const PackedWeights& weights, int64_t most);

  PanelReader(Context& context, const PackedWeights& weights, int64_t most_columns, int workers);

  // `column` is the first of a panel. They last until that worker asks for another column.
  const float* Read(int worker, int64_t group, int64_t column, int64_t columns) const;
  // Gives a product those for its columns.
  void Supply(int worker, int64_t group, int64_t column, kernels::Product& product) const;

 private:
  const PackedWeights& weights_;
  int64_t room_ = 0;  // For each worker.
  Scratch<float> widened_;
  mutable Dims held_;  // Which panels each has.
};

// Of a weight's shape: its inputs times its taps.
int64_t DepthOf(const Dims& weight);

// Of a float32 weight, as kPanels.
Tensor PackPanels(Context& context, const Tensor& weight, int64_t groups,
                  const float* scales = nullptr);

PackedLayout LayoutFor(const Filter& filter, bool is_quantized);
// Throws unless `stored` is the number of that layout.
PackedLayout CheckLayout(int64_t stored, PackedLayout expected);
const Tensor& CheckStored(const Tensor& data, DType dtype, const Dims& sizes);

// A float32 copy of a vector of `count` floats, or zeros. `role` names it in errors.
Tensor CopyOfVector(Context& context, const std::optional<Tensor>& vector, int64_t count,
                    const char* role);

}  // namespace mrt::ops
