// Prints the operators that model files need, one on each line, for choose.py.
//
// A build runs this, so it is made of the front ends alone: the `mrt` command would have to be
// compiled a second time, with every kernel.
#include <cstdio>
#include <set>

#include "cc/formats/open.h"

namespace mrt {
namespace {

constexpr const FrontEnd* kFrontEnds[] = {MRT_FRONT_ENDS};

void PrintNeeds(const std::string& path) {
  OperatorSet operators(LinkedOperators());
  const std::unique_ptr<ir::Program> program =
      OpenProgram(kFrontEnds, MapFile(path), operators, {});
  std::set<std::string> names;
  for (const std::string& function : program->FunctionNames()) {
    try {
      const ir::Function* found = program->FindFunction(function);
      if (!found) continue;
      ir::ForEachNode(found->body, [&](const ir::Node& node) {
        if (node.op) names.insert(node.op->name());
      });
    } catch (const Error&) {
      continue;  // No build could run it.
    }
  }
  for (const ir::OperatorUse& use : program->ListedOperators()) names.insert(use.name);
  for (const ir::Recipe::Step& step : program->recipe.steps) {
    if (!step.restorer)
      names.insert(ir::BuiltInClassConstructor(step.object.AsObject().class_name()));
  }
  names.erase("");
  for (const std::string& name : names)
    std::puts(Printable(Concat(program->is_compiled ? "compiled " : "written ", name)).c_str());
}

}  // namespace
}  // namespace mrt

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    try {
      mrt::PrintNeeds(argv[i]);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s: %s\n", argv[i], mrt::Printable(error.what()).c_str());
      return 1;
    }
  }
}
