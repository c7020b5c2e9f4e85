#include <cmath>
#include <random>

#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/convolution/packed_convolution.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/shape/shape.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

Value Ints(const Dims& dims) { return Value::NewIntList(dims); }

struct Case {
  Value Run(DType dtype) const {
    const auto as = [&](const Tensor& tensor) { return ToDType(TestContext(), tensor, dtype); };
    return CallOperator("aten::convolution",
                        {as(input), as(weight), as(bias), Ints(stride), Ints(padding),
                         Ints(dilation), transposed, Ints(extra), groups});
  }

  // By the definition, one weight and one position at a time.
  Tensor Expected(const Dims& sizes) const {
    const std::vector<double> x = ElementsOf(input), w = ElementsOf(weight), b = ElementsOf(bias);
    const Dims &dense = transposed ? input.sizes() : sizes,
               &spread = transposed ? sizes : input.sizes();
    const int64_t dense_plane = ElementCount(dense) / dense[0] / dense[1];
    const int64_t spread_plane = ElementCount(spread) / spread[0] / spread[1];
    const int64_t taps = weight.numel() / weight.size(0) / weight.size(1);
    std::vector<double> y(ElementCount(sizes));
    for (size_t i = 0; i < y.size(); ++i)
      y[i] = b[i / (transposed ? spread_plane : dense_plane) % b.size()];
    for (int64_t i = 0; i < sizes[0] * dense_plane * taps; ++i) {
      const int64_t image = i / taps / dense_plane, pixel = i / taps % dense_plane, tap = i % taps;
      const int64_t source = Source(dense, spread, pixel, tap);
      for (int64_t pair = 0; source >= 0 && pair < weight.size(0) * weight.size(1); ++pair) {
        const int64_t first = pair / weight.size(1);
        const int64_t second =
            first / (weight.size(0) / groups) * weight.size(1) + pair % weight.size(1);
        const int64_t near = (image * dense[1] + first) * dense_plane + pixel;
        const int64_t far = (image * spread[1] + second) * spread_plane + source;
        y[transposed ? far : near] += w[pair * taps + tap] * x[transposed ? near : far];
      }
    }
    return TensorOf(sizes, y);
  }

  int64_t Source(const Dims& dense, const Dims& spread, int64_t pixel, int64_t tap) const {
    int64_t source = 0, step = 1;
    for (int64_t dim = stride.size() - 1; dim >= 0; --dim) {
      const int64_t kernel = weight.size(dim + 2);
      const int64_t place =
          pixel % dense[dim + 2] * stride[dim] - padding[dim] + tap % kernel * dilation[dim];
      if (place < 0 || place >= spread[dim + 2]) return -1;
      source += place * step;
      step *= spread[dim + 2];
      pixel /= dense[dim + 2];
      tap /= kernel;
    }
    return source;
  }

  Tensor input, weight, bias;
  Dims stride, padding, dilation, extra;
  bool transposed = false;
  int64_t groups = 1;
};

Case RandomCase(std::mt19937& random) {
  const auto between = [&](int low, int high) -> int64_t {
    return low + random() % (high - low + 1);
  };
  Case c = {.transposed = between(0, 3) == 0, .groups = between(0, 1) ? 1 : between(2, 5)};
  const int64_t rank = between(1, 3);
  const int64_t inputs = between(0, 1) ? 1 : between(2, 10),
                outputs = between(1, c.groups > 1 ? 3 : 20);
  Dims input = {between(1, 2), inputs * c.groups};
  Dims weight = c.transposed ? Dims{inputs * c.groups, outputs} : Dims{outputs * c.groups, inputs};
  for (int64_t dim = 0; dim < rank; ++dim) {
    weight.push_back(between(1, 3));
    c.stride.push_back(between(1, 2));
    c.dilation.push_back(between(0, 3) ? 1 : 2);
    c.padding.push_back(between(0, 2));
    c.extra.push_back(between(0, c.stride.back() - 1));
    input.push_back(between(5, rank == 3 ? 5 : 9));
  }
  c.input = RandomTensor(input, random());
  c.weight = RandomTensor(weight, random());
  c.bias = RandomTensor({outputs * c.groups}, random());
  if (between(0, 1)) c.input = ToChannelsLast(TestContext(), c.input);
  if (between(0, 2) == 0) c.weight = ToChannelsLast(TestContext(), c.weight);
  return c;
}

