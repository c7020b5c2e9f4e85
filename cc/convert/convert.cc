#include "cc/convert/convert.h"

#include <algorithm>

#include "cc/convert/megengine.h"
#include "cc/convert/shrink.h"
#include "cc/formats/native/writer.h"
#include "cc/runtime/inspect.h"
#include "cc/runtime/model.h"

namespace mrt {
namespace {

// A method that cannot be read does not stop the others from running, and so not from being stored.
std::optional<native::Routine> FindRoutine(Model& model, const std::string& name) {
  const std::string prefix = model.root().AsObject().class_name() + ".";
  const std::vector<std::string>& methods = model.method_names();
  const std::string method = name.starts_with(prefix) ? name.substr(prefix.size()) : "";
  const bool is_method = std::find(methods.begin(), methods.end(), method) != methods.end();
  try {
    if (!is_method) return native::Routine{&model.FunctionCode(name).function};
    model.MethodAsWritten(method);
  } catch (const Error& error) {
    Checkpoint();
    if (!is_method && error.code() == ErrorCode::kNotFound) return std::nullopt;
    return native::Routine{.failure = error};
  }
  return native::Routine{&model.MethodCode(method).function};
}

Value ConvertToMrt(const Bytes& file, const LoadOptions& load_options,
                   const ConvertOptions& options, const std::string& path) {
  MRT_CHECK(options.output_aliases.empty(), "a .mrt file has no output aliases");
  options.progress("compiling", 0, 1);
  Model model(file, load_options);
  MrtSummary summary{};
  const int64_t size =
      WriteFile(path, [&](ByteSink sink) { summary = WriteMrt(model, options, sink); });
  Value report =
      MakeRecord({{"format", "mrt"}, {"size", size}, {"operator_count", summary.operator_count}});
  if (!summary.layers.is_none()) report.AsDict().Set("layers", summary.layers);
  return report;
}

}  // namespace

MrtSummary WriteMrt(Model& model, const ConvertOptions& options, ByteSink sink) {
  ir::FileFacts facts = model.facts();
  for (const auto& [key, value] : options.metadata) facts.metadata[key] = value;

  int64_t found = 0;
  const int64_t methods = std::ssize(model.method_names());
  const auto compile = [&](const std::string& name) {
    if (found < methods) options.progress("compiling", found++, methods);
    return FindRoutine(model, name);
  };
  const auto describe = [&](ir::Location location) {
    if (!options.Keeps(Detail::kSourceLocations)) location = {};
    return native::Place{model.Describe(location), model.ModulesOf(location)};
  };
  const auto origin = [&](const Object& object) -> std::optional<native::Packing> {
    const auto* packed = options.prefer_size ? model.evaluator().Origin(object) : nullptr;
    if (!packed || !packed->op) return std::nullopt;
    return native::Packing{packed->op, packed->arguments};
  };
  const auto is_assignable = [&](Object& object, uint32_t slot) {
    return model.IsAssignable(model.methods(), {&object, slot});
  };
  Shrinker shrinker(model, options);
  const bool shrinks = options.weights != WeightKind::kUnchanged;
  MRT_CHECK(shrinks || options.kept_layers.empty(), "layers can be kept only while others shrink");
  if (shrinks) {
    const native::Reach reach(model.root(), model.method_names(), compile, is_assignable);
    for (const auto& [name, routine] : reach.routines()) {
      if (routine.function) shrinker.Survey(*routine.function);
    }
    shrinker.ShrinkAll();
  }
  const auto find = [&](const std::string& name) {
    std::optional<native::Routine> routine = compile(name);
    if (shrinks && routine && routine->function)
      routine->function = &shrinker.Rewritten(*routine->function);
    return routine;
  };
  const int64_t operator_count = native::Write(
      {facts, model.root(), model.method_names(), model.operators(), find, is_assignable, describe,
       origin},
      sink, [&](int64_t done, int64_t total) { options.progress("writing", done, total); });
  return {operator_count, shrinks ? shrinker.Report() : Value()};
}

Value Convert(const Bytes& file, const LoadOptions& load_options, const ConvertOptions& options,
              const std::string& path) {
  MRT_REQUIRE(options.format == ModelFormat::kMrt || options.weights == WeightKind::kUnchanged,
              kUnsupported, "only a .mrt file can have smaller weights");
  const auto convert = options.format == ModelFormat::kMrt ? ConvertToMrt : ConvertToMegEngine;
  return convert(file, load_options, options, path);
}

}  // namespace mrt
