#pragma once

#include <cstdint>
#include <vector>

#include "cc/ir/function.h"

namespace mrt::passes {

// Edges from variables to those that they come from, and marks that spread along them.
class FlowGraph {
 public:
  using Marks = std::vector<uint8_t>;  // Bits, for each vertex.

  explicit FlowGraph(size_t vertex_count) : sources_(vertex_count), targets_(vertex_count) {}

  void Connect(ir::Var target, ir::Var source);

  // From the outputs of an `if` or a loop, and a loop's parameters, to what they may be.
  void ConnectBlocks(const ir::Node& node);

  void SpreadToSources(Marks& marks) const { Spread(sources_, marks); }
  void SpreadToTargets(Marks& marks) const { Spread(targets_, marks); }

 private:
  static void Spread(const std::vector<ir::Vars>& edges, Marks& marks);

  std::vector<ir::Vars> sources_;
  std::vector<ir::Vars> targets_;
};

}  // namespace mrt::passes
