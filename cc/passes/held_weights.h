// Weights that a model makes of small constants, as `weight.float() * scale`. Folding holds back
// those steps, so that a layer can be packed in the size that it came in.
#pragma once

#include <map>
#include <set>

#include "cc/passes/inference.h"
#include "cc/passes/passes.h"

namespace mrt::passes {

class HeldWeights {
 public:
  HeldWeights(const Environment& environment, ir::Function& function);

  bool empty() const { return ways_.empty(); }

  // The constants whose way ends at a product, a convolution or the like, with a model's input.
  std::set<const HeapObject*> SourcesOfLayers() const;

  // A tensor with the dtype and sizes of a weight of floats, which is held or a constant.
  std::optional<Tensor> Outline(ir::Var weight) const;

  // The layer of such a weight, as small as it can be kept. `settings` are the further arguments of
  // mrt::pack_layer. None if it cannot be made.
  Value Pack(ir::Var weight, std::vector<Value> settings) const;

 private:
  struct Way {
    ir::Var source;
    std::vector<ir::Node> steps;
  };

  void Follow(const ir::Node& node);
  Value Evaluate(const Way& way, bool views_only) const;

  const Environment& environment_;
  ir::Function& function_;
  Inference facts_;
  std::optional<Aliases> aliases_;
  std::map<ir::Var, Way> ways_;
};

// Folds the operators on constants that were held back, but for those that `keeps`.
void FoldHeldSteps(const Environment& environment, ir::Function& function,
                   FunctionRef<bool(const ir::Node&)> keeps);

}  // namespace mrt::passes
