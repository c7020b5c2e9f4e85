// Convolutions that feed each other, run a line at a time.
//
// The widest tensors of a mobile network lie between its pointwise and its depthwise layers, and do
// not fit in the cache. A depthwise layer needs only a few lines of its input at once and a
// pointwise one just one, so those tensors are never made: each line is computed when the next
// layer asks.
#include <algorithm>
#include <span>

#include "cc/ops/convolution/depthwise.h"
#include "cc/ops/convolution/packed_convolution.h"
#include "cc/ops/convolution/planar.h"
#include "cc/ops/convolution/taps.h"
#include "cc/ops/convolution/winograd.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"

namespace mrt::ops {
namespace {

// A smaller image stays in the second cache anyway, and its lines are too short for whole tiles.
constexpr int64_t kLeastStreamedElements = 96 << 10;

// Each line reads all the weights. With fewer pixels than this, a large batch does not repay that.
constexpr int64_t kShortLine = 16;

// Bounds the recursion, and the lines that the bands of two threads both compute.
constexpr size_t kMostStages = 8;

struct Stage {
  const Filter& filter() const { return layer->filter; }
  int64_t line_size() const { return window.x.output * filter().outputs; }

  bool IsPlainDepthwise() const {
    return filter().IsDepthwise() && filter().inputs == filter().outputs;
  }
  bool CanLead() const {
    if (SuitsPlanes(*layer, window)) return false;
    return IsPlainDepthwise() ||
           (filter().groups == 1 && WinogradTilesFor(filter(), window) == Tiles::kNone &&
            !IsThin(*layer, window));
  }
  bool CanFollow() const {
    if (SuitsPlanes(*layer, window)) return false;
    return IsPlainDepthwise() || (filter().groups == 1 && window.IsPointwise());
  }

  // How many lines of its input it reads at once.
  int64_t Reach() const {
    return std::min((window.y.kernel - 1) * window.y.dilation + 1, window.y.input);
  }

  const Layer* layer;
  kernels::Activation activation;
  kernels::Window window;
  const Gate* gate = nullptr;  // On its input.
};

// One thread's pass through some stages. Each but the last keeps its latest lines in a ring.
class Stream {
 public:
  // `taps` is for a first stage that is not depthwise.
  Stream(Context& context, std::span<const Stage> stages, const Tensor& image,
         const TapSource* taps)
      : context_(context), stages_(stages), image_(image), taps_(taps) {
    for (size_t i = 0; i + 1 < stages.size(); ++i) {
      const int64_t lines = stages[i + 1].Reach();
      rings_[i] = {context.AllocateScratch<float>(lines * stages[i].line_size()), Dims(lines, -1)};
    }
    for (size_t i = 0; i < stages.size(); ++i)
      panels_[i].emplace(context, stages[i].layer->weights, stages[i].filter().outputs, 1);
    if (taps)
      table_ =
          context.AllocateScratch<const void*>(CheckedMul(taps->taps(), stages[0].window.x.output));
    if (stages[0].gate) gated_ = context.AllocateScratch<float>(image.size(1) * image.size(3));
  }

  // The destination is that of this one line.
  void Compute(size_t index, int64_t line, const Destination& to) {
    const Stage& stage = stages_[index];
    const kernels::Window& window = stage.window;
    const int64_t inputs = stage.filter().inputs, outputs = stage.filter().outputs,
                  width = window.x.output;
    const float* bias = stage.layer->bias.data<float>();
    if (!stage.IsPlainDepthwise()) {
      const GemmFunction gemm = GemmFor(context_, {1, width, outputs, inputs * window.taps()});
      auto rows = index == 0
                      ? taps_->Rows<float>(0, line * width, width, table_.data())
                      : kernels::InputRows<float>{width, inputs, Line(index - 1, line), inputs};
      if (stage.gate) rows = stage.gate->Apply(rows, line * width, gated_.data());
      gemm({rows, panels_[index]->Read(0, 0, 0, outputs), outputs, to.pixels, to.stride, bias,
            to.residual, to.residual_stride, to.activation});
      return;
    }
    const int64_t stride = index == 0 ? *PixelStride(image_) : inputs;
    SmallVector<const float*, 8> lines(window.y.kernel);
    for (int64_t tap = 0; tap < window.y.kernel; ++tap) {
      const int64_t source = window.SourceLine(line, 0, tap);
      if (source < 0) continue;
      lines[tap] = index == 0 ? image_.data<float>() + source * window.x.input * stride
                              : Line(index - 1, source);
    }
    kernels::Depthwise({lines.data(), window.y.kernel, stride, window.x, outputs,
                        stage.layer->weights.data.data<float>(), outputs, to.pixels, to.stride},
                       bias, to.activation);
  }

