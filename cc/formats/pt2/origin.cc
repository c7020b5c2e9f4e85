#include "cc/formats/pt2/origin.h"

#include "cc/base/text.h"

namespace mrt::pt2 {
namespace {

constexpr size_t kLongestLine = 200;

std::string_view After(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == std::string_view::npos ? "" : text.substr(at + mark.size());
}

std::string_view Before(std::string_view text, char mark) {
  return text.substr(0, text.find(mark));
}

// Each entry of the stack is "key,path,class", from the outermost module inward.
std::string ModulePath(std::string_view stack) {
  const std::string_view path = Before(After(stack.substr(stack.rfind(';') + 1), ","), ',');
  return Concat("in module self", path.empty() ? "" : ".", path.substr(0, kLongestLine));
}

// The innermost frame of a Python traceback that is not PyTorch's own, if there is one.
std::string AuthorsLine(std::string_view trace) {
  std::string_view chosen;
  bool is_authors = false;
  while (!(trace = After(trace, "File \"")).empty()) {
    const std::string_view file = Before(trace, '"');
    const bool is_pytorchs = file.find("/torch/") != std::string_view::npos ||
                             file.find("\\torch\\") != std::string_view::npos;
    if (is_authors && is_pytorchs) continue;
    chosen = trace;
    is_authors = !is_pytorchs;
  }
  if (chosen.empty()) return "";
  const std::string_view code = Trim(Before(After(chosen, "\n"), '\n'));
  const bool has_code = !code.empty() && !code.starts_with("File \"");
  return Concat("at ", Before(chosen, '"').substr(0, kLongestLine), ":",
                Before(After(chosen, ", line "), ',').substr(0, kLongestLine), has_code ? ": " : "",
                code.substr(0, has_code ? kLongestLine : 0));
}

}  // namespace

std::vector<std::string> DescribeOrigin(Json metadata) {
  std::vector<std::string> lines;
  if (const std::optional<Json> stack = metadata.Find("nn_module_stack"))
    lines.push_back(ModulePath(stack->Text()));
  const std::optional<Json> trace = metadata.Find("stack_trace");
  if (std::string line = trace ? AuthorsLine(trace->Text()) : ""; !line.empty())
    lines.push_back(std::move(line));
  return lines;
}

}  // namespace mrt::pt2
