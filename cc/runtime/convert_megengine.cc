#include "cc/runtime/convert_megengine.h"

#include "cc/formats/megengine/writer/exporter.h"
#include "cc/formats/megengine/writer/writer.h"
#include "cc/runtime/attributes.h"
#include "cc/runtime/inspect.h"
#include "cc/runtime/model.h"
#include "cc/runtime/tracer.h"

namespace mrt {
namespace {

megengine::Graph ReadGraph(const Bytes& file, const WeightCallback& callback) {
  megengine::File source = megengine::Read(file);
  megengine::Graph& graph = source.graph;
  if (!source.test_cases.empty()) RemoveAssertions(graph);
  for (megengine::Step& step : graph.steps) {
    const std::string name = graph.WeightName(step);
    if (callback && !name.empty())
      step.tensor.value = ChooseWeight(callback, name, step.tensor.value);
  }
  return std::move(graph);
}

megengine::Graph TraceGraph(const Bytes& file, const LoadOptions& load_options,
                            const ConvertOptions& options, megengine::Metadata& metadata) {
  if (!options.example_inputs) {
    OperatorSet operators = load_options.MakeOperatorSet();
    load_options.Open(file, operators);  // A file that is no model has a better error.
    Fail(ErrorCode::kInvalidArgument,
         "writing this model as a MegEngine graph needs example inputs, as from --inputs");
  }
  TracedModel traced(file, load_options, *options.example_inputs);
  metadata.insert(traced.model().facts().metadata.begin(), traced.model().facts().metadata.end());
  return megengine::Export(traced.trace());
}

}  // namespace

Value ConvertToMegEngine(const Bytes& file, const LoadOptions& load_options,
                         const ConvertOptions& options, const std::string& path) {
  megengine::WriteOptions write_options = {
      .keep_operator_names = options.Keeps(Detail::kOperatorNames),
      .keep_variable_names = options.Keeps(Detail::kVariableNames),
      .keep_weight_names = options.Keeps(Detail::kWeightNames),
      .metadata = options.metadata,
      .aliases = options.output_aliases};
  options.progress("compiling", 0, 1);
  megengine::Graph graph = megengine::LooksLikeMegEngine(file.view())
                               ? ReadGraph(file, load_options.weight_callback)
                               : TraceGraph(file, load_options, options, write_options.metadata);
  OperatorSet operators = load_options.MakeOperatorSet();
  PrepareForWriting(graph, write_options, operators);

  options.progress("writing", 0, 1);
  const int64_t size = WriteFile(path, [&](ByteSink sink) {
    megengine::Write(graph, sink);
    options.progress("writing", 1, 1);
  });
  const Value description = DescribeGraph(graph);
  return MakeRecord({{"format", "mge"},
                     {"size", size},
                     {"operator_count", graph.steps.size()},
                     {"inputs", *description.AsDict().Find("inputs")},
                     {"outputs", *description.AsDict().Find("outputs")}});
}

}  // namespace mrt
