#include "cc/ir/program.h"

#include "cc/base/interrupt.h"

namespace mrt::ir {

const Function* Program::FindFunction(const std::string& name) {
  auto found = functions_.find(name);
  if (found == functions_.end()) found = functions_.emplace(name, MakeFunction(name)).first;
  return found->second ? &*found->second : nullptr;
}

Modules Program::ModulesOfPart(Location part) {
  try {
    if (part.unit != 0) {
      if (std::optional<Modules> recorded = RecordedModules(part)) return *std::move(recorded);
    }
  } catch (const Error&) {
    Checkpoint();  // A model runs without its debug records, so damaged ones count as none.
  }
  const std::string path = modules.Path(part.module);
  return {{path}, path};
}

Modules Program::ModulesOf(Location location) {
  if (location.fusion == 0) return ModulesOfPart(location);
  const ModuleTable::Fusion parts = modules.PartsOf(location);
  Modules found{.result = ModulesOfPart(parts.result).result};
  for (const Location layer : parts.layers) found.layers.push_back(ModulesOfPart(layer).layers[0]);
  return found;
}

std::vector<std::string> Program::DescribeModule(Location location) {
  const std::string path = ModulePath(location);
  if (path.empty()) return {};
  return {"in module self." + path};
}

std::string BuiltInClassConstructor(std::string_view class_name) {
  constexpr std::string_view kPrefix = "__torch__.torch.classes.";
  const size_t dot = class_name.rfind('.');
  if (!class_name.starts_with(kPrefix) || dot < kPrefix.size()) return "";
  return Concat(class_name.substr(kPrefix.size(), dot - kPrefix.size()),
                "::", class_name.substr(dot + 1), ".__setstate__");
}

}  // namespace mrt::ir
