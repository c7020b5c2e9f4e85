#include "cc/ops/small/rounding.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "cc/ops/copy/copy.h"

namespace mrt::ops {
namespace {

using kernels::kBlockDepth;
using kernels::kPanelWidth;

// One number for each column of a panel. Loops over these become vector code.
using Lanes = std::array<float, kPanelWidth>;

std::span<const Lanes> StepsOf(const Tensor& panels, int64_t panel) {
  return {reinterpret_cast<const Lanes*>(panels.data<float>()) + panel * panels.size(2),
          static_cast<size_t>(panels.size(2))};
}

float InverseOrZero(float x) { return x > 0 ? 1 / x : 0; }

// Some inputs have larger weights than others, in all outputs alike. A scale for each keeps those
// from using up the levels of their block. It is found by balancing the rows and the columns of the
// squared weights in turn.
void FindDepthScales(Context& context, const Tensor& panels, std::span<float> scales) {
  constexpr int kRounds = 4;
  constexpr double kMostBoost = 64;
  const int64_t depth = panels.size(2), count = panels.size(0) * panels.size(1);
  std::vector<float> inverses(depth, 1);
  std::vector<double> energies(depth);
  for (int round = 0; round < kRounds; ++round) {
    std::ranges::fill(energies, 0);
    for (int64_t panel = 0; panel < count; ++panel) {
      context.CheckInterrupt();
      const std::span<const Lanes> steps = StepsOf(panels, panel);
      Lanes shares = {};
      for (int64_t k = 0; k < depth; ++k) {
        for (int i = 0; i < kPanelWidth; ++i) shares[i] += steps[k][i] * steps[k][i] * inverses[k];
      }
      for (float& share : shares) share = share > 0x1p-100F ? 1 / share : 0;
      for (int64_t k = 0; k < depth; ++k) {
        Lanes terms;
        for (int i = 0; i < kPanelWidth; ++i) terms[i] = steps[k][i] * steps[k][i] * shares[i];
        energies[k] += std::accumulate(terms.begin(), terms.end(), 0.0F);
      }
    }
    // Bounded, since a dead input has the smallest weights of all, and they are only noise.
    const double mean = std::accumulate(energies.begin(), energies.end(), 0.0) / depth;
    for (int64_t k = 0; k < depth; ++k)
      inverses[k] = mean > 0 ? static_cast<float>(std::min(mean / energies[k], kMostBoost)) : 1;
  }
  for (int64_t k = 0; k < depth; ++k) scales[k] = 1 / std::sqrt(inverses[k]);
}

// One block of a panel, on its way to integers.
class BlockRounder {
 public:
  BlockRounder(std::span<const Lanes> steps, const float* depth_scales, Element element)
      : is_nibble_(element == Element::kInt4) {
    for (size_t k = 0; k < steps.size(); ++k) {
      const float inverse = InverseOrZero(depth_scales[k]);
      for (int i = 0; i < kPanelWidth; ++i) {
        const float weight = weights_[k][i] = steps[k][i] * inverse;
        extremes_[i] = std::abs(weight) > std::abs(extremes_[i]) ? weight : extremes_[i];
      }
    }
  }

  // The extreme weight goes to the negative side, which has a level more. With so few levels, it
  // pays to try several places for it, and to fit the scale to the levels that each gives.
  Lanes Scales() const {
    if (!is_nibble_) return ScalesFor(127);
    Lanes best = {}, best_gain = {};
    for (const float reach : {7.0F, 7.4F, 7.8F, 8.2F, 8.6F}) {
      const Lanes scales = ScalesFor(reach);
      Lanes products = {}, squares = {};
      ForEachStep(scales, [&](int64_t k, const Lanes& levels) {
        for (int i = 0; i < kPanelWidth; ++i) {
          products[i] += levels[i] * weights_[k][i];
          squares[i] += levels[i] * levels[i];
        }
      });
      for (int i = 0; i < kPanelWidth; ++i) {
        const float scale = products[i] * InverseOrZero(squares[i]), gain = scale * products[i];
        best[i] = gain > best_gain[i] ? scale : best[i];
        best_gain[i] = std::max(best_gain[i], gain);
      }
    }
    return best;
  }

