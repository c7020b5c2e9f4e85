#include "cc/formats/bytecode/old_operators.h"

#include <algorithm>

namespace mrt::bytecode {
namespace {

// By name.
constexpr OldOperator kOldOperators[] = {
#include "cc/formats/bytecode/old_operators.inc"
};

std::span<const OldOperator> FormsOf(std::string_view name) {
  return std::ranges::equal_range(
      kOldOperators, name, {}, [](const OldOperator& old) { return std::string_view(old.name); });
}

}  // namespace

std::vector<Dialect> DialectsOf(std::span<const OperatorUse> uses, OperatorSet& operators) {
  Dialect newest(uses.size());
  uint32_t releases = 0;
  for (size_t i = 0; i < uses.size(); ++i) {
    for (const OldOperator& old : FormsOf(uses[i].name)) {
      if (uses[i].argument_count < 0) releases |= old.releases;
      if (!operators.Find(old.name)) newest[i] = &old;
    }
  }
  std::vector<Dialect> dialects;
  for (; releases != 0; releases &= releases - 1) {
    const uint32_t oldest = releases & -releases;
    Dialect dialect = newest;
    for (size_t i = 0; i < uses.size(); ++i) {
      for (const OldOperator& old : FormsOf(uses[i].name)) {
        if ((old.releases & oldest) != 0) dialect[i] = &old;
      }
    }
    if (dialects.empty() || dialects.back() != dialect) dialects.push_back(std::move(dialect));
  }
  dialects.push_back(std::move(newest));
  return dialects;
}

}  // namespace mrt::bytecode
