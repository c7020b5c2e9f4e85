#include "cc/passes/packed.h"

namespace mrt::passes {

void AllowWinograd(const Environment&, ir::Function& function) {
  const ir::Var allowed = function.NewConstant(true);
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (ir::Node& node : block.nodes) {
      if (node.Is(packed::kPlainConvolution)) node.inputs[packed::kWinograd] = allowed;
    }
  });
}

}  // namespace mrt::passes
