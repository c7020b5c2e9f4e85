#include "cc/ir/program.h"

namespace mrt::ir {

const Function* Program::FindFunction(const std::string& name) {
  auto found = functions_.find(name);
  if (found == functions_.end()) found = functions_.emplace(name, MakeFunction(name)).first;
  return found->second ? &*found->second : nullptr;
}

std::string BuiltInClassConstructor(std::string_view class_name) {
  constexpr std::string_view kPrefix = "__torch__.torch.classes.";
  const size_t dot = class_name.rfind('.');
  if (!class_name.starts_with(kPrefix) || dot < kPrefix.size()) return "";
  return Concat(class_name.substr(kPrefix.size(), dot - kPrefix.size()),
                "::", class_name.substr(dot + 1), ".__setstate__");
}

}  // namespace mrt::ir
