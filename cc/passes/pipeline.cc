#include "cc/passes/pipeline.h"

#include <algorithm>
#include <array>

#include "cc/ir/verifier.h"

namespace mrt::passes {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(const Environment&, ir::Function&);
  bool leaves_dead_code = false;
};

constexpr Pass kPasses[] = {
    {"avoid_in_place", AvoidInPlace},
    {"fold_constants", FoldConstants},
    {"result_layout", FreeResultLayouts},
    {"canonicalize", Canonicalize, true},
    {"merge", MergeEqualSteps, true},
    {"update_in_place", UpdateInPlace},
    {"int8", UseInt8Layers},
    {"fold_affine", FoldAffine},
    {"winograd", AllowWinograd},
    {"pack", PackLayers, true},
    {"widen", Widen, true},
    {"layout", ChooseLayouts},
    {"fuse", FuseEpilogues},
    {"halve", Halve, true},
    {"chain", ChainConvolutions},
    {"gate", FuseGates, true},
    {"pack_operands", PackOperands},
    {"compose", ComposeElementwise},
    {"join", JoinInPlace},
    {"check_facts", CheckFacts},
};

// Apart from the table, so that a build without passes can still name them.
constexpr auto kNames = [] {
  std::array<std::string_view, 1 + std::size(kPasses)> names = {"freeze"};
  for (size_t i = 1; i < names.size(); ++i) names[i] = kPasses[i - 1].name;
  return names;
}();

constexpr uint32_t kOnByDefault = [] {
  uint32_t bits = 0;
  for (size_t i = 0; i < kNames.size(); ++i)
    bits |= kNames[i] == "halve" || kNames[i] == "check_facts" ? 0 : 1U << i;
  return bits;
}();

uint32_t Bits(std::string_view name) {
  if (name == "all") return kOnByDefault;
  const std::vector<std::string_view> names = PassSet::Names();
  const auto found = std::find(names.begin(), names.end(), name);
  MRT_CHECK(found != names.end(), "there is no pass named \"", name, "\"; there are ", Join(names),
            " and all");
  return 1U << (found - names.begin());
}

}  // namespace

std::vector<std::string_view> PassSet::Names() { return {kNames.begin(), kNames.end()}; }

void PassSet::Set(std::string_view name, bool enabled) {
  const uint32_t bits = Bits(name);
  changed_ = (changed_ & ~bits) | (bits & (enabled ? ~kOnByDefault : kOnByDefault));
}

bool PassSet::Has(std::string_view name) const {
  return (~(changed_ ^ kOnByDefault) & Bits(name)) == 0;
}

std::optional<ir::Function> Optimize(const Environment& environment, const PassSet& passes,
                                     ir::Function& function) {
  // Later passes take the operands of these operators to be as an earlier pass made them.
  ir::ForEachNode(function.body, [](const ir::Node& node) {
    MRT_CHECK_FILE(!node.op || !node.op->name().starts_with("mrt::"), "a model may not call ",
                   node.op->name());
  });
  std::optional<ir::Function> folded;
  for (const Pass& pass : kPasses) {
    if (pass.run == FreeResultLayouts) folded = function;
    if (!passes.Has(pass.name)) continue;
    pass.run(environment, function);
    if (pass.leaves_dead_code) RemoveDeadCode(function);
  }
  ir::Verify(function);
  return function.misses_facts || passes.Has("check_facts") ? std::move(folded) : std::nullopt;
}

}  // namespace mrt::passes
