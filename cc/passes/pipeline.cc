#include "cc/passes/pipeline.h"

#include <algorithm>
#include <array>

#include "cc/ir/verifier.h"

namespace mrt::passes {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(const Environment&, ir::Function&);
};

constexpr Pass kPasses[] = {
    {"avoid_in_place", AvoidInPlace},
    {"fold_constants", FoldConstants},
    {"pack", SelectPackedOperators},
    {"fold_affine", FoldAffine},
    {"result_layout", FreeResultLayouts},
    {"layout", ChooseLayouts},
    {"fuse", FuseEpilogues},
    {"chain", ChainConvolutions},
    {"gate", FuseGates},
    {"pack_operands", PackOperands},
    {"winograd", AllowWinograd},
};

// Apart from the table, so that a build without passes can still name them.
constexpr auto kNames = [] {
  std::array<std::string_view, 1 + std::size(kPasses)> names = {"freeze"};
  for (size_t i = 1; i < names.size(); ++i) names[i] = kPasses[i - 1].name;
  return names;
}();

uint32_t Bits(std::string_view name) {
  if (name == "all") return UINT32_MAX;
  const std::vector<std::string_view> names = PassSet::Names();
  const auto found = std::find(names.begin(), names.end(), name);
  MRT_CHECK(found != names.end(), "there is no pass named \"", name, "\"; there are ", Join(names),
            " and all");
  return 1U << (found - names.begin());
}

}  // namespace

std::vector<std::string_view> PassSet::Names() { return {kNames.begin(), kNames.end()}; }

void PassSet::Set(std::string_view name, bool enabled) {
  disabled_ = enabled ? disabled_ & ~Bits(name) : disabled_ | Bits(name);
}

bool PassSet::Has(std::string_view name) const { return (disabled_ & Bits(name)) == 0; }

void Optimize(const Environment& environment, const PassSet& passes, ir::Function& function) {
  // Later passes take the operands of these operators to be as an earlier pass made them.
  ir::ForEachNode(function.body, [](const ir::Node& node) {
    MRT_CHECK_FILE(!node.op || !node.op->name().starts_with("mrt::"), "a model may not call ",
                   node.op->name());
  });
  for (const Pass& pass : kPasses) {
    if (!passes.Has(pass.name)) continue;
    pass.run(environment, function);
    RemoveDeadCode(function);
  }
  PackWeights(environment, function);
  ir::Verify(function);
}

}  // namespace mrt::passes