TEST(Convolution, MatchesTheDefinitionInEveryForm) {
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    const Case c = RandomCase(random);
    const Tensor result = c.Run(DType::kFloat32).AsTensor();
    const Tensor expected = c.Expected(result.sizes());
    ASSERT_TRUE(Matches(result, expected)) << round;
    ASSERT_TRUE(Matches(c.Run(DType::kFloat64), ToDType(TestContext(), expected, DType::kFloat64)))
        << round;
  }
}

// Each is large enough for an algorithm, or a way of cutting the work, of its own.
TEST(Convolution, MatchesTheDefinitionOnEveryPath) {
  const struct {
    Dims input, weight;
    int64_t stride, padding, dilation, groups;
    bool transposed = false;
  } shapes[] = {
      {{1, 16, 9, 11}, {3, 16, 3, 3}, 1, 1, 1, 1},  // Thin.
      {{2, 8, 300}, {1, 8, 11}, 2, 0, 1, 1},        // Thin, with a row of taps for a piece.
      {{1, 20, 6, 7}, {5, 20, 3, 3}, 1, 6, 6, 1},   // Most taps read padding.
      {{2, 24, 7, 9}, {24, 4, 3, 3}, 1, 1, 1, 6},   // Narrow groups.
      {{1, 16, 3, 5, 9}, {16, 8, 2, 3, 3}, 2, 1, 1, 2},
      {{1, 40, 700}, {40, 1, 3}, 1, 5, 5, 40},           // A signal in pieces.
      {{1, 3, 6000}, {3, 1, 5}, 1, 2, 1, 3},             // Likewise, in planes.
      {{2, 5, 6, 7}, {5, 1, 4, 4}, 2, 1, 1, 5, true},    // Transposed and depthwise.
      {{1, 6, 40, 21}, {6, 9, 4, 4}, 2, 1, 1, 1, true},  // Bands, and several rounds of patches.
      {{1, 4, 900}, {4, 5, 16}, 8, 4, 1, 2, true},
      {{1, 3, 300}, {3, 2, 2}, 5, 3, 2, 1, true},  // Some outputs get no patch.
  };
  for (const auto& [input, weight, stride, padding, dilation, groups, transposed] : shapes) {
    const size_t rank = input.size() - 2;
    const Case c = {ToChannelsLast(TestContext(), RandomTensor(input, 1)),
                    RandomTensor(weight, 2),
                    RandomTensor({transposed ? weight[1] * groups : weight[0]}, 3),
                    Dims(rank, stride),
                    Dims(rank, padding),
                    Dims(rank, dilation),
                    Dims(rank, stride - 1),
                    transposed,
                    groups};
    const Tensor result = c.Run(DType::kFloat32).AsTensor();
    EXPECT_TRUE(Matches(result, c.Expected(result.sizes()))) << Concat(weight);
  }
}

Value Pack(const Tensor& weight, const Value& bias, const Value& scale, int64_t groups) {
  return CallOperator("mrt::pack_layer",
                      {weight, bias, scale, Ints({1}), Ints({1}), Ints({1}), groups, true});
}

// The shapes lead to the direct product, to Winograd's algorithm and to the depthwise kernel.
TEST(PackedConvolution, FusesScaleResidualAndActivationOnSlicesOfChannels) {
  const int64_t shapes[][3] = {{5, 7, 1}, {40, 80, 1}, {24, 24, 24}};
  for (const auto& [inputs, outputs, groups] : shapes) {
    const Tensor wide =
        ToChannelsLast(TestContext(), RandomTensor({2, inputs + outputs, 22, 27}, 1));
    const Tensor input = Narrow(wide, 1, 0, inputs), residual = Narrow(wide, 1, inputs, outputs);
    const Tensor weight = RandomTensor({outputs, inputs / groups, 3, 3}, 2);
    const Tensor bias = RandomTensor({outputs}, 3), scale = RandomTensor({outputs}, 4);
    const Value packed = Pack(weight, bias, scale, groups);

    const Value scaled = CallOperator("aten::mul.Tensor", {weight, ViewAlong(scale, 0, 4)});
    EXPECT_TRUE(Matches(Layer::OfFloats(packed.AsObject()).Unpack(TestContext()), scaled, 0));
    const Case plain = {input, scaled.AsTensor(), bias, {1, 1}, {1, 1}, {1, 1}, {0, 0}, false,
                        groups};
    const Tensor sums =
        ToDType(TestContext(), plain.Run(DType::kFloat64).AsTensor(), DType::kFloat32);
    for (const Tensor& addend :
         {residual, ViewAlong(bias, 0, 3), ToDType(TestContext(), residual, DType::kFloat64)}) {
      const Value result =
          CallOperator("mrt::conv2d", {input, packed, addend, "silu", 0.0, 0.0, 0});
      EXPECT_TRUE(Matches(
          result, CallOperator("aten::silu", {CallOperator("aten::add.Tensor", {sums, addend})})));
      EXPECT_TRUE(result.AsTensor().IsContiguous());
    }
  }
}

