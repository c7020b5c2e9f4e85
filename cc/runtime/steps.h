// What a watcher hears of each operator that has run. mrt.h documents the keys.
#pragma once

#include "cc/runtime/model.h"
#include "cc/vm/interpreter.h"

namespace mrt {

// With a context, the step has copies of the results too, in its memory.
Value DescribeStep(Model& model, const vm::Step& step, Context* for_results);

// The layers of a node, and the module of its result if that is another. Empty for the root module.
std::string NameLayers(Model& model, const ir::Node& node);

}  // namespace mrt
