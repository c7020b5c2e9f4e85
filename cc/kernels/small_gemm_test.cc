#include "cc/kernels/small_gemm.h"

#include <algorithm>
#include <cmath>

#include "cc/base/arithmetic.h"
#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(SmallWeights);

// Random weights, with the value of each as small_gemm.h describes it.
struct RandomPanels {
  RandomPanels(Element element, bool is_rounded, int64_t columns, int64_t depth)
      : blocks(DivideRoundingUp(depth, kBlockDepth)),
        bytes(RandomInts<uint8_t>(PanelCount(columns) * blocks * BlockBytes(element), 0, 255)),
        maps(RandomFloats(PanelCount(columns) * blocks * 2 * kPanelWidth)),
        block_scales(
            RandomInts<uint16_t>(PanelCount(columns) * blocks * kPanelWidth, 0x3c00, 0x3e00)),
        depth_scales(RandomFloats(blocks * kBlockDepth)),
        panels{element, bytes.data(), blocks} {
    if (BitsOf(element) == 16) {  // Normal numbers of either sign, about 1.
      for (size_t i = 1; i < bytes.size(); i += 2)
        bytes[i] = (bytes[i] & 0x81) | (element == Element::kFloat16 ? 0x38 : 0x3e);
    }
    if (is_rounded) {
      panels.block_scales = block_scales.data();
      panels.depth_scales = depth_scales.data();
    } else {
      panels.maps = maps.data();
      panels.span = RandomInt(0, 1) == 0 ? 1 : blocks;
    }
  }

  static float FromBFloat16(uint32_t bits) { return std::bit_cast<float>(bits << 16); }

  double ElementAt(int64_t column, int64_t k) const {
    const int64_t lane = column % kPanelWidth;
    const uint8_t* panel = &bytes[column / kPanelWidth * blocks * BlockBytes(panels.element)];
    if (panels.element == Element::kInt8)
      return static_cast<int8_t>(panel[k / 4 * 64 + lane * 4 + k % 4]);
    if (panels.element == Element::kInt4)
      return ((panel[k / 8 * 64 + lane * 4 + k % 4] >> (k & 4) & 15) ^ 8) - 8;
    const int bits = panel[k * 32 + lane * 2] | panel[k * 32 + lane * 2 + 1] << 8;
    if (panels.element == Element::kBFloat16) return FromBFloat16(bits);
    return std::ldexp(bits >> 15 ? -1 : 1, (bits >> 10 & 31) - 25) * (1024 + bits % 1024);
  }

  // But for the depth scale.
  double Scaled(int64_t column, int64_t k) const {
    const int64_t span = (column / kPanelWidth * blocks + k / kBlockDepth) / panels.span;
    const int64_t lane = column % kPanelWidth;
    if (!panels.maps) return ElementAt(column, k) * FromBFloat16(block_scales[span * 16 + lane]);
    return ElementAt(column, k) * maps[span * 32 + lane] + maps[span * 32 + 16 + lane];
  }
  double Weight(int64_t column, int64_t k) const {
    return Scaled(column, k) * (panels.maps ? 1 : depth_scales[k]);
  }

  int64_t blocks;
  Guarded<uint8_t> bytes;
  Guarded<float> maps;
  Guarded<uint16_t> block_scales;
  Guarded<float> depth_scales;
  SmallPanels panels;
};

// Runs `multiply` on a product with a bias, a residual and a clamp. term(row, column, k) is one of
// its products.
void CheckProduct(int64_t rows, int64_t columns, int64_t depth, FunctionRef<void(Product)> multiply,
                  FunctionRef<double(int64_t, int64_t, int64_t)> term) {
  const Guarded<float> bias = RandomFloats(columns), residual = RandomFloats(rows * columns);
  const Guarded<float> output(rows * columns);
  multiply({.input = {.count = rows, .depth = depth},
            .columns = columns,
            .output = output.data(),
            .output_stride = columns,
            .bias = bias.data(),
            .residual = residual.data(),
            .residual_stride = columns,
            .activation = {Activation::kClamp, -3, 1e6}});
  std::vector<double> expected;
  for (int64_t i = 0; i < rows * columns; ++i) {
    double sum = bias[i % columns] + residual[i];
    for (int64_t k = 0; k < depth; ++k) sum += term(i / columns, i % columns, k);
    expected.push_back(std::max(sum, -3.0));
  }
  EXPECT_TRUE(Near(output, expected, 1e-3));
}

