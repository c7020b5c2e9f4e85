#include "cc/runtime/needs.h"

#include "cc/runtime/objects.h"
#include "cc/runtime/parts.h"

namespace mrt {

std::string AdviceOn(std::string_view missing) {
  static constexpr std::pair<std::string_view, const char*> kAdvice[] = {
      {"aten::grad", "needs autograd, and mrt only infers. Write the gradient out as operators"},
      {"aten::backward", "needs autograd, and mrt only infers. Take training out of the model"},
      {"prim::grad", "needs autograd, and mrt only infers. Write the gradient out as operators"},
      {"kldnn", "was optimised for MKL-DNN. Save it before optimize_for_inference or to_mkldnn"},
      {"KLDNN", "was optimised for MKL-DNN. Save it before optimize_for_inference or to_mkldnn"},
      {"vulkan", "was optimised for Vulkan. Export it again with backend=\"cpu\""},
      {"metal", "was optimised for Metal. Export it again with backend=\"cpu\""},
      {"sparse", "uses sparse tensors. Export it with dense ones, from to_dense()"},
  };
  for (const auto& [mark, advice] : kAdvice) {
    if (missing.find(mark) != missing.npos) return Concat(". The model ", advice);
  }
  return "";
}

void Missing::AddOperatorsOf(const ir::Function& function) {
  ir::ForEachNode(function.body, [&](const ir::Node& node) {
    if (node.op && !node.op->implementation) operators.insert(node.op->name());
  });
}

void Missing::AddAllOf(ir::Program& program, OperatorSet& known, bool strict) {
  for (const std::string& name : program.FunctionNames()) {
    try {
      AddOperatorsOf(RequireFunction(program, name));
    } catch (const Error& error) {
      Checkpoint();
      if (strict && error.code() != ErrorCode::kMissingOperator) throw;
    }
  }
  // Those that kept a function from being read at all.
  for (const ir::OperatorUse& use : program.ListedOperators()) {
    if (!known.Find(use.name, static_cast<int>(program.facts.operator_version)))
      operators.insert(use.name);
  }
  for (const ir::Recipe::Step& step : program.recipe.steps) {
    if (step.restorer) {
      if (!step.restorer->implementation) operators.insert(step.restorer->name());
      continue;
    }
    const std::string& name = step.object.AsObject().class_name();
    const std::string constructor = ir::BuiltInClassConstructor(name);
    if (!constructor.empty() && !known.FindImplemented(constructor)) classes.insert(name);
  }
}

void Missing::ThrowIfAny() const {
  std::vector<std::string> parts;
  if (!operators.empty())
    parts.push_back(
        Concat(operators.size() == 1 ? "the operator " : "the operators ", Join(operators)));
  if (!classes.empty())
    parts.push_back(Concat(classes.size() == 1 ? "the class " : "the classes ", Join(classes)));
  const std::string list = Join(parts, ", and ");
  MRT_REQUIRE(parts.empty(), kMissingOperator, "this build of mrt lacks ", list,
              LinkedParts().advice_on ? LinkedParts().advice_on(list) : "",
              LinkedParts().is_selection
                  ? ". It is a selective build: add this model to the models of its mrt_selection, "
                    "or those operators to one of its operator_lists, and build it again"
                  : "");
}

}  // namespace mrt