 private:
  struct Ring {
    Scratch<float> memory;
    Dims held;  // The line in each place.
  };

  const float* Line(size_t index, int64_t line) {
    Ring& ring = rings_[index];
    const int64_t place = line % std::ssize(ring.held);
    float* pixels = ring.memory.data() + place * stages_[index].line_size();
    if (std::exchange(ring.held[place], line) != line)
      Compute(index, line,
              {.pixels = pixels,
               .stride = stages_[index].filter().outputs,
               .activation = stages_[index].activation});
    return pixels;
  }

  const Context& context_;
  std::span<const Stage> stages_;
  const Tensor& image_;
  const TapSource* taps_;
  Scratch<const void*> table_;
  Scratch<float> gated_;
  std::optional<PanelReader> panels_[kMostStages];
  Ring rings_[kMostStages - 1];
};

Tensor RunStreamed(Context& context, const Tensor& image, std::span<const Stage> stages,
                   const Epilogue& epilogue, const Tensor& place) {
  const Stage &first = stages.front(), &last = stages.back();
  std::optional<TapSource> taps;
  if (!first.IsPlainDepthwise()) taps.emplace(context, image, first.filter(), first.window);
  const Tensor input = taps ? image : ToChannelsLast(context, image);
  const OutputImage output(context, last.filter().OutputSizes(last.window), epilogue, place);
  const int64_t lines = last.window.output_lines();
  const int64_t bands = std::min<int64_t>(context.threads().size(), lines);
  context.threads().ParallelFor(bands, [&](int64_t band, int) {
    Stream stream(context, stages, input, taps ? &*taps : nullptr);
    for (int64_t line = lines * band / bands; line < lines * (band + 1) / bands; ++line) {
      context.CheckInterrupt();
      stream.Compute(stages.size() - 1, line, output.to.From(line * last.window.x.output));
    }
  });
  return output.image;
}

// Sets the windows. Throws unless each layer can take the result of the one before.
void PlaceWindows(const Tensor& image, std::span<Stage> stages) {
  MRT_CHECK(image.dtype() == DType::kFloat32, "a float32 convolution cannot take ", image);
  Dims sizes = image.sizes();
  for (Stage& stage : stages) {
    stage.window = stage.filter().Over(sizes);
    sizes = stage.filter().OutputSizes(stage.window);
    ElementCount(sizes);  // Throws if it overflows.
  }
}

// How many of the stages to stream together, from the first on.
size_t StreamLength(std::span<const Stage> stages, bool has_residual) {
  size_t length = 1;
  for (; stages[0].CanLead() && length < std::min(stages.size(), kMostStages); ++length) {
    const Stage &before = stages[length - 1], &next = stages[length];
    const kernels::Window& window = before.window;
    const int64_t lines = window.x.output < kShortLine ? window.y.output : window.output_lines();
    const bool is_large = lines * before.line_size() >= kLeastStreamedElements;
    const bool adds_residual = has_residual && length + 1 == stages.size();
    if (!is_large || !next.CanFollow() || (adds_residual && next.IsPlainDepthwise())) break;
  }
  return length;
}

// The epilogue and the place are those of the last stage.
Tensor RunStages(Context& context, Tensor image, std::span<const Stage> stages,
                 const Epilogue& epilogue, const Tensor& place) {
  while (!stages.empty()) {
    const size_t length = StreamLength(stages, epilogue.residual.has_value());
    const bool is_last = length == stages.size();
    const Epilogue own = is_last ? epilogue : Epilogue{.activation = stages[length - 1].activation};
    const Tensor to = is_last ? place : Tensor();
    image = length == 1 ? RunConvolution(context, *stages[0].layer, image, own, stages[0].gate, to)
                        : RunStreamed(context, image, stages.first(length), own, to);
    stages = stages.subspan(length);
  }
  return image;
}

Stage StageOf(const Object& packed, std::string_view activation, const Value& a, double b) {
  const Layer& layer = Layer::OfFloats(packed);
  return {&layer, ActivationNamed(activation, a, b, layer.filter.outputs)};
}

Tensor RunChain(Context& context, const Tensor& input, const Gate* gate, const Stage& last,
                const std::optional<Tensor>& residual, const Value& layout, Arguments earlier) {
  MRT_CHECK(earlier.size() % 4 == 0, "each earlier layer needs four arguments");
  SmallVector<Stage, 4> stages;
  for (size_t i = 0; i < earlier.size(); i += 4) {
    stages.push_back(StageOf(earlier[i].AsObject(), earlier[i + 1].AsString(), earlier[i + 2],
                             earlier[i + 3].AsFloat()));
  }
  stages.push_back(last);
  stages[0].gate = gate;

  const int64_t rank = last.filter().sliding.rank();
  MRT_CHECK(rank == 2 || stages.size() == 1, "only convolutions of pictures can be chained");
  const Batched batched(input, rank);
  PlaceWindows(batched.image(), stages);
  return WithEpilogue(context, *last.layer, batched,
                      last.filter().OutputSizes(stages.back().window), {residual, last.activation},
                      layout, [&](const Epilogue& epilogue, const Tensor& place) {
                        return RunStages(context, batched.image(), stages, epilogue, place);
                      });
}

Tensor Conv2dChain(Context& context, const Tensor& input, const Object& packed,
                   const std::optional<Tensor>& residual, std::string_view activation,
                   const Value& a, double b, const Value& layout, Arguments earlier) {
  return RunChain(context, input, nullptr, StageOf(packed, activation, a, b), residual, layout,
                  earlier);
}

Tensor GatedConv2d(Context& context, const Operand& left, const Object& packed,
                   const std::optional<Tensor>& residual, std::string_view activation,
                   const Value& a, double b, const Value& layout, const Operand& right,
                   Arguments earlier) {
  MRT_CHECK(layout.is(Value::kTensor) || UnboxMemoryFormat(layout) != MemoryFormat::kPreserve,
            "a gated convolution needs a memory format");
  const Stage last = StageOf(packed, activation, a, b);
  const Object& first = earlier.size() > 0 ? earlier[0].AsObject() : packed;
  const Filter& filter = Layer::OfFloats(first).filter;
  for (const auto& [factors, image] : {std::pair(left, right), std::pair(right, left)}) {
    if (!factors.is_tensor() || !image.is_tensor() ||
        !Gate::Suits(factors.tensor(), image.tensor(), filter))
      continue;
    const Gate gate(context, factors.tensor(), image.tensor());
    return RunChain(context, image.tensor(), &gate, last, residual, layout, earlier);
  }
  return RunChain(context, Mul(context, left, right), nullptr, last, residual, layout, earlier);
}

}  // namespace

// As mrt::linear, for a convolution in one to three dimensions. See WithEpilogue for the layout.
MRT_OPERATOR(
    "mrt::conv2d(input: Tensor, packed: Any, residual: Optional[Tensor], activation: str, "
    "a: Union[float, Tensor], b: float, layout: Union[int, Tensor]&) -> Tensor",
    Conv2dChain);

// As mrt::conv2d, on the result of earlier layers: for each, its packed weights, activation, a and
// b.
MRT_OPERATOR(
    "mrt::conv2d_chain(input: Tensor, packed: Any, residual: Optional[Tensor], activation: str, "
    "a: Union[float, Tensor], b: float, layout: Union[int, Tensor]&, ...) -> Tensor",
    Conv2dChain);

// As mrt::conv2d_chain, on input * gate. Either of the two may be the image.
MRT_OPERATOR(
    "mrt::conv2d_gated(input: Tensor, packed: Any, residual: Optional[Tensor], activation: str, "
    "a: Union[float, Tensor], b: float, layout: Union[int, Tensor]&, gate: Tensor, ...) -> Tensor",
    GatedConv2d);

MRT_TRAITS("mrt::conv2d{,_chain,_gated} #epilogue");
MRT_BECOMES("mrt::conv2d -> mrt::{pack_layer,conv2d_chain,conv2d_gated}");

}  // namespace mrt::ops