TEST_P(SmallWeights, WidenToTheirValues) {
  for (int round = 0; round < 48; ++round) {
    const int64_t columns = kPanelWidth * RandomInt(1, 3), depth = RandomInt(1, 100);
    const RandomPanels weights(static_cast<Element>(round % 4), round % 8 >= 6, columns, depth);
    const Guarded<float> panels(columns * depth + kBlockDepth * kPanelWidth);
    WidenPanels(weights.panels, columns, depth, panels.data());
    std::vector<double> expected(columns * depth);
    for (int64_t i = 0; i < columns * depth; ++i)
      expected[i] = weights.Weight(i / 16 / depth * 16 + i % 16, i / 16 % depth);
    ASSERT_TRUE(Near(panels.first(expected.size()), expected, 1e-5, 1e-6)) << round;
  }
}

TEST_P(SmallWeights, MultiplyFloats) {
  for (int round = 0; round < 48; ++round) {
    const int64_t rows = RandomInt(1, 3), columns = RandomInt(1, 50);
    const int64_t depth = kBlockDepth * RandomInt(1, 4);
    const RandomPanels weights(static_cast<Element>(round % 4), false, columns, depth);
    const Guarded<float> input = RandomFloats(rows * depth);
    CheckProduct(
        rows, columns, depth,
        [&](Product product) {
          product.input = {rows, depth, input.data(), depth};
          WideningGemm(weights.panels, product);
        },
        [&](int64_t row, int64_t column, int64_t k) {
          return input[row * depth + k] * weights.Weight(column, k);
        });
  }
}

TEST_P(SmallWeights, MultiplyIntegers) {
  for (int round = 0; round < 60; ++round) {
    const int64_t rows = RandomInt(1, 14), columns = RandomInt(1, 70), depth = RandomInt(1, 100);
    const RandomPanels weights(round % 2 ? Element::kInt8 : Element::kInt4, true, columns, depth);
    const Guarded<float> input = RandomFloats(rows * depth);
    if (round < 8) {  // The largest sums, which must not saturate.
      std::ranges::fill(weights.bytes, round % 4 < 2 ? 0x77 : round % 2 ? 0x80 : 0x88);
      std::ranges::fill(weights.depth_scales, 1);
      std::ranges::fill(input, round < 4 ? 0.25 : -0.25);
    }
    const Guarded<InputBlock> blocks(rows * weights.blocks);
    for (int64_t row = 0; row < rows; ++row) {
      RoundInput(&input[row * depth], weights.depth_scales.data(), depth,
                 &blocks[row * weights.blocks]);
    }
    CheckProduct(
        rows, columns, depth,
        [&](const Product& product) { BlockGemm(weights.panels, blocks.data(), product); },
        [&](int64_t row, int64_t column, int64_t k) {
          const InputBlock& block = blocks[row * weights.blocks + k / kBlockDepth];
          const double rounded = double{block.scale} * block.levels[k % kBlockDepth];
          if (column == 0) {
            EXPECT_NEAR(rounded, input[row * depth + k] * weights.depth_scales[k],
                        0.501 * block.scale);
            EXPECT_LT(block.scale, 1.0 / 126);
          }
          return rounded * weights.Scaled(column, k);
        });
  }
}

TEST_P(SmallWeights, InputThatIsNotFiniteMarksItsBlock) {
  const std::vector<float> ones(96, 1);
  std::vector<float> row(96, 0);
  row[5] = NAN;
  row[63] = -INFINITY;
  InputBlock blocks[3];
  RoundInput(row.data(), ones.data(), 96, blocks);
  EXPECT_TRUE(std::isnan(blocks[0].scale));
  EXPECT_TRUE(std::isnan(blocks[1].scale));
  EXPECT_EQ(blocks[2].scale * blocks[2].level_sum, 0);
}

}  // namespace
}  // namespace mrt::kernels
