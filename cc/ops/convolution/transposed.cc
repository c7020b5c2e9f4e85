// A product turns each input pixel into a patch of the output, with no multiplication by the zeros
// that a stride spreads between the pixels. The patches are added up while they are in the cache,
// each output's in the order of their pixels, so the result is the same however the work is cut.
#include "cc/ops/convolution/transposed.h"

#include <algorithm>

#include "cc/kernels/rows.h"
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/convert.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/matmul/blocks.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using kernels::Axis;
using kernels::Window;

// The positions of a transposed axis's input from which one tap lands inside the output.
std::pair<int64_t, int64_t> Landing(const Axis& axis, int64_t tap) {
  const int64_t offset = axis.Source(0, tap);
  return {-FloorDiv(offset, axis.stride), FloorDiv(axis.output - 1 - offset, axis.stride) + 1};
}

// A part of one image's output, cut along the outermost axis, with the input that reaches it.
class Band {
 public:
  // `outer` is that axis. The band has its positions from `begin` to `end`.
  Band(Context& context, const Layer& layer, const Tensor& input, const Window& whole,
       Axis Window::* outer, int64_t image, int64_t begin, int64_t end, const Destination& to)
      : context_(context),
        layer_(layer),
        window_(whole),
        outer_(window_.*outer),
        stride_(*PixelStride(input)),
        input_slab_(whole.input_pixels() / whole.batch / outer_.input),
        output_slab_(whole.output_pixels() / whole.batch / outer_.output),
        input_(input.data<float>() + image * outer_.input * input_slab_ * stride_),
        by_taps_(WeightsByTaps(context, layer, whole.taps())),
        to_(to.From((image * outer_.output + begin) * output_slab_)) {
    outer_.padding += begin;
    outer_.output = end - begin;
  }

  void Run(bool shares_products) {
    constexpr int64_t kPatchElements = 32 << 10, kLeastRows = 8 * kernels::kGemmRowStep;
    const int64_t patch = CheckedMul(window_.taps(), layer_.filter.outputs);
    const int64_t begin =
        std::max<int64_t>(Landing(outer_, outer_.kernel - 1).first, 0) * input_slab_;
    const int64_t end = std::min(Landing(outer_, 0).second, outer_.input) * input_slab_;
    const int64_t step = std::min(std::max(kPatchElements / patch, kLeastRows), end - begin);
    const Scratch<float> patches =
        context_.AllocateScratch<float>(CheckedMul(std::max<int64_t>(step, 0), patch));
    for (int64_t first = begin; first < end; first += step) {
      context_.CheckInterrupt();
      const int64_t count = std::min(step, end - first);
      Multiply(first, count, patches.data(), shares_products);
      StartUpTo(outer_.Source((first + count - 1) / input_slab_, outer_.kernel - 1) + 1);
      for (int64_t pixel = first, run; pixel < first + count; pixel += run) {
        run = std::min(first + count - pixel, window_.x.input - pixel % window_.x.input);
        AddPatches(pixel, run, &patches[(pixel - first) * patch], patch);
      }
      FinishUpTo(outer_.Source((first + count) / input_slab_, 0));
    }
    FinishUpTo(outer_.output);
  }

 private:
  // Null unless each channel is a group. Those then count as one, with weights [taps][channels].
  static const float* WeightsByTaps(Context& context, const Layer& layer, int64_t taps) {
    const int64_t groups = layer.filter.groups;
    if (groups == 1 || groups != layer.filter.inputs || groups != layer.filter.outputs)
      return nullptr;
    const Tensor& panels = layer.weights.data;
    return reinterpret_cast<const float*>(layer.rearranged.Get([&] {
      return Contiguous(context,
                        panels.View({taps, groups}, {1, panels.stride(0)}, panels.offset()));
    }));
  }

