#include "tools/mrt/labels.h"

#include <algorithm>

#include "tools/mrt/show.h"

namespace mrt::cli {

std::string ModuleLabel(const std::string& path) { return path.empty() ? "(model)" : path; }

std::string LayerLabel(const Json& entry) {
  std::vector<std::string> paths = entry["layers"];
  if (paths.size() == 1 || std::ranges::all_of(paths, &std::string::empty))
    return ModuleLabel(paths[0]);
  std::string start = paths[0];
  for (const std::string& path : paths)
    start.erase(std::ranges::mismatch(start, path).in1, start.end());
  start.resize(start.rfind('.') + 1);
  for (std::string& path : paths) path = ModuleLabel(path.substr(start.size()));
  return Concat(start, "{", Join(paths), "}");
}

std::string CallText(const Json& step) {
  const auto text = [&](const char* key) { return step[key].get<std::string>(); };
  return Concat(text("operator"), "(", text("arguments"), ")", text("shapes").empty() ? "" : " -> ",
                text("shapes"));
}

std::string Percent(double share) { return Fixed(100 * share, 1) + "%"; }

std::string Rate(const Json& entry) {
  return entry["gflops"].is_null() ? "" : Fixed(entry["gflops"], 1);
}

}  // namespace mrt::cli
