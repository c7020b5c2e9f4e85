#include "cc/convert/megengine.h"

#include "cc/convert/tracer.h"
#include "cc/formats/megengine/writer/exporter.h"
#include "cc/formats/megengine/writer/writer.h"
#include "cc/ops/call.h"
#include "cc/ops/copy/copy.h"
#include "cc/passes/decompose/decompose.h"
#include "cc/passes/packed.h"
#include "cc/runtime/attributes.h"
#include "cc/runtime/inspect.h"
#include "cc/runtime/model.h"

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

// The graph holds each constant in row-major order, and each weight with the scale that was folded
// into it. Returns the names of those that are the model's attributes.
megengine::WeightNames SettleConstants(Model& model, ir::Function& function) {
  std::multimap<const std::byte*, std::pair<Tensor, std::string>> weights;
  ForEachWeight(model.root().AsObject(), [&](const std::string& name, Object& owner, size_t slot) {
    weights.emplace(owner.slot(slot).AsTensor().bytes(),
                    std::pair(owner.slot(slot).AsTensor(), name));
  });
  Context context;
  std::map<ir::Var, Tensor> scaled;
  for (ir::Node& node : function.body.nodes) {
    using enum passes::packed::PlainInput;
    if (!node.Is(passes::packed::kPlainConvolution) ||
        function.constant(node.inputs[kScale])->is_none())
      continue;
    const Tensor weight = function.constant(node.inputs[kWeight])->AsTensor();
    const Tensor scale = function.constant(node.inputs[kScale])->AsTensor();
    Dims sizes(weight.rank(), 1);
    sizes[0] = scale.numel();
    const Value product = Call(*model.operators().Find("aten::mul.Tensor"), context,
                               {weight, scale.View(sizes, DenseStrides(sizes), 0)})[0];
    node.inputs[kWeight] = function.NewConstant(weight);
    scaled[node.inputs[kWeight]] = ops::ToDType(context, product.AsTensor(), weight.dtype());
  }
  megengine::WeightNames names;
  for (ir::Var var = 0; var < function.variables.size(); ++var) {
    std::optional<Value>& constant = function.variables[var].constant;
    if (!constant || !constant->is(Value::kTensor)) continue;
    const Tensor given = constant->AsTensor();
    const auto [first, end] = weights.equal_range(given.bytes());
    const auto named = std::find_if(first, end, [&](const auto& weight) {
      return ops::IsSameView(weight.second.first, given);
    });
    // Equal weights become one tensor.
    const Tensor& own = named == end ? given : named->second.first;
    constant = ops::Contiguous(context, scaled.contains(var) ? scaled[var] : own);
    if (named != end) names.emplace(constant->identity(), named->second.second);
  }
  return names;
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
  ir::Function& function = traced.function;
  const passes::Mutability nothing_changes;
  const passes::Environment of_model = traced.model().methods().environment();
  const passes::Environment environment = {of_model.program, of_model.operators, of_model.limits,
                                           nothing_changes, of_model.evaluator};
  for (const auto pass : {passes::FreeResultLayouts, passes::Canonicalize, passes::FoldAffine}) {
    pass(environment, function);
    passes::RemoveDeadCode(function);
  }
  passes::Decompose(environment, function,
                    [&](const ir::Node& node) { return megengine::CanExport(function, node); });
  return megengine::Export(function, SettleConstants(traced.model(), function),
                           traced.value_readers);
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
