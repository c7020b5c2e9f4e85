#include "cc/ir/modules.h"

namespace mrt::ir {

uint32_t ModuleTable::Child(uint32_t parent, const std::string& attribute) {
  // Longer than any real one, and short enough that a file cannot make its paths huge.
  constexpr size_t kLongestName = 200;
  const auto [place, is_new] =
      numbers_.try_emplace({parent, attribute.substr(0, kLongestName)}, names_.size() + 1);
  if (is_new) names_.push_back(&place->first);
  return place->second;
}

uint32_t ModuleTable::CommonAncestor(uint32_t a, uint32_t b) const {
  while (a != b) {
    uint32_t& later = a > b ? a : b;
    later = names_[later - 1]->first;
  }
  return a;
}

std::string ModuleTable::Path(uint32_t module) const {
  std::vector<std::string_view> attributes;
  for (; module != 0; module = names_[module - 1]->first)
    attributes.push_back(names_[module - 1]->second);
  return Join(std::vector(attributes.rbegin(), attributes.rend()), ".");
}

Location ModuleTable::Fuse(Location layer, Location consumer, bool consumer_is_layer) {
  Fusion fusion = PartsOf(layer);
  const Fusion later = PartsOf(consumer);
  if (consumer_is_layer)
    fusion.layers.insert(fusion.layers.end(), later.layers.begin(), later.layers.end());
  fusion.result = later.result;
  fusions_.push_back(std::move(fusion));
  layer.fusion = fusions_.size();
  return layer;
}

ModuleTable::Fusion ModuleTable::PartsOf(Location location) const {
  return location.fusion == 0 ? Fusion{{location}, location} : fusions_[location.fusion - 1];
}

}  // namespace mrt::ir
