#pragma once

#include <initializer_list>
#include <span>

#include "cc/base/text.h"

namespace mrt::megengine {

// The first rule whose `names`, each with a space after it, include this one. Null if none does.
template <typename Rule>
const Rule* FindRule(std::initializer_list<std::span<const Rule>> tables, std::string_view name) {
  const std::string word = Concat(" ", name, " ");
  for (const std::span<const Rule> rules : tables) {
    for (const Rule& rule : rules) {
      if (Concat(" ", rule.names).find(word) != std::string::npos) return &rule;
    }
  }
  return nullptr;
}

}  // namespace mrt::megengine
