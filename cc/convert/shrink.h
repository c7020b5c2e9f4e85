// Gives the layers of compiled functions smaller weights.
#pragma once

#include <deque>
#include <map>

#include "cc/convert/convert.h"
#include "cc/runtime/model.h"

namespace mrt {

class Shrinker {
 public:
  Shrinker(Model& model, const ConvertOptions& options) : model_(model), options_(options) {}

  // All functions that are to be written come first, since a weight may serve several layers.
  void Survey(const ir::Function& function);
  // Throws if a weight is not finite, or a pattern matches no layer.
  void ShrinkAll();
  // A copy with the new weights, which lives as long as this does.
  const ir::Function& Rewritten(const ir::Function& function);

  // A list with a dict for each weight, as mrt_convert describes it.
  Value Report() const;

 private:
  struct Weight {
    Value original;  // A packed layer, or an embedding table.
    std::vector<std::string> names;
    // A table or a last layer. Its errors reach the result undiluted, so it keeps 8 bits. Its large
    // weights are those that all rows share, and meet large inputs, which scaling would enlarge.
    bool is_outermost = false;

    Value shrunk;
    const char* reason = nullptr;  // Why it is not as asked.
    double error = 0;
  };

  Weight* Note(const Value& value, const std::string& name);
  bool IsKept(const Weight& weight) const;
  void Shrink(Weight& weight);
  Value Replaced(const Value& value) const;

  Model& model_;
  const ConvertOptions& options_;
  Context context_;
  std::deque<Weight> weights_;
  std::map<const HeapObject*, Weight*> by_identity_;
  std::deque<ir::Function> rewritten_;
};

}  // namespace mrt
