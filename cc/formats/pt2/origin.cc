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

// Each entry of the stack is "key,path,class", from the outermost module inward.
std::string ModulePathIn(Json metadata) {
  const std::optional<Json> found = metadata.Find("nn_module_stack");
  const std::string stack = found ? found->Text() : "";
  const std::string_view innermost = std::string_view(stack).substr(stack.rfind(';') + 1);
  return std::string(Before(After(innermost, ","), ',').substr(0, kLongestLine));
}

std::string AuthorsLineIn(Json metadata) {
  const std::optional<Json> trace = metadata.Find("stack_trace");
  return trace ? AuthorsLine(trace->Text()) : "";
}

}  // namespace mrt::pt2