// For a layer and an image whose shapes suit Winograd's algorithm: whether it kept out of the way.
bool GivesTheDirectProduct(const Tensor& weight, const Tensor& image) {
  const Value packed =
      CallOperator("mrt::conv2d", {image, Pack(weight, {}, {}, 1), {}, "none", 0.0, 0.0, 0});
  const Value direct =
      CallOperator("aten::conv2d", {image, weight, {}, Ints({1}), Ints({1}), Ints({1}), 1});
  return std::ranges::equal(
      ElementsOf(packed.AsTensor()), ElementsOf(direct.AsTensor()),
      [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

// Of 32 outputs and 16 inputs. Output 21 has `designed(input, tap, random weight)`.
Tensor FilterWith(FunctionRef<double(int64_t, int64_t, double)> designed) {
  const Tensor weight = RandomTensor({32, 16, 3, 3}, 1);
  float* channel = Select(weight, 0, 21).mutable_data<float>();
  for (int64_t i = 0; i < 16 * 9; ++i) channel[i] = designed(i / 9, i % 9, channel[i]);
  return weight;
}

Tensor ImageWith(int64_t side, double value) {
  const Tensor image = RandomTensor({2, 16, 24, 24}, 2);
  Fill(TestContext(), Narrow(Narrow(Select(image, 0, 1), 1, 9, side), 2, 24 - side, side), value);
  return image;
}

TEST(Winograd, TakesAnyNumberOfOutputs) {
  for (const int64_t outputs : {8, 12, 17, 24, 33, 47, 70}) {
    const Case c = {.input = RandomTensor({1, 18, 16, 19}, 1),
                    .weight = RandomTensor({outputs, 18, 3, 3}, 2),
                    .bias = RandomTensor({outputs}, 3),
                    .stride = {1, 1},
                    .padding = {1, 1},
                    .dilation = {1, 1},
                    .extra = {0, 0}};
    const Value packed = Pack(c.weight, c.bias, {}, 1);
    const Tensor result =
        CallOperator("mrt::conv2d", {c.input, packed, {}, "none", 0.0, 0.0, 2}).AsTensor();
    EXPECT_TRUE(Matches(result, c.Expected(result.sizes()), 3e-5)) << outputs;
  }
}

Tensor RunPacked(const Case& c, const Value& residual, const char* activation, bool winograd) {
  const Value packed = CallOperator("mrt::pack_layer", {c.weight,
                                                        c.bias,
                                                        {},
                                                        Ints(c.stride),
                                                        Ints(c.padding),
                                                        Ints(c.dilation),
                                                        c.groups,
                                                        winograd});
  return CallOperator("mrt::conv2d", {c.input, packed, residual, activation, -1.0, 2.0, 2})
      .AsTensor();
}

TEST(Winograd, RunsAlongTheLinesOfOtherFilters) {
  const struct {
    Dims input, weight, stride, padding, dilation;
  } shapes[] = {
      {{2, 33, 301}, {37, 33, 3}, {1}, {1}, {1}},
      {{1, 32, 403}, {64, 32, 11}, {1}, {15}, {3}},
      {{1, 150, 230}, {40, 150, 7}, {1}, {0}, {1}},  // Deeper than a block.
      {{1, 24, 33, 31}, {40, 24, 5, 5}, {2, 1}, {2, 2}, {1, 1}},
      {{2, 32, 21, 30}, {32, 32, 3, 3}, {1, 1}, {2, 2}, {2, 2}},
      {{1, 16, 7, 8, 15}, {32, 16, 3, 3, 3}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}},
  };
  for (const auto& [input, weight, stride, padding, dilation] : shapes) {
    const Case c = {RandomTensor(input, 1),
                    RandomTensor(weight, 2),
                    RandomTensor({weight[0]}, 3),
                    stride,
                    padding,
                    dilation};
    const Tensor residual = RandomTensor(RunPacked(c, {}, "none", false).sizes(), 4);
    for (const char* activation : {"clamp", "silu"}) {
      const Tensor quick = RunPacked(c, residual, activation, true),
                   direct = RunPacked(c, residual, activation, false);
      EXPECT_TRUE(Matches(quick, direct, 3e-5)) << Concat(weight);
      EXPECT_NE(ElementsOf(quick), ElementsOf(direct)) << Concat(weight);
    }
    for (const double outlier : {double{NAN}, 1e9}) {
      Fill(TestContext(), Select(c.input, -1, 10), outlier);
      EXPECT_TRUE(Matches(RunPacked(c, {}, "none", true), RunPacked(c, {}, "none", false), 0))
          << Concat(weight);
    }
  }
}

TEST(Winograd, LeavesDesignedFiltersToTheDirectProduct) {
  const Tensor image = ImageWith(0, 0);
  const auto is_direct = [&](auto designed) {
    return GivesTheDirectProduct(FilterWith(designed), image);
  };
  constexpr double kSobel[] = {1, 0, -1, 2, 0, -2, 1, 0, -1};
  EXPECT_TRUE(is_direct([](int64_t, int64_t, double) { return 1.0 / 144; }));
  EXPECT_TRUE(is_direct([&](int64_t, int64_t tap, double) { return 0.3 * kSobel[tap]; }));
  EXPECT_TRUE(is_direct([](int64_t, int64_t, double w) { return std::round(8 * w) / 16; }));
  EXPECT_TRUE(is_direct([](int64_t input, int64_t tap, double) { return input == 3 && tap == 4; }));
  EXPECT_TRUE(is_direct([](int64_t, int64_t tap, double w) { return tap > 4 ? 0 : w; }));
  EXPECT_TRUE(is_direct([](int64_t input, int64_t, double w) { return input < 8 ? 0 : w; }));
  // Trained, dead and pruned channels.
  EXPECT_FALSE(is_direct([](int64_t, int64_t, double w) { return w; }));
  EXPECT_FALSE(is_direct([](int64_t, int64_t, double w) { return 1e-44 * w; }));
  EXPECT_FALSE(is_direct([](int64_t, int64_t, double w) { return std::abs(w) < 0.5 ? 0 : w; }));
}

TEST(Winograd, LeavesMasksCountsAndOutliersToTheDirectProduct) {
  const Tensor weight = RandomTensor({32, 16, 3, 3}, 1);
  for (const double outlier : {double{NAN}, -double{INFINITY}, 1e9, 3e38})
    EXPECT_TRUE(GivesTheDirectProduct(weight, ImageWith(1, outlier))) << outlier;
  EXPECT_TRUE(GivesTheDirectProduct(weight, ImageWith(3, 0)));
  const Value bytes = CallOperator("aten::mul.Scalar", {ImageWith(0, 0), 255});
  EXPECT_TRUE(GivesTheDirectProduct(weight, CallOperator("aten::round", {bytes}).AsTensor()));
  // No output reads only zeros.
  EXPECT_FALSE(GivesTheDirectProduct(weight, ImageWith(2, 0)));
}

// The images are large enough to be streamed.
TEST(ConvolutionChain, EqualsItsLayersOneByOne) {
  const auto pack = [](const Dims& weight, int64_t stride, int64_t dilation, int64_t groups) {
    return CallOperator("mrt::pack_layer", {RandomTensor(weight, 1),
                                            RandomTensor({weight[0]}, 2),
                                            {},
                                            Ints({stride}),
                                            Ints({weight[2] / 2 * dilation}),
                                            Ints({dilation}),
                                            groups});
  };
  const Value layers[] = {pack({20, 20, 3, 3}, 1, 1, 1), pack({20, 1, 3, 3}, 1, 2, 20),
                          pack({90, 20, 1, 1}, 1, 1, 1), pack({90, 1, 5, 5}, 2, 1, 90),
                          pack({7, 90, 1, 1}, 1, 1, 1)};
  const Tensor input = RandomTensor({3, 20, 41, 45}, 3), residual = RandomTensor({3, 7, 21, 23}, 4);
  for (const size_t first : {0, 1}) {
    std::vector<Value> chain = {input, layers[4], residual, "none", 0.0, 0.0, 2};
    Value image = input;
    for (size_t i = first; i < 4; ++i) {
      chain.insert(chain.end(), {layers[i], "hardswish", 0.0, 0.0});
      image = CallOperator("mrt::conv2d", {image, layers[i], {}, "hardswish", 0.0, 0.0, 2});
    }
    EXPECT_TRUE(
        Matches(CallOperator("mrt::conv2d_chain", chain),
                CallOperator("mrt::conv2d", {image, layers[4], residual, "none", 0.0, 0.0, 2}), 0));
  }
}

TEST(ConvolutionChain, WithAGateEqualsTheChainOnTheProduct) {
  const auto pack = [](const Dims& weight, int64_t groups) {
    return CallOperator("mrt::pack_layer",
                        {RandomTensor(weight, 1), {}, {}, Ints({1}), Ints({0}), Ints({1}), groups});
  };
  const Value last = pack({20, 1, 3, 3}, 20);
  // The larger images are streamed, and only some of the factors and layers suit a gate.
  for (const int64_t side : {5, 45}) {
    const Tensor image = RandomTensor({3, 19, side, side}, 2);
    for (const Dims& sizes : {Dims{3, 19, 1, 1}, Dims{19, 1, 1}, image.sizes()}) {
      for (const Value& first : {pack({20, 19, 1, 1}, 1), pack({20, 19, 3, 3}, 1)}) {
        const Tensor gate = RandomTensor(sizes, 3);
        const Value product = CallOperator("aten::mul.Tensor", {image, gate});
        const Value expected = CallOperator(
            "mrt::conv2d_chain", {product, last, {}, "none", 0.0, 0.0, 2, first, "silu", 0.0, 0.0});
        for (const auto& [left, right] : {std::pair(image, gate), std::pair(gate, image)}) {
          EXPECT_TRUE(Matches(
              CallOperator("mrt::conv2d_gated",
                           {left, last, {}, "none", 0.0, 0.0, 2, right, first, "silu", 0.0, 0.0}),
              expected, 0));
        }
      }
    }
  }
}

// The group of four tiles ends within the second image.
TEST(PackedConvolution, SmallImagesWithManyChannels) {
  for (const Dims& sizes : {Dims{1, 130, 7, 7}, Dims{2, 128, 4, 12}}) {
    const Tensor input = RandomTensor(sizes, 1), bias = RandomTensor({96}, 2);
    const Tensor weight = RandomTensor({96, sizes[1], 3, 3}, 3);
    const Case plain = {input, weight, bias, {1, 1}, {1, 1}, {1, 1}, {0, 0}, false, 1};
    EXPECT_TRUE(Matches(
        CallOperator("mrt::conv2d", {input, Pack(weight, bias, {}, 1), {}, "none", 0.0, 0.0, 0}),
        ToDType(TestContext(), plain.Run(DType::kFloat64).AsTensor(), DType::kFloat32)));
  }
}

TEST(PackedConvolution, GivesTheLayoutThatIsAskedFor) {
  const Value packed = Pack(RandomTensor({4, 3, 3, 3}, 1), {}, {}, 1);
  const auto strides = [&](const Tensor& input, int format) {
    return CallOperator("mrt::conv2d", {input, packed, {}, "none", 0.0, 0.0, format})
        .AsTensor()
        .strides();
  };
  const Tensor input = RandomTensor({1, 3, 2, 5}, 2),
               channels_last = ToChannelsLast(TestContext(), input);
  EXPECT_EQ(strides(channels_last, 0), (Dims{40, 10, 5, 1}));
  EXPECT_EQ(strides(input, 1), (Dims{40, 10, 5, 1}));
  EXPECT_EQ(strides(channels_last, 1), (Dims{40, 1, 20, 4}));
  EXPECT_EQ(strides(Select(input, 0, 0), 2), (Dims{1, 20, 4}));
}

TEST(Convolution, PadsTheFarEndMoreForTheSameSize) {
  const Value result = CallOperator(
      "aten::conv1d.padding",
      {TensorOf({1, 3}, {1, 2, 3}), TensorOf({1, 1, 2}, {1, 10}), {}, Ints({1}), "same"});
  EXPECT_TRUE(Matches(result, TensorOf({1, 3}, {21, 32, 3})));
}

TEST(Convolution, Col2imCountsTheWindowsOverEachPixel) {
  const Value two = Ints({2, 2}), one = Ints({1, 1}), zero = Ints({0, 0});
  const Value columns =
      CallOperator("aten::im2col", {TensorOf({1, 2, 3}, {1, 2, 3, 4, 5, 6}), two, one, zero, one});
  EXPECT_TRUE(Matches(columns, TensorOf({4, 2}, {1, 2, 2, 3, 4, 5, 5, 6})));
  EXPECT_TRUE(Matches(CallOperator("aten::col2im", {columns, Ints({2, 3}), two, one, zero, one}),
                      TensorOf({1, 2, 3}, {1, 4, 3, 4, 10, 6})));
}

TEST(Convolution, PrepackedLayersClamp) {
  const Value layer = CallOperator(
      "prepacked::conv2d_clamp_prepack",
      {TensorOf({1, 1, 1, 1}, {2}), {}, Ints({1, 1}), Ints({0, 0}), Ints({1, 1}), 1, 0, 6.0});
  EXPECT_TRUE(Matches(
      CallOperator("prepacked::conv2d_clamp_run", {TensorOf({1, 1, 1, 3}, {-1, 1, 4}), layer}),
      TensorOf({1, 1, 1, 3}, {0, 2, 6})));
}

TEST(Convolution, NamesWhatIsWrong) {
  const Tensor input = RandomTensor({1, 4, 2, 2}, 1), weight = RandomTensor({6, 4, 1, 1}, 2);
  const auto conv = [](std::vector<Value> arguments) {
    return CallOperator("aten::conv2d", std::move(arguments));
  };
  EXPECT_ERROR(conv({input, RandomTensor({6, 3, 1, 1}, 3)}), kInvalidArgument,
               "expects 3 channels");
  EXPECT_ERROR(conv({input, RandomTensor({6, 4, 3, 3}, 3)}), kInvalidArgument, "too small");
  EXPECT_ERROR(conv({input, weight, RandomTensor({5}, 3)}), kInvalidArgument, "bias");
  EXPECT_ERROR(conv({input, weight, {}, Ints({0})}), kInvalidArgument, "stride");
  EXPECT_ERROR(conv({input, weight, {}, Ints({1}), Ints({INT64_MAX})}), kInvalidArgument,
               "padding");
  EXPECT_ERROR(conv({input, weight, {}, Ints({1}), Ints({0}), Ints({1}), 0}), kInvalidArgument,
               "groups");
  EXPECT_EQ(conv({Narrow(input, 0, 0, 0), weight}).AsTensor().sizes(), (Dims{0, 6, 2, 2}));
}

TEST(Convolution, FiltersPlanesOfFewChannels) {
  std::mt19937 random(2);
  const auto between = [&](int low, int high) -> int64_t {
    return low + random() % (high - low + 1);
  };
  for (int round = 0; round < 60; ++round) {
    Case c = {.groups = between(1, 3)};
    const int64_t rank = between(1, 3), inputs = between(1, 2),
                  outputs = between(1, c.groups > 1 ? 2 : 4) * c.groups;
    Dims input = {between(1, 2), inputs * c.groups}, weight = {outputs, inputs};
    for (int64_t dim = 0; dim < rank; ++dim) {
      weight.push_back(between(1, 3));
      c.stride.push_back(between(1, 3));
      c.dilation.push_back(between(1, 2));
      c.padding.push_back(between(0, 3));
      input.push_back(dim + 1 < rank ? 5 : between(52, 70));
    }
    c.input = Scattered(input, DType::kFloat32, random);
    c.weight = RandomTensor(weight, random());
    c.bias = RandomTensor({outputs}, random());
    const Tensor sums = c.Expected(RunPacked(c, {}, "none", false).sizes());
    const Tensor residual = Scattered(sums.sizes(), DType::kFloat32, random);
    ASSERT_TRUE(
        Matches(RunPacked(c, residual, "silu", false),
                CallOperator("aten::silu", {CallOperator("aten::add.Tensor", {sums, residual})})))
        << round;
  }
}

}  // namespace
}  // namespace mrt::ops
