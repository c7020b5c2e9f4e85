#include <map>

#include "tools/mrt/json.h"
#include "tools/mrt/labels.h"
#include "tools/mrt/load.h"
#include "tools/mrt/report.h"
#include "tools/mrt/show.h"

namespace mrt::cli {
namespace {

std::vector<std::string> Entries(const Value& dict) {
  std::vector<std::string> lines;
  lines.reserve(dict.count());
  for (size_t i = 0; i < dict.count(); ++i)
    lines.push_back(Concat(dict.key(i).AsString(), ": ", Dump(ToJson(dict.item(i)))));
  return lines;
}

std::string NameAndError(const Value& record) {
  const std::optional<Value> error = record.Find("error");
  return record["name"].AsString() + (error ? ": cannot be read: " + error->AsString() : "");
}

std::string MethodLine(const Value& method) {
  const std::optional<Value> signature = method.Find("signature");
  return signature ? signature->AsString() : NameAndError(method);
}

std::string OperatorLine(const Value& op) {
  const Value count = op["argument_count"];
  return Concat(op["name"].AsString(), "(", Join(op["argument_types"].strings()), ")",
                count.kind() == MRT_NONE ? "" : Concat(", given ", count.AsInt()));
}

void PrintGraph(const Value& graph) {
  PrintSection("inputs", Lines(graph["inputs"], TensorLine));
  PrintSection("outputs", graph["outputs"].strings());
  PrintSection("output aliases", Entries(graph["aliases"]));
  if (graph["test_cases"].AsInt() > 0) PrintLine("\ntest cases: " + Show(graph["test_cases"]));
  PrintSection("weights", Lines(graph["weights"], TensorLine));
  PrintSection("variables", graph["variables"].strings());
}

// What only a load shows.
struct Trial {
  std::vector<std::string> warnings;
  std::optional<std::string> load_error;
  std::optional<std::string> forward_error;
  Json weights = Json::array();
};

constexpr std::string_view kAlwaysFails = "forward always fails: ";

Trial TryLoad(const LoadFlags& flags, const Value& file) {
  // The report has the warnings, so they are not logged as well.
  const auto ignore = [](void*, mrt_log_level, const char*) {};
  const Options options = MakeOptions(flags);
  Check(mrt_options_set_log(options.get(), ignore, nullptr, nullptr));
  Trial trial;
  try {
    const Model model = LoadModel(flags, options);
    trial.warnings = Value::From(mrt_model_warnings, model.get()).strings();
    trial.weights = ToJson(Value::From(mrt_model_weights, model.get()));
  } catch (const Error& error) {
    return {file["warnings"].strings(), error.what()};
  }
  for (const std::string& warning : trial.warnings) {
    if (warning.starts_with(kAlwaysFails))
      trial.forward_error = warning.substr(kAlwaysFails.size());
  }
  return trial;
}

void PrintWeights(const Json& weights) {
  std::map<std::string, int64_t> by_dtype;
  int64_t total = 0;
  for (const Json& entry : weights) {
    by_dtype[entry["dtype"]] += entry["bytes"].get<int64_t>();
    total += entry["bytes"].get<int64_t>();
  }
  const auto line = [&](int64_t bytes, const std::string& what) {
    return Concat(Pad(Concat(bytes), 11), " bytes", Pad(Percent(1.0 * bytes / total), 8), "  ",
                  what);
  };
  std::vector<std::string> dtypes, layers;
  dtypes.reserve(by_dtype.size());
  for (const auto& [dtype, bytes] : by_dtype) dtypes.push_back(line(bytes, dtype));
  for (const Json& entry : weights)
    layers.push_back(line(entry["bytes"], Pad(entry["dtype"], -10) + ModuleLabel(entry["layer"])));
  PrintSection("weights by dtype", dtypes);
  PrintSection("weights by layer", layers);
}

void PrintReport(const Value& file, const Trial& trial) {
  const auto field = [](const char* label, const std::string& text) {
    PrintItem(Pad(label, -18) + text);
  };
  field("format", file["format"].AsString());
  if (file["format_version"].kind() != MRT_NONE)
    field("format version", Show(file["format_version"]));
  field("size", Concat(file["size"].AsInt(), " bytes"));
  if (file["bytecode_version"].kind() != MRT_NONE)
    field("bytecode version", Show(file["bytecode_version"]));
  field("operator version", Show(file["operator_version"]));
  field("class", file["class"].AsString());
  field("loads", trial.load_error      ? "no: " + *trial.load_error
                 : trial.forward_error ? Concat("yes, but ", kAlwaysFails, *trial.forward_error)
                                       : "yes");

  std::vector<std::string> extra_files;
  const Value files = file["extra_files"];
  extra_files.reserve(files.count());
  for (size_t i = 0; i < files.count(); ++i) {
    extra_files.push_back(
        Concat(files.key(i).AsString(), ", ", files.item(i).AsString().size(), " bytes"));
  }
  PrintSection("warnings", trial.warnings);
  PrintSection("metadata", Entries(file["metadata"]));
  if (file["graph"].kind() == MRT_DICT) PrintGraph(file["graph"]);
  PrintSection("methods", Lines(file["methods"], MethodLine));
  PrintWeights(trial.weights);
  PrintSection("extra files", extra_files);
  PrintSection("functions", Lines(file["functions"], NameAndError));
  PrintSection("classes", file["classes"].strings());
  PrintSection("types", file["types"].strings());
  PrintSection("operators", Lines(file["operators"], OperatorLine));
  PrintSection("operators that this build lacks, in live or dead code",
               file["missing_operators"].strings());
  PrintSection("classes that this build lacks", file["missing_classes"].strings());
}

}  // namespace

void Info(const InfoFlags& flags) {
  if (!flags.graph.empty()) {
    return PrintLine(
        Value::From(mrt_model_print_method, LoadModel(flags.load).get(), flags.graph.c_str())
            .AsString());
  }
  const Value file = Inspect(flags.load);
  const Trial trial = TryLoad(flags.load, file);
  if (!flags.json) return PrintReport(file, trial);
  Json report = ToJson(file);
  report["warnings"] = trial.warnings;
  report["weights"] = trial.weights;
  report["loads"] = !trial.load_error;
  report["load_error"] = trial.load_error ? Json(*trial.load_error) : Json();
  report["forward_error"] = trial.forward_error ? Json(*trial.forward_error) : Json();
  PrintLine(Dump(report));
}

}  // namespace mrt::cli
