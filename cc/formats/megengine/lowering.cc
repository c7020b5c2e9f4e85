#include "cc/formats/megengine/lowering.h"

namespace mrt::megengine {
namespace {

using enum Kind;

Variable LowerGetVarShape(Builder& b, const Step& step, const Variables& in) {
  std::vector<Argument> tensors;
  tensors.reserve(in.size());
  for (const Variable& each : in) tensors.emplace_back(each.symbol);
  const int32_t axis = step.get<wire::OptionalAxisT>().axis;
  return {b.Call("megengine::shape", {b.List(tensors), axis == kNoAxis ? Value() : Value(axis)}),
          kIndexType};
}

Variable LowerLinspace(Builder& b, const Step& step, const Variables& in) {
  const auto number = [&](size_t i) { return b.Call("aten::Float.Tensor", {in[i].symbol}); };
  const Symbol count = b.Int(in[2]);
  const int beyond = step.get<wire::LinspaceT>().endpoint ? 0 : 1;
  const Symbol points =
      b.Call("aten::linspace", {number(0), number(1), b.Call("aten::add.int", {count, beyond})});
  return {b.Call("aten::narrow", {points, 0, 0, count}), {}};
}

Variable LowerIndexOneHot(Builder& b, const Step& step, const Variables& in) {
  const int32_t axis = step.get<wire::AxisT>().axis;
  const Symbol index = b.Call("aten::unsqueeze", {b.Cast(in[1].symbol, DType::kInt64), axis});
  return {b.Call("aten::gather", {in[0].symbol, axis, index}), in[0].type};
}

Variable LowerOneOutput(Builder& b, const Step& step, const Variables& in) {
  const Variable& x = in[0];
  const auto on_real = [&](std::string_view name, std::vector<Argument> arguments) {
    arguments.insert(arguments.begin(), b.Real(x));
    return b.Store(b.Call(name, arguments), x.type);
  };
  switch (step.kind) {
    case kConvolution:
    case kConvBias:
    case kTransposedConvolution:
    case kConvolution3D:
      return LowerConvolution(b, step, in);
    case kMatrixMul:
    case kBatchedMatrixMul:
    case kDot:
      return LowerMatrixMul(b, step, in);
    case kMatrixInverse:
      return on_real("aten::inverse", {});
    case kPooling:
      return LowerPooling(b, step, in);
    case kAdaptivePooling:
      return LowerAdaptivePooling(b, step, in);
    case kResize:
      return LowerResize(b, step, in);
    case kWarpPerspective:
      return LowerWarpPerspective(b, step, in);
    case kLayerNorm:
      return LowerLayerNorm(b, step, in);
    case kGroupNorm:
    case kInstanceNorm:
      return LowerGroupNorm(b, step, in);
    case kGeneralNorm:
      return LowerGeneralNorm(b, step, in);
    case kLocalResponseNorm:
      return LowerLocalResponseNorm(b, step, in);
    case kSoftmax:
      return on_real("aten::softmax.int", {step.get<wire::SoftmaxT>().axis});
    case kElemwise:
      return LowerElemwise(b, step, in);
    case kElemwiseMultiType:
      return LowerMultiType(b, step, in);
    case kPowC:
      return on_real("aten::pow.Tensor_Scalar", {double{step.get<wire::PowCT>().exponent}});
    case kTypeCvt:
      return LowerTypeCvt(b, x, ElementType::From(step.get<wire::DataTypeT>()));
    case kReduce:
      return LowerReduce(b, step, in);
    case kArgmax:
    case kArgmin:
      return b.Store(b.Call(step.kind == kArgmax ? "aten::argmax" : "aten::argmin",
                            {x.symbol, step.get<wire::AxisT>().axis, true}),
                     kIndexType);
    case kCumsum:
      return LowerCumsum(b, step, in);
    case kLinspace:
      return LowerLinspace(b, step, in);
    case kAlloc: {  // Its elements are unspecified, so one zero serves for all.
      const ElementType type = ElementType::From({{}, step.get<wire::PlainTypeT>().code});
      const Symbol zero = b.Call("aten::zeros", {Dims{1}, type.stored});
      return {b.Call("aten::expand", {zero, b.Ints(x)}), type};
    }
    case kAssertEqual:
      b.CallForAll("megengine::assert_equal",
                   {b.Real(x), b.Real(in[1]), double{step.get<wire::AssertEqualT>().max_error}});
      return x;
    case kIdentity:
      return x;
    case kGetVarShape:
      return LowerGetVarShape(b, step, in);
    case kReshape:
      return LowerReshape(b, step, in);
    case kBroadcast:
      return {b.Call("aten::expand", {x.symbol, b.Ints(in[1])}), x.type};
    case kDimshuffle:
      return LowerDimshuffle(b, step, in);
    case kAxisAddRemove:
      return LowerAxisAddRemove(b, step, in);
    case kConcat:
      return LowerConcat(b, step, in);
    case kPadding:
      return LowerPadding(b, step, in);
    case kIndexOneHot:
      return LowerIndexOneHot(b, step, in);
    default:
      return LowerIndexing(b, step, in);
  }
}

// The result leaves out the last outputs if only training reads them.
Variables Lower(Builder& b, const Step& step, const Variables& in) {
  switch (step.kind) {
    case kBatchNorm: {
      Variables outputs(step.outputs.size());
      outputs.back() = LowerBatchNorm(b, step, in);
      return outputs;
    }
    case kArgsort:
      return LowerArgsort(b, step, in);
    case kTopK:
      return LowerTopK(b, step, in);
    case kCondTake:
      return LowerCondTake(b, step, in);
    case kSplit:
      return LowerSplit(b, step, in);
    default:
      return {LowerOneOutput(b, step, in)};
  }
}

}  // namespace

Variables LowerGraph(Builder& b, const Graph& graph, FunctionRef<Symbol(const Step&)> source) {
  graph.RequireKnownOperators();
  Variables variables(graph.variable_names.size());
  const auto read = [&](const VariableIds& ids) {
    Variables values;
    for (const VariableId id : ids) {
      MRT_REQUIRE(variables[id].symbol.var != ir::kNoVar, kUnsupported,
                  "the graph reads the statistics of a norm, which mrt does not keep");
      values.push_back(variables[id]);
    }
    return values;
  };
  for (const Step& step : graph.steps) {
    b.location.position = &step - graph.steps.data();
    try {
      const StoredTensor* stored = step.kind == kInput ? nullptr : &step.tensor;
      const Variables outputs = step.inputs.empty()
                                    ? Variables{{source(step), step.tensor.type, stored}}
                                    : Lower(b, step, read(step.inputs));
      for (size_t i = 0; i < outputs.size(); ++i) variables[step.outputs[i]] = outputs[i];
    } catch (Error& error) {
      error.AddContext(graph.Describe(step));
      throw;
    }
  }
  read(graph.outputs);
  return variables;
}

}  // namespace mrt::megengine