  // A patch is [groups][taps][outputs of a group].
  void Multiply(int64_t first, int64_t count, float* patches, bool is_shared) const {
    const Filter& filter = layer_.filter;
    const Tensor& panels = layer_.weights.data;
    if (by_taps_) {
      const int64_t channels = filter.outputs;
      for (int64_t i = 0; i < count; ++i) {
        kernels::ScaleRows(by_taps_, channels, window_.taps(), input_ + (first + i) * stride_,
                           channels, patches + i * window_.taps() * channels);
      }
      return;
    }
    const int64_t depth = panels.size(2), columns = window_.taps() * filter.outputs / filter.groups;
    const ProductShape shape = {filter.groups, count, columns, depth};
    const GemmFunction gemm = GemmFor(context_, shape);
    const auto multiply = [&](const Block& block, int) {
      gemm({.input = {block.rows, depth,
                      input_ + (first + block.row) * stride_ + block.matrix * depth, stride_},
            .panels = panels.data<float>() + block.matrix * panels.stride(0) + block.column * depth,
            .columns = block.columns,
            .output = patches + (block.row * filter.groups + block.matrix) * columns + block.column,
            .output_stride = filter.groups * columns});
    };
    if (is_shared) return Blocks(context_, shape).ForEach(multiply);
    for (int64_t group = 0; group < filter.groups; ++group)
      multiply({group, 0, count, 0, columns}, 0);
  }

  // For neighbouring pixels of one line. An earlier pixel reaches an output by a later tap.
  void AddPatches(int64_t pixel, int64_t count, const float* patches, int64_t patch) const {
    const auto& [batch, z, y, x, transposed] = window_;
    const int64_t groups = by_taps_ ? 1 : layer_.filter.groups,
                  channels = layer_.filter.outputs / groups;
    const int64_t start = pixel % x.input, line = pixel / x.input;
    for (int64_t row = 0; row < z.kernel * y.kernel; ++row) {
      const int64_t plane = z.Source(line / y.input, row / y.kernel);
      const int64_t place = y.Source(line % y.input, row % y.kernel);
      if (plane < 0 || plane >= z.output || place < 0 || place >= y.output) continue;
      context_.CheckInterrupt();
      for (int64_t tap = x.kernel; tap-- > 0;) {
        const auto [low, high] = Landing(x, tap);
        const int64_t begin = std::max(low, start), end = std::min(high, start + count);
        for (int64_t group = 0; group < groups && begin < end; ++group) {
          const int64_t part = group * window_.taps() + row * x.kernel + tap;
          const int64_t first = (plane * y.output + place) * x.output + x.Source(begin, tap);
          kernels::AddRows(patches + (begin - start) * patch + part * channels, patch, end - begin,
                           channels, to_.From(first).pixels + group * channels,
                           x.stride * to_.stride);
        }
      }
    }
  }

  int64_t PixelsBefore(int64_t position) const {
    return std::clamp<int64_t>(position, 0, outer_.output) * output_slab_;
  }

  void StartUpTo(int64_t position) {
    const int64_t count = PixelsBefore(position) - started_;
    if (count <= 0) return;
    const auto bytes = [](const float* first) {
      return reinterpret_cast<std::byte*>(const_cast<float*>(first));
    };
    CopyGrid({DType::kFloat32, bytes(layer_.bias.data<float>()), 0, 4},
             {DType::kFloat32, bytes(to_.From(started_).pixels), 4 * to_.stride, 4}, count,
             layer_.filter.outputs);
    started_ += count;
  }

  void FinishUpTo(int64_t position) {
    StartUpTo(position);
    const int64_t count = PixelsBefore(position) - finished_;
    if (count <= 0) return;
    to_.From(finished_).Finish(count, layer_.filter.outputs);
    finished_ += count;
  }

  Context& context_;
  const Layer& layer_;
  Window window_;  // Its output is the band.
  Axis& outer_;
  const int64_t stride_;
  const int64_t input_slab_;  // The pixels at one position of the outermost axis.
  const int64_t output_slab_;
  const float* const input_;
  const float* const by_taps_;
  const Destination to_;
  int64_t started_ = 0;  // Output pixels that hold at least their bias.
  int64_t finished_ = 0;
};

