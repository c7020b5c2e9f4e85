#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "tools/mrt/files.h"
#include "tools/mrt/inputs.h"
#include "tools/mrt/json.h"
#include "tools/mrt/load.h"
#include "tools/mrt/report.h"

namespace mrt::cli {
namespace {

using Conversion = std::unique_ptr<mrt_conversion, Releaser<mrt_conversion_release>>;

// One line on the terminal, which is rewritten in place and wiped at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() { std::fputs(shown_.empty() ? "" : kWipe, stderr); }

  static mrt_status Show(void* self, const char* stage, int64_t done, int64_t total) {
    const std::string line =
        Concat(kWipe, stage, done > 0 ? Concat(" ", done * 100 / total, "%") : "");
    if (std::exchange(static_cast<ProgressLine*>(self)->shown_, line) != line)
      std::fputs(line.c_str(), stderr);
    return MRT_OK;
  }

 private:
  static constexpr const char* kWipe = "\r\x1b[K";

  std::string shown_;
};

Conversion MakeConversion(const ConvertFlags& flags, const std::vector<Value>& inputs) {
  mrt_conversion* handle;
  Check(mrt_conversion_new(
      ExtensionOf(flags.output) == ".mge" ? MRT_MODEL_FORMAT_MGE : MRT_MODEL_FORMAT_MRT, &handle));
  Conversion conversion(handle);
  Check(mrt_conversion_set_prefer_size(handle, flags.prefer_size));
  const auto weights = std::ranges::find(kWeightNames, flags.weights) - std::begin(kWeightNames);
  Check(mrt_conversion_set_weights(handle, static_cast<mrt_weights>(weights)));
  for (const std::string& pattern : flags.kept_layers)
    Check(mrt_conversion_add_kept_layers(handle, pattern.c_str()));
  for (int detail = 0; detail < std::ssize(kDetailNames); ++detail) {
    const auto names = [&](const std::string& name) {
      return name == kDetailNames[detail] || name == "all";
    };
    Check(
        mrt_conversion_set_keep(handle, static_cast<mrt_detail>(detail),
                                std::none_of(flags.stripped.begin(), flags.stripped.end(), names)));
  }
  const auto set_pairs = [&](const std::vector<std::string>& pairs, auto set) {
    for (const std::string& pair : pairs) {
      const size_t equals = pair.find('=');
      Check(set(handle, pair.substr(0, equals).c_str(), pair.substr(equals + 1).c_str()));
    }
  };
  set_pairs(flags.metadata, mrt_conversion_set_metadata);
  set_pairs(flags.output_aliases, mrt_conversion_add_output_alias);
  if (!flags.inputs_file.empty())
    Check(mrt_conversion_set_example_inputs(handle, Handles(inputs).data(), inputs.size()));
  return conversion;
}

std::vector<Value> ReadExampleInputs(const ConvertFlags& flags) {
  if (flags.inputs_file.empty()) return {};
  for (const Value& method : Inspect(flags.load)["methods"].items()) {
    if (method["name"].AsString() == "forward" && method.Find("parameters"))
      return ReadArguments(flags.inputs_file, method["parameters"].items());
  }
  return ReadArguments(flags.inputs_file, {});
}

Value RunConversion(const ConvertFlags& flags) {
  ProgressLine progress;
  const std::vector<Value> inputs = ReadExampleInputs(flags);
  const Conversion conversion = MakeConversion(flags, inputs);
  if (isatty(STDERR_FILENO) != 0)
    Check(mrt_conversion_set_progress(conversion.get(), ProgressLine::Show, nullptr, &progress));
  mrt_value* report;
  CheckCall(mrt_convert(OpenSource(flags.load.model).get(), MakeOptions(flags.load).get(),
                        conversion.get(), flags.output.c_str(), &report),
            inputs, flags.load.model);
  return Value(report);
}

void PrintLayers(const Value& layers) {
  PrintLine("weights        before       after   error  layer");
  for (const Value& layer : layers.items()) {
    char figures[64];
    std::snprintf(figures, sizeof figures, "%-9s%12" PRId64 "%12" PRId64 "%7.2f%%  ",
                  layer["weights"].AsString().c_str(), layer["size_before"].AsInt(),
                  layer["size"].AsInt(), 100 * layer["error"].AsFloat());
    const Value reason = layer["reason"];
    PrintItem(Concat(figures, layer["name"].AsString(),
                     reason.kind() == MRT_NONE ? "" : Concat(" (", reason.AsString(), ")")));
  }
}

}  // namespace

void Convert(const ConvertFlags& flags) {
  const Value report = RunConversion(flags);
  if (flags.json) return PrintLine(Dump(ToJson(report)));
  if (const std::optional<Value> layers = report.Find("layers")) PrintLayers(*layers);
  PrintLine(Concat("Wrote ", flags.output, ": ", report["size"].AsInt(), " bytes, ",
                   report["operator_count"].AsInt(), " operators"));
  const std::optional<Value> inputs = report.Find("inputs");
  if (!inputs) return;
  for (const Value& input : inputs->items()) PrintItem("input   " + TensorLine(input));
  for (const std::string& output : report["outputs"].strings()) PrintItem("output  " + output);
}

}  // namespace mrt::cli
