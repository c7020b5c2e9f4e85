#include "tools/mrt/report.h"

#include <algorithm>

#include "tools/mrt/show.h"

namespace mrt::cli {

void PrintItem(std::string text) {
  std::replace(text.begin(), text.end(), '\n', ' ');
  PrintLine(text);
}

void PrintSection(const char* title, const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  PrintLine(Concat("\n", title, " (", lines.size(), "):"));
  for (const std::string& line : lines) PrintItem("  " + line);
}

std::vector<std::string> Lines(const Value& records, std::string (*line)(const Value&)) {
  std::vector<std::string> lines;
  for (const Value& record : records.items()) lines.push_back(line(record));
  return lines;
}

std::string TensorLine(const Value& tensor) {
  const std::optional<Value> scale = tensor.Find("scale");
  return Concat(tensor["name"].AsString(), ": ", tensor["dtype"].AsString(), "[",
                Join(Lines(tensor["shape"], Show)), "]", scale ? ", scale " + Show(*scale) : "");
}

}  // namespace mrt::cli
