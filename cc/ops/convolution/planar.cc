#include "cc/ops/convolution/planar.h"

#include <algorithm>

#include "cc/kernels/planar.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/matmul/blocks.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// A row-major image whose lines have their padding, and are dealt into a phase for each step of the
// stride. Neighbouring outputs then read neighbours.
Tensor PhasesOf(Context& context, const Tensor& image, const kernels::Axis& x) {
  const int64_t length = x.output + (x.kernel - 1) * x.dilation / x.stride;
  if (x.stride == 1 && x.padding == 0 && length <= x.input) return Contiguous(context, image);
  Dims sizes = image.sizes();
  const int64_t total = sizes.back() = CheckedMul(length, x.stride);
  const int64_t before = std::min(x.padding, total), kept = std::min(x.input, total - before);
  const Tensor lines = context.Empty(DType::kFloat32, sizes);
  Fill(context, Narrow(lines, -1, 0, before), 0);
  Copy(context, Narrow(image, -1, 0, kept), Narrow(lines, -1, before, kept));
  Fill(context, Narrow(lines, -1, before + kept, total - before - kept), 0);
  Dims strides = lines.strides();
  sizes.back() = x.stride;
  sizes.push_back(length);
  strides.push_back(x.stride);
  return Contiguous(context, lines.View(sizes, strides, 0));
}

class Planes {
 public:
  // A signal is one line, which would leave the cache, and the other threads idle.
  static constexpr int64_t kPiece = 1024;

  Planes(Context& context, const Layer& layer, const Tensor& image, const kernels::Window& window,
         const Epilogue& epilogue)
      : layer_(layer),
        window_(window),
        activation_(epilogue.activation),
        phases_(PhasesOf(context, image, window.x)),
        zeros_(Full(context, DType::kFloat32, {2 * kPiece}, 0)),
        residual_(epilogue.residual ? Contiguous(context, *epilogue.residual) : Tensor()),
        output_(context.Empty(DType::kFloat32, layer.filter.OutputSizes(window))) {}

  const Tensor& output() const { return output_; }

  // `inputs` needs room for a pointer for each weight of an output.
  void Compute(int64_t line, int64_t first, int64_t count, const float** inputs) const {
    const Filter& filter = layer_.filter;
    const PackedWeights& weights = layer_.weights;
    const bool is_depthwise = filter.IsDepthwise();
    const int64_t members = filter.outputs / filter.groups,
                  lines = window_.z.output * window_.y.output, plane = lines * window_.x.output;
    for (int64_t group = 0; group < filter.groups; ++group) {
      const int64_t channel = group * members;
      const int64_t corner = (line / lines * filter.outputs + channel) * plane +
                             line % lines * window_.x.output + first;
      float* const to = output_.mutable_data<float>() + corner;
      kernels::MixLines(
          {inputs, PointAtInputs(line, group, first, inputs), count,
           weights.data.data<float>() + (is_depthwise ? channel : group * weights.data.stride(0)),
           is_depthwise ? filter.outputs : kernels::kPanelWidth,
           layer_.bias.data<float>() + channel, members, to, plane});
      if (residual_.defined())
        kernels::AddRows(residual_.data<float>() + corner, plane, members, count, to, plane);
      for (int64_t i = 0; i < members; ++i)
        kernels::Activate(activation_.OfColumn(channel + i), to + i * plane, 1, count, count);
    }
  }

 private:
  // Returns how many there are.
  int64_t PointAtInputs(int64_t line, int64_t group, int64_t first, const float** inputs) const {
    const auto& [batch, z, y, x, transposed] = window_;
    const int64_t channels = layer_.filter.inputs, members = channels / layer_.filter.groups;
    const int64_t length = phases_.size(-1), lines = z.input * y.input, size = length * x.stride;
    const float** next = inputs;
    for (int64_t row = 0; row < z.kernel * y.kernel; ++row) {
      const int64_t source = window_.SourceLine(line, row / y.kernel, row % y.kernel);
      if (source < 0) {
        next = std::fill_n(next, x.kernel * members, zeros_.data<float>());
        continue;
      }
      const float* const start =
          phases_.data<float>() + first +
          ((source / lines * channels + group * members) * lines + source % lines) * size;
      for (int64_t tap = 0; tap < x.kernel; ++tap) {
        const int64_t reach = tap * x.dilation;
        const int64_t shift = x.stride == 1 ? reach : reach % x.stride * length + reach / x.stride;
        for (int64_t i = 0; i < members; ++i) *next++ = start + i * lines * size + shift;
      }
    }
    return next - inputs;
  }

  const Layer& layer_;
  const kernels::Window& window_;
  const kernels::Activation activation_;
  const Tensor phases_;
  const Tensor zeros_;
  const Tensor residual_;
  const Tensor output_;
};

}  // namespace

bool SuitsPlanes(const Layer& layer, const kernels::Window& window, bool is_row_major) {
  constexpr int64_t kFewChannels = 7, kFewMembers = 4, kLongestStride = 8;
  const Filter& filter = layer.filter;
  // A dilated filter may reach so far into the padding that the lines could not hold it.
  const bool is_near = window.x.dilation <= window.x.input;
  return is_near && filter.outputs <= std::min(kFewChannels, kFewMembers * filter.groups) &&
         (is_row_major || filter.inputs <= kFewChannels) && filter.inputs > 0 &&
         window.x.output >= kernels::kLeastPlanarWidth && window.x.stride <= kLongestStride &&
         !layer.weights.small;
}

Tensor ConvolvePlanes(Context& context, const Layer& layer, const Tensor& image,
                      const kernels::Window& window, const Epilogue& epilogue) {
  const Planes planes(context, layer, image, window, epilogue);
  const int64_t width = window.x.output, depth = DepthOf(layer.weights.sizes);
  const int64_t pieces = std::max<int64_t>(width / Planes::kPiece, 1);
  context.threads().ParallelRanges(
      window.output_lines() * pieces, DivideRoundingUp(kParallelWork / depth, width / pieces),
      [&](int64_t begin, int64_t end) {
        const auto inputs = context.AllocateScratch<const float*>(depth);
        for (int64_t task = begin; task < end; ++task) {
          context.CheckInterrupt();
          const int64_t first = task % pieces * Planes::kPiece;
          planes.Compute(task / pieces, first,
                         task % pieces + 1 < pieces ? Planes::kPiece : width - first,
                         inputs.data());
        }
      });
  return planes.output();
}

}  // namespace mrt::ops
