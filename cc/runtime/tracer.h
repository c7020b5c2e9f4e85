#pragma once

#include <span>

#include "cc/formats/megengine/writer/trace.h"
#include "cc/runtime/load_options.h"

namespace mrt {

class Model;

// Calls `forward`, and records each operator whose result depends on an input's elements. Shapes,
// and all that is not a tensor, are fixed as they are in this call.
class TracedModel {
 public:
  TracedModel(const Bytes& file, LoadOptions options, std::span<const Value> arguments);

  Model& model() { return *model_; }
  const megengine::Trace& trace() const { return trace_; }

 private:
  std::shared_ptr<Model> model_;  // Owns the operators of the trace.
  megengine::Trace trace_;
};

}  // namespace mrt