  template <typename Visitor>
  void ForEachStep(const Lanes& scales, const Visitor& visit) const {
    constexpr float kRounder = 0x1.8p23F;  // A sum with it has no fraction.
    const float lowest = is_nibble_ ? -8 : -127, highest = is_nibble_ ? 7 : 127;
    Lanes inverses;
    for (int i = 0; i < kPanelWidth; ++i) inverses[i] = scales[i] == 0 ? 0 : 1 / scales[i];
    for (int64_t k = 0; k < kBlockDepth; ++k) {
      Lanes levels;
      for (int i = 0; i < kPanelWidth; ++i) {
        // In this order, NaN becomes a level too.
        const float level = std::min(highest, std::max(lowest, weights_[k][i] * inverses[i]));
        levels[i] = level + kRounder - kRounder;
      }
      visit(k, levels);
    }
  }

 private:
  Lanes ScalesFor(float reach) const {
    Lanes scales;
    for (int i = 0; i < kPanelWidth; ++i) scales[i] = extremes_[i] / -reach;
    return scales;
  }

  bool is_nibble_;
  Lanes weights_[kBlockDepth] = {};
  Lanes extremes_ = {};
};

void RoundToIntegers(Context& context, const Tensor& panels, bool scales_inputs,
                     SmallParts& parts) {
  const int64_t depth = panels.size(2), blocks = parts.blocks();
  parts.depth_scales = Full(context, DType::kFloat32, {blocks * kBlockDepth}, 1);
  float* const depth_scales = parts.depth_scales.mutable_data<float>();
  if (scales_inputs) FindDepthScales(context, panels, {depth_scales, static_cast<size_t>(depth)});

  parts.scales =
      context.Empty(DType::kBFloat16, {panels.size(0), panels.size(1), blocks, kPanelWidth});
  BFloat16* stored = parts.scales.mutable_data<BFloat16>();
  for (int64_t panel = 0; panel < parts.panels(); ++panel) {
    context.CheckInterrupt();
    for (int64_t first = 0; first < depth; first += kBlockDepth) {
      const BlockRounder block(
          StepsOf(panels, panel).subspan(first, std::min(kBlockDepth, depth - first)),
          depth_scales + first, parts.element);
      Lanes scales = block.Scales();
      for (float& scale : scales) scale = *stored++ = BFloat16(scale);
      block.ForEachStep(scales, [&](int64_t k, const Lanes& levels) {
        parts.SetLevels(panel, first + k, levels.data());
      });
    }
  }
}

void RoundToFloats(Context& context, const Tensor& panels, SmallParts& parts) {
  parts.SetFloats(context, panels);
  parts.scales =
      Full(context, DType::kFloat32, {panels.size(0), panels.size(1), 1, 2, kPanelWidth}, 0);
  for (int64_t panel = 0; panel < parts.panels(); ++panel)
    std::fill_n(parts.scales.mutable_data<float>() + panel * 2 * kPanelWidth, kPanelWidth, 1);
}

double RelativeError(const Tensor& changed, const Tensor& original) {
  const float *got = changed.data<float>(), *wanted = original.data<float>();
  double error = 0, energy = 0;
  for (int64_t i = 0, count = original.numel(); i < count; ++i) {
    const double weight = wanted[i], difference = got[i] - weight;
    error += difference * difference;
    energy += weight * weight;
  }
  return error == 0 ? 0 : std::sqrt(error / energy);
}

}  // namespace

RoundedLayer RoundWeights(Context& context, const Layer& layer, Element element,
                          bool scales_inputs) {
  const Tensor panels = FloatPanels(context, layer.weights);
  MRT_CHECK(std::ranges::all_of(std::span(panels.data<float>(), panels.numel()),
                                [](float weight) { return std::isfinite(weight); }),
            "a weight is infinite or NaN");
  SmallParts parts = SmallParts::For(context, layer, element);
  BitsOf(element) == 16 ? RoundToFloats(context, panels, parts)
                        : RoundToIntegers(context, panels, scales_inputs, parts);
  Ref<Layer> rounded = WithSmallWeights(layer, std::move(parts));
  const double error = RelativeError(FloatPanels(context, rounded->weights), panels);
  return {std::move(rounded), error};
}

}  // namespace mrt::ops
