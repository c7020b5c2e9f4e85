#pragma once

#include <span>

#include <set>
#include "cc/ir/function.h"
#include "cc/runtime/load_options.h"

namespace mrt {

class Model;

// Calls `forward`, and records each operator whose result depends on an input's elements. Shapes,
// and all that is not a tensor, are fixed as they are in this call.
class TracedModel {
 public:
  TracedModel(const Bytes& file, LoadOptions options, std::span<const Value> arguments);

  Model& model() { return *model_; }

  // Its parameters are the tensors among the arguments, and it returns a named tuple of tensors.
  // All their facts are complete. The model owns its operators.
  ir::Function function;
  std::set<std::string>
      value_readers;  // As Recorder has them. With any, the function is not whole.

 private:
  std::shared_ptr<Model> model_;
};

}  // namespace mrt
