#include <cstdio>

#include "tools/mrt/inputs.h"
#include "tools/mrt/labels.h"
#include "tools/mrt/load.h"
#include "tools/mrt/report.h"
#include "tools/mrt/show.h"

namespace mrt::cli {
namespace {

Value NewList(const std::vector<Value>& items) {
  return Value::From(mrt_value_new_list, Handles(items).data(), items.size());
}

Value NewDict(const std::vector<Value>& keys, const std::vector<Value>& items) {
  return Value::From(mrt_value_new_dict, Handles(keys).data(), Handles(items).data(), items.size());
}

// A model may write to its argument, and the other must get the same.
Value Protected(const Value& value) {
  const mrt_kind kind = value.kind();
  if (kind == MRT_TENSOR) return Value::From(mrt_tensor_copy_on_write, value.get());
  if (kind != MRT_LIST && kind != MRT_TUPLE && kind != MRT_DICT) return value;
  std::vector<Value> keys, items;
  for (size_t i = 0; i < value.count(); ++i) {
    keys.push_back(value.key(i));
    items.push_back(Protected(value.item(i)));
  }
  if (kind == MRT_TUPLE)
    return Value::From(mrt_value_new_tuple, Handles(items).data(), items.size());
  return kind == MRT_LIST ? NewList(items) : NewDict(keys, items);
}

// As mrt_compare_runs takes it.
Value RecordRun(const Model& model, const CallFlags& flags, const Value& arguments) {
  std::vector<Value> steps;
  const Value result =
      CallWatched(NewSession(model, flags), flags.method, Protected(arguments).items(), true,
                  [&](const Value& step) { steps.push_back(step); });
  return NewDict({Value::String("result"), Value::String("steps")}, {result, NewList(steps)});
}

std::string Scientific(double number) {
  char text[32];
  std::snprintf(text, sizeof text, "%.1e", number);
  return text;
}

void PrintDistance(const Json& entry, bool is_marked, const std::string& name) {
  PrintItem(Concat(is_marked ? ">" : " ", Pad(Scientific(entry["error"]), 8),
                   Pad(Scientific(entry["largest_difference"]), 10), "  ", name));
}

void PrintComparison(const Json& report, double tolerance) {
  const Json &steps = report["steps"], &first = report["first_divergence"];
  PrintLine("    error   largest  layer");
  for (size_t i = 0; i < steps.size(); ++i) {
    const std::vector<int64_t> shape = steps[i]["shape"];
    PrintDistance(steps[i], first == i,
                  Concat(LayerLabel(steps[i]), "  ", steps[i]["operator"].get<std::string>(), " [",
                         Join(shape), "]"));
  }
  PrintDistance(report["result"], false, "(result)");
  PrintLine("");
  if (!first.is_null())
    PrintItem("The first layer that diverges is " + LayerLabel(steps[first.get<size_t>()]) + ".");
  PrintLine(Concat("The results ", report["agrees"] ? "agree within " : "differ by more than ",
                   tolerance, "."));
}

}  // namespace

void Compare(const CompareFlags& flags) {
  LoadFlags other = flags.load;
  other.model = flags.candidate;
  const Model reference = LoadModel(flags.load), candidate = LoadModel(other);
  const Value arguments = NewList(ReadOrFindArguments(reference, flags));
  const Value expected = RecordRun(reference, flags, arguments);
  const Value actual = RecordRun(candidate, flags, arguments);
  const Json report =
      ToJson(Value::From(mrt_compare_runs, expected.get(), actual.get(), flags.tolerance));
  flags.json ? PrintLine(Dump(report)) : PrintComparison(report, flags.tolerance);
}

}  // namespace mrt::cli
