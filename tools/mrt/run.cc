#include "tools/mrt/classes.h"
#include "tools/mrt/inputs.h"
#include "tools/mrt/load.h"
#include "tools/mrt/results.h"
#include "tools/mrt/show.h"

namespace mrt::cli {
namespace {

constexpr const char* kCheckTestCases = "check_test_cases";

// A MegEngine file with test cases, and nothing else to go by.
bool AsksForTestCases(const Model& model, const RunFlags& flags) {
  return flags.inputs.empty() && flags.inputs_file.empty() && flags.bundled_input < 0 &&
         flags.output.empty() && flags.method == "forward" && HasMethod(model, kCheckTestCases);
}

}  // namespace

void Run(const RunFlags& flags) {
  constexpr int kDefaultTop = 5;
  const std::vector<std::string> labels =
      flags.labels.empty() ? std::vector<std::string>() : ReadLabels(flags.labels);
  const Model model = LoadModel(flags.load);
  if (AsksForTestCases(model, flags)) {
    const Value count = Call(NewSession(model, flags), kCheckTestCases, {});
    return PrintLine(Concat("Test cases passed: ", count.AsInt()));
  }
  const Value result = Call(NewSession(model, flags), flags.method, ReadArguments(model, flags));

  if (!flags.output.empty()) SaveResult(result, flags.output);
  if (flags.top > 0 || !labels.empty()) {
    PrintBestClasses(result, flags.top > 0 ? flags.top : kDefaultTop, labels);
  } else if (flags.output.empty()) {
    PrintLine(Show(result));
  }
}

}  // namespace mrt::cli
