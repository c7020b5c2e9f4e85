#include "cc/formats/megengine/writer/exporter.h"

#include "cc/formats/megengine/writer/rules.h"

namespace mrt::megengine {
namespace {

std::string_view PlainName(const Operator& op) {
  std::string_view name = op.signature.base_name();
  if (name.ends_with('_') && !name.ends_with("__")) name.remove_suffix(1);
  return name.starts_with("aten::") ? name.substr(6) : name;
}

void CheckTensor(const Tensor& tensor) {
  ElementType{Exporter::Narrowed(tensor.dtype())}.ToWire();
  MRT_REQUIRE(tensor.rank() <= kMostAxes, kUnsupported, "MegEngine has no tensors like ", tensor);
}

}  // namespace

int64_t Exporter::Axis(std::string_view parameter) const {
  return WrapDim((*this)[parameter].AsInt(), input().rank());
}

double Exporter::Float(std::string_view parameter, double absent) const {
  const Value& value = (*this)[parameter];
  return value.is_none() ? absent : Scalar::From(value).ToFloat();
}

bool Exporter::IsConstant(const Value& value) const {
  return !value.is(Value::kTensor) || !variables_.contains(value.identity());
}

// Only a weight can have a name, but MegEngine infers shapes only from constants.
VariableId Exporter::AddConstant(const Tensor& tensor, const Dims& shape, DType dtype) {
  const auto [found, is_new] =
      constants_.try_emplace({tensor.identity(), mrt::Concat(dtype, shape)});
  if (!is_new) return found->second;
  StoredTensor stored{.shape = shape, .type = {dtype}};
  stored.value = tensor.dtype() == dtype && tensor.IsContiguous()
                     ? tensor.View(shape, DenseStrides(shape), tensor.offset())
                     : TensorFrom(dtype, shape, ElementsOfRowMajor(tensor));
  const auto named = trace_.constant_names.find(tensor.identity());
  if (named != trace_.constant_names.end() && IsFloating(dtype) &&
      weight_names_.insert(named->second).second) {
    stored.name = named->second;
  }
  const Kind kind = stored.name.empty() ? Kind::kConstant : Kind::kWeight;
  return found->second = AddTensor(kind, std::move(stored));
}

VariableId Exporter::Operand(const Value& value, DType dtype) {
  if (!value.is(Value::kTensor)) return Number(Scalar::From(value).ToFloat(), dtype);
  const Tensor& tensor = value.AsTensor();
  if (IsConstant(value)) return AddConstant(tensor, ShapeOf(tensor), dtype);
  return Cast(variables_[value.identity()], Narrowed(tensor.dtype()), dtype);
}

VariableId Exporter::Reshaped(const Value& tensor, const Dims& shape) {
  if (IsConstant(tensor)) return AddConstant(tensor.AsTensor(), shape, dtype());
  const VariableId x = Operand(tensor, dtype());
  return shape == tensor.AsTensor().sizes() ? x : Reshape(x, shape);
}

// Where a batch is only flattened, its size is left open.
VariableId Exporter::Fit(VariableId x, const Dims& shape, size_t result_index) {
  Dims wanted = ShapeOf(result(result_index));
  if (wanted == shape) return x;
  if (wanted.size() > 1 && wanted.size() < shape.size() && wanted[0] == shape[0] && wanted[0] > 0)
    wanted[0] = -1;
  return Reshape(x, wanted);
}

const Step& Exporter::Maker(VariableId id) const {
  // New variables and steps come in the same order.
  return *std::ranges::partition_point(graph_.steps,
                                       [&](const Step& step) { return step.outputs.back() < id; });
}

void Exporter::ExportCall(const Trace::Call& call) {
  call_ = &call;
  name_ = PlainName(*call.op);
  results_.clear();
  for (const Value& result : call.results) {
    for (const Value& item : result.is(Value::kList) ? result.AsSequence() : std::vector{result}) {
      if (item.is(Value::kTensor)) results_.push_back(item.AsTensor());
    }
  }
  Require(!results_.empty(), "it takes a value out of a tensor");
  const Rule* rule = FindRule(
      {ArithmeticRules(), LayerRules(), PictureRules(), ReductionRules(), ShapeRules()}, name_);
  Require(rule, "");
  for (const Tensor& result : results_) CheckTensor(result);
  const size_t first = graph_.steps.size();
  const VariableIds ids = rule->apply(*this);
  Require(ids.size() == results_.size(), "");
  const std::string name = mrt::Concat(name_, "_", &call - trace_.calls.data());
  for (size_t i = 0; i < ids.size(); ++i) {
    variables_[results_[i].identity()] = ids[i];
    std::string& variable = graph_.variable_names[ids[i]];
    if (variable.empty()) variable = ids.size() == 1 ? name : mrt::Concat(name, ".", i);
  }
  for (Step& step : std::span(graph_.steps).subspan(first)) {
    if (!step.inputs.empty()) step.name = name;
  }
}

void Exporter::Run() {
  for (const auto& [name, tensor] : trace_.inputs) {
    CheckTensor(tensor);
    const VariableId id =
        AddTensor(Kind::kInput, {name, ShapeOf(tensor), {Narrowed(tensor.dtype())}});
    variables_[tensor.identity()] = id;
    graph_.variable_names[id] = name;
  }
  std::set<std::string> refused;
  for (const Trace::Call& call : trace_.calls) {
    try {
      ExportCall(call);
    } catch (const Error& error) {
      const std::string_view why = error.what();
      refused.insert(mrt::Concat(call.op->name(), why.empty() ? "" : mrt::Concat(" (", why, ")")));
      // Stand-ins let the calls after it be tried too.
      for (const Tensor& result : results_) variables_[result.identity()] = Number(0);
    }
  }
  MRT_REQUIRE(refused.empty(), kUnsupported, "a MegEngine graph cannot express ", Join(refused));

  for (const auto& [name, tensor] : trace_.outputs) {
    CheckTensor(tensor);
    VariableId id = Operand(tensor);
    if (Maker(id).inputs.empty() || std::ranges::count(graph_.outputs, id) > 0)
      id = Copy(id);  // A variable has only one name.
    graph_.variable_names[id] = name;
    graph_.outputs.push_back(id);
  }
}

Graph Export(const Trace& trace) {
  Graph graph;
  Exporter(graph, trace).Run();
  return graph;
}

}  // namespace mrt::megengine
