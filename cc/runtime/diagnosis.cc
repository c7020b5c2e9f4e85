#include "cc/runtime/diagnosis.h"

#include <algorithm>
#include <set>

namespace mrt {
namespace {

// Whether the operator drops values at random, or prefers a batch's statistics to its own.
bool IsTraining(const ir::Function& function, const ir::Node& node) {
  bool training = false;
  for (size_t i = 0; i < node.op->signature.parameters.size(); ++i) {
    const Value* value = function.constant(node.inputs[i]);
    if (!value) continue;
    const std::string& name = node.op->signature.parameters[i].name;
    if (value->is(Value::kBool))
      training |= value->AsBool() && (name.starts_with("train") || name == "use_input_stats");
    if (value->is(Value::kFloat) && (name == "p" || name.starts_with("dropout"))) {
      if (value->AsFloat() == 0) return false;
      training |= name == "dropout_p";
    }
    if (value->is_none() && name == "running_mean") return false;
  }
  return training && !node.op->name().ends_with("no_stats");
}

bool IsInTrainingMode(const Object& module) {
  const size_t slot = std::ranges::find(module.slot_names, "training") - module.slot_names.begin();
  return slot >= std::min(module.slot_names.size(), module.items().size()) ||
         !module.slot(slot).is(Value::kBool) || module.slot(slot).AsBool();
}

// Empty unless every call that gets to the node fails there.
std::string CertainFailure(ir::Program& program, const ir::Function& function,
                           const ir::Node& node) {
  const Value* first = node.inputs.empty() ? nullptr : function.constant(node.inputs[0]);
  if (node.op && !node.op->implementation) return "it needs the operator " + node.op->name();
  if (node.Is("prim::IgnoredPythonOp")) return "it calls Python code that is not in the file";
  if (node.Raises()) return Concat("it raises ", first ? Concat(*first) : "an exception");
  if (node.kind == ir::Node::kNewObject && !ir::BuiltInClassConstructor(node.type->name).empty())
    return "it makes an object of the C++ class " + node.type->name;
  const std::string callee =
      node.kind == ir::Node::kCall ? node.name
      : node.kind == ir::Node::kCallMethod && first && first->is(Value::kObject)
          ? Concat(first->AsObject().class_name(), ".", node.name)
          : "";
  return callee.empty() || program.is_compiled || program.FindFunction(callee)
             ? ""
             : Concat("it calls ", callee, ", which the file does not define");
}

}  // namespace

void WarnOfTraining(ir::Program& program, const ir::Function& forward, bool eval) {
  std::set<std::string> live;
  ir::ForEachNode(forward.body, [&](const ir::Node& node) {
    if (node.op && IsTraining(forward, node)) live.insert(node.op->name());
  });
  if (live.empty()) return;
  const bool by_mode = IsInTrainingMode(program.recipe.root.AsObject());
  const char* advice =
      !by_mode && (eval || program.is_compiled) ? "Call eval() before the model is exported"
      : program.is_compiled ? "Convert the original file again, with the eval option (--eval)"
                            : "Load it with the eval option (--eval), or export it after eval()";
  const std::string text = Concat(
      "the model runs as in training: dropout or batch statistics are "
      "live in ",
      Join(live), ". ", advice);
  MRT_REQUIRE(!(eval && program.is_compiled && by_mode), kUnsupported, text);
  program.facts.warnings.push_back(text);
}

void WarnOfFaults(ir::Program& program, const ir::Function& forward) {
  bool has_int4 = false;
  ir::ForEachNode(forward.body, [&](const ir::Node& node) {
    has_int4 |= node.Is("aten::_weight_int4pack_mm_for_cpu");
  });
  if (has_int4) {
    program.facts.warnings.emplace_back(
        "the order of its packed int4 weights depends on the CPU that packed them. They are read "
        "as from one with AVX2: export the model with ATEN_CPU_CAPABILITY=avx2");
  }
  for (const ir::Node& node : forward.body.nodes) {
    const std::string failure = CertainFailure(program, forward, node);
    if (!failure.empty())
      return program.facts.warnings.push_back("forward always fails: " + failure);
  }
}

}  // namespace mrt
