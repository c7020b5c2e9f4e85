// The modules that hold the weights, rebuilt from their dotted names.
#pragma once

#include <map>
#include <string>

#include "cc/formats/pt2/weights.h"

namespace mrt::pt2 {

inline constexpr std::string_view kRootClass = "__torch__.torch.export.ExportedProgram";

// For each weight, the slots that lead to it from the root.
using Places = std::map<std::string, Dims>;

class Attributes {
 public:
  Attributes();

  // If another program has put something else under a name, the weight becomes "method:name".
  Places Add(const std::string& method, const Weights& weights);

  const Value& root() const { return root_; }

 private:
  // Empty if the name is taken.
  Dims Place(const std::string& name, const Tensor& weight);

  Value root_ = Make<Object>(Type::Named(std::string(kRootClass)));
  std::map<std::string, uint32_t> slots_;  // By the dotted name up to there.
  std::map<const Storage*, Tensor> tied_;
};

}  // namespace mrt::pt2
