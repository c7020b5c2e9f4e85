// Which of the author's modules a node came from, by dotted paths such as "features.0". The path is
// empty for the root module, and where nothing tells.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cc/ir/function.h"

namespace mrt::ir {

struct Modules {
  auto operator<=>(const Modules&) const = default;

  // The node's own; or for a chain, that of each of its layers, in the order in which they run.
  std::vector<std::string> layers;

  // That of the last operator that was fused into it, such as an activation.
  std::string result;
};

// What the passes have learnt of a program's modules. Locations hold numbers from here.
class ModuleTable {
 public:
  // Module 0 is the root.
  uint32_t Child(uint32_t parent, const std::string& attribute);
  uint32_t CommonAncestor(uint32_t a, uint32_t b) const;
  std::string Path(uint32_t module) const;

  struct Fusion {
    std::vector<Location> layers;
    Location result;
  };

  // For one node that does the work of two. The consumer is another layer, or else an epilogue.
  Location Fuse(Location layer, Location consumer, bool consumer_is_layer);

  // A location that is no fusion is its own one part.
  Fusion PartsOf(Location location) const;

 private:
  using Name = std::pair<uint32_t, std::string>;  // The parent, and its attribute.

  std::map<Name, uint32_t> numbers_;
  std::vector<const Name*> names_;  // From module 1 on. A parent comes before its children.
  std::vector<Fusion> fusions_;     // From fusion 1 on.
};

}  // namespace mrt::ir
