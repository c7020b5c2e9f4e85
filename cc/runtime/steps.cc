#include "cc/runtime/steps.h"

#include "cc/runtime/arithmetic_cost.h"
#include "cc/runtime/inspect.h"
#include "cc/runtime/results.h"

namespace mrt {

Value DescribeStep(Model& model, const vm::Step& step, Context* for_results) {
  const ir::Modules modules = model.ModulesOf(step.node.location);
  const std::vector<Value> results(step.results.begin(), step.results.end());
  Value record =
      MakeRecord({{"operator", step.node.op->name()},
                  {"layers", Value::NewList({modules.layers.begin(), modules.layers.end()})},
                  {"result_module", modules.result},
                  {"arguments", step.ArgumentText()},
                  {"shapes", Join(results)},
                  {"operations", ArithmeticCost(*step.node.op, step.arguments, results)},
                  {"start_ns", step.start.count()},
                  {"end_ns", step.end.count()}});
  if (for_results)
    record.AsDict().Set("results", Detach(*for_results, Value::NewList(results), false));
  return record;
}

std::string NameLayers(Model& model, const ir::Node& node) {
  const ir::Modules modules = model.ModulesOf(node.location);
  const bool goes_on = !modules.result.empty() && modules.result != modules.layers.back();
  return Concat(Join(modules.layers), goes_on ? " to " + modules.result : "");
}

}  // namespace mrt
