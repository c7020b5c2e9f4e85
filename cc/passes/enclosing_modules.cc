#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

void ListInOrder(ir::Block& block, std::vector<ir::Location*>& locations) {
  for (ir::Node& node : block.nodes) {
    locations.push_back(&node.location);
    for (ir::Block& inner : node.blocks) ListInOrder(inner, locations);
  }
}

}  // namespace

void InferEnclosingModules(const ir::ModuleTable& modules, ir::Function& function) {
  std::vector<ir::Location*> locations;
  ListInOrder(function.body, locations);
  uint32_t previous = 0;
  for (size_t gap = 0, at = 0; at < locations.size(); ++at) {
    const uint32_t next = locations[at]->module;
    if (next == 0) continue;
    const uint32_t enclosing = modules.CommonAncestor(std::exchange(previous, next), next);
    for (; gap < at; ++gap) locations[gap]->module = enclosing;
    ++gap;
  }
}

}  // namespace mrt::passes