Tensor TransposedConvolution(Context& context, const Tensor& input, const Object& packed,
                             const std::optional<Tensor>& residual, std::string_view activation,
                             const Value& a, double b, const Value& layout) {
  const Layer& layer = Layer::OfFloats(packed, /*transposed=*/true);
  const Filter& filter = layer.filter;
  const Batched batched(input, filter.sliding.rank());
  return WithEpilogue(context, layer, batched,
                      filter.OutputSizes(filter.Over(batched.image().sizes())),
                      {residual, ActivationNamed(activation, a, b, filter.outputs)}, layout,
                      [&](const Epilogue& epilogue, const Tensor& place) {
                        return RunTransposed(context, layer, batched.image(), epilogue, place);
                      });
}

}  // namespace

Ref<Layer> PackTransposed(Context& context, const Filter& filter, const Tensor& weight,
                          const std::optional<Tensor>& bias) {
  MRT_CHECK(weight.dtype() == DType::kFloat32 && weight.numel() > 0, "cannot pack the weight ",
            weight);
  // From [groups, inputs, outputs, taps], as the weight of a pointwise convolution.
  const Tensor by_group = Unflatten(Flatten(context, weight, 2), 0, {filter.groups, -1});
  const Tensor pointwise = Reshape(context, Transpose(by_group, 1, 3), {-1, by_group.size(1), 1});
  Ref<Layer> layer = Make<Layer>(filter,
                                 PackedWeights{PackedLayout::kTransposedPanels, weight.sizes(),
                                               PackPanels(context, pointwise, filter.groups)},
                                 CopyOfVector(context, bias, filter.outputs, "bias"));
  layer->weight_is_channels_last = weight.SuggestedFormat() != MemoryFormat::kRowMajor;
  return layer;
}

Tensor RunTransposed(Context& context, const Layer& layer, const Tensor& image,
                     const Epilogue& epilogue, const Tensor& place) {
  MRT_CHECK(image.dtype() == DType::kFloat32, "a float32 convolution cannot take ", image);
  const Window window = layer.filter.Over(image.sizes());
  const OutputImage output(context, layer.filter.OutputSizes(window), epilogue, place);
  if (output.image.numel() == 0) return output.image;
  const Tensor input = ToChannelsLast(context, image);
  constexpr Axis Window::* kOutermost[] = {&Window::x, &Window::y, &Window::z};
  Axis Window::* const outer = kOutermost[layer.filter.sliding.rank() - 1];

  // Two bands both multiply the pixels at their border, and each reads all the weights. So a small
  // image stays whole, and the threads share its products.
  const Axis& axis = window.*outer;
  const int64_t threads = context.threads().size(), reach = axis.kernel * axis.dilation;
  const int64_t bands = std::clamp<int64_t>(
      std::min(axis.output / (4 * reach), window.input_pixels() / window.batch / 96), 1, threads);
  const int64_t tasks = window.batch * bands;
  const auto run = [&](int64_t task, int) {
    const auto start = [&](int64_t band) { return axis.output * band / bands; };
    Band(context, layer, input, window, outer, task / bands, start(task % bands),
         start(task % bands + 1), output.to)
        .Run(tasks == 1);
  };
  tasks == 1 ? run(0, 0) : context.threads().ParallelFor(tasks, run);
  return output.image;
}

MRT_OPERATOR(
    "mrt::pack_transposed_layer(weight: Tensor, bias: Optional[Tensor], stride: List[int], "
    "padding: List[int], dilation: List[int], groups: int, output_padding: List[int]) -> Any",
    [](Context& context, const Tensor& weight, const std::optional<Tensor>& bias,
       const Dims& stride, const Dims& padding, const Dims& dilation, int64_t groups,
       const Dims& output_padding) {
      return Layer::Wrap(PackTransposed(
          context, {weight.sizes(), stride, padding, dilation, groups, &output_padding}, weight,
          bias));
    });

// As mrt::conv2d.
MRT_OPERATOR(
    "mrt::conv_transposed(input: Tensor, packed: Any, residual: Optional[Tensor], activation: str, "
    "a: Union[float, Tensor], b: float, layout: Union[int, Tensor]&) -> Tensor",
    TransposedConvolution);

MRT_TRAITS("mrt::conv_transposed #epilogue");
MRT_BECOMES("mrt::conv_transposed -> mrt::{pack_transposed_layer,restore_layer}");
MRT_BECOMES("mrt::convolution -> mrt::conv_transposed");

}  // namespace mrt::ops
