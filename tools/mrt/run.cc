#include "tools/mrt/classes.h"
#include "tools/mrt/inputs.h"
#include "tools/mrt/load.h"
#include "tools/mrt/show.h"

namespace mrt::cli {

void Run(const RunFlags& flags) {
  constexpr int kDefaultTop = 5;
  const std::vector<std::string> labels =
      flags.labels.empty() ? std::vector<std::string>() : ReadLabels(flags.labels);
  const Model model = LoadModel(flags.load);
  const Value result = Call(NewSession(model, flags), flags.method, ReadArguments(model, flags));

  if (!flags.output.empty()) {
    Check(mrt_value_save(result.get(),
                         flags.output.ends_with(".npy") ? MRT_FORMAT_NPY : MRT_FORMAT_PT,
                         flags.output.c_str()));
  }
  if (flags.top > 0 || !labels.empty()) {
    PrintBestClasses(result, flags.top > 0 ? flags.top : kDefaultTop, labels);
  } else if (flags.output.empty()) {
    PrintLine(Show(result));
  }
}

}  // namespace mrt::cli
