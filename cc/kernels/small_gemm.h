// Matrix products of floats by weights of 16, 8 or 4 bits, on one thread.
//
// The weights are in panels, whose depth is filled up to whole blocks. Floats lie as in layout.h.
// Integers are signed, and each column has one 32-bit word in every line of 64 bytes: four steps of
// the depth as bytes, or eight as the low and then the high halves of those bytes.
#pragma once

#include <cstdint>

#include "cc/kernels/gemm.h"

namespace mrt::kernels {

inline constexpr int64_t kBlockDepth = 32;

// Files hold these numbers.
enum class Element : uint8_t { kFloat16, kBFloat16, kInt8, kInt4 };

constexpr int BitsOf(Element element) {
  return element == Element::kInt4 ? 4 : element == Element::kInt8 ? 8 : 16;
}
// Of one block of one panel.
constexpr int64_t BlockBytes(Element element) {
  return kBlockDepth * kPanelWidth * BitsOf(element) / 8;
}

// There are two ways from an element to its weight, and the pointers of the other are null.
struct SmallPanels {
  // Those from `column` on, which is the first of a panel.
  SmallPanels From(int64_t column) const {
    SmallPanels rest = *this;
    rest.elements += column / kPanelWidth * blocks * BlockBytes(element);
    if (maps) rest.maps += column * (blocks / span) * 2;
    if (block_scales) rest.block_scales += column * blocks;
    return rest;
  }

  Element element;
  const uint8_t* elements;
  int64_t blocks;  // In a panel.

  // Exact: element * scale + offset. [panels][blocks / span][scales, offsets][16]
  const float* maps = nullptr;
  int64_t span = 1;

  // Rounded: element * block scale * depth scale. The first are bfloat16 [panels][blocks][16].
  const uint16_t* block_scales = nullptr;
  const float* depth_scales = nullptr;
};

// Writes float32 panels of `depth` steps, and may overwrite kBlockDepth steps after the last.
extern const Kernel<void(const SmallPanels& weights, int64_t columns, int64_t depth, float* panels)>
    WidenPanels;

// As Gemm, with the weights in place of its panels. They are widened in registers for each row, so
// it suits only a few. The rows have no table, and are filled up to whole blocks with zeros.
extern const Kernel<void(const SmallPanels& weights, const Product& product)> WideningGemm;

// Part of a row of the input, as scale * levels.
struct InputBlock {
  int8_t levels[kBlockDepth];
  float scale;
  int32_t level_sum;
};

// Rounds row * depth_scales. An infinity or a NaN makes the scale of its block NaN.
extern const Kernel<void(const float* row, const float* depth_scales, int64_t depth,
                         InputBlock* blocks)>
    RoundInput;

// As Gemm, of such rows and rounded weights. Each block is summed in integers.
extern const Kernel<void(const SmallPanels& weights, const InputBlock* rows,
                         const Product& product)>
    BlockGemm;

}  // namespace mrt::kernels
