#include "cc/formats/megengine/writer/exporter.h"

namespace mrt::megengine {
namespace {

// Empty if the operator has no rule.
VariableIds ApplyRule(Exporter& e) {
  if (const std::optional<VariableId> result = AsNamesake(e)) return {*result};
  for (const auto rules :
       {ArithmeticRules(), LayerRules(), PictureRules(), ReductionRules(), ShapeRules()}) {
    for (const Rule& rule : rules) {
      if (Concat(" ", rule.names).find(Concat(" ", e.name(), " ")) != std::string::npos)
        return rule.apply(e);
    }
  }
  return {};
}

void CheckTensor(const Tensor& tensor) {
  ElementType{Exporter::Narrowed(tensor.dtype())}.ToWire();
  MRT_REQUIRE(tensor.rank() <= kMostAxes, kUnsupported, "MegEngine has no tensors like ", tensor);
}

}  // namespace

const Value& Exporter::operator[](std::string_view parameter) const {
  const std::vector<Parameter>& parameters = node_->op->signature.parameters;
  return arguments_[std::ranges::find(parameters, parameter, &Parameter::name) -
                    parameters.begin()];
}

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
  const auto named = names_.find(tensor.identity());
  if (named != names_.end() && IsFloating(dtype) && weight_names_.insert(named->second).second) {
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

const Value& Exporter::Example(ir::Var var) {
  if (const Value* constant = function_.constant(var)) return *constant;
  const Facts& facts = function_.facts(var);
  std::vector<Value> items(facts.items.size());
  std::ranges::transform(facts.items, items.begin(), [](const Facts& item) {
    return item.IsComplete() ? item.Zeros() : Tensor();
  });
  return examples_
      .try_emplace(var, facts.IsComplete() ? Value(facts.Zeros())
                        : items.empty()    ? Value()
                                           : Value::NewList(items))
      .first->second;
}

void Exporter::ExportCall(const ir::Node& node, const ir::Vars& results, size_t number) {
  node_ = &node;
  name_ = node.op->signature.base_name();
  if (name_.starts_with("aten::")) name_.remove_prefix(6);
  arguments_.clear();
  results_.clear();
  for (const ir::Var input : node.inputs) arguments_.push_back(Example(input));
  arguments_.emplace_back();
  for (const ir::Var result : results) {
    if (Example(result).is(Value::kTensor)) results_.push_back(Example(result).AsTensor());
  }
  Require(!results_.empty(), "");
  for (const Tensor& result : results_) CheckTensor(result);
  const size_t first = graph_.steps.size();
  const VariableIds ids = ApplyRule(*this);
  Require(ids.size() == results_.size(), "");
  const std::string name = mrt::Concat(name_.substr(name_.rfind(':') + 1), "_", number);
  for (size_t i = 0; i < ids.size(); ++i) {
    variables_[results_[i].identity()] = ids[i];
    std::string& variable = graph_.variable_names[ids[i]];
    if (variable.empty()) variable = ids.size() == 1 ? name : mrt::Concat(name, ".", i);
  }
  for (Step& step : std::span(graph_.steps).subspan(first)) {
    if (!step.inputs.empty()) step.name = name;
  }
}

void Exporter::Try(const ir::Node& node) {
  for (const ir::Var input : node.inputs) {
    for (const Value& item : Example(input).is(Value::kList) ? Example(input).AsSequence()
                                                             : std::vector{Example(input)}) {
      if (item.is(Value::kTensor)) variables_[item.identity()] = Number(0);
    }
  }
  ExportCall(node, node.outputs, 0);
}

void Exporter::Run(std::set<std::string> refused) {
  for (size_t i = 0; i < function_.parameters.size(); ++i) {
    const Tensor& tensor = Example(function_.body.parameters[i]).AsTensor();
    const std::string& name = function_.parameters[i].name;
    CheckTensor(tensor);
    const VariableId id =
        AddTensor(Kind::kInput, {name, ShapeOf(tensor), {Narrowed(tensor.dtype())}});
    variables_[tensor.identity()] = id;
    graph_.variable_names[id] = name;
  }
  const std::vector<ir::Node>& nodes = function_.body.nodes;
  for (size_t at = 0; at < nodes.size(); ++at) {
    const ir::Node& node = nodes[at];
    if (node.kind == ir::Node::kNewList) {
      std::vector<Value> items;
      for (const ir::Var item : node.inputs) items.push_back(Example(item));
      examples_[node.outputs[0]] = Value::NewList(std::move(items));
    }
    if (!node.op) continue;
    try {
      ExportCall(
          node, nodes[at + 1].kind == ir::Node::kUnpack ? nodes[at + 1].outputs : node.outputs, at);
    } catch (const Error& error) {
      const std::string_view why = error.what();
      refused.insert(mrt::Concat(node.op->name(), why.empty() ? "" : mrt::Concat(" (", why, ")")));
      // Stand-ins let the calls after it be tried too.
      for (const Tensor& result : results_) variables_[result.identity()] = Number(0);
    }
  }
  MRT_REQUIRE(refused.empty(), kUnsupported, "a MegEngine graph cannot express ", Join(refused));

  for (size_t i = 0; i < nodes.back().inputs.size(); ++i) {
    const Value& output = Example(nodes.back().inputs[i]);
    CheckTensor(output.AsTensor());
    VariableId id = Operand(output);
    const auto makes = [&](const Step& step) {
      return step.inputs.empty() && step.outputs[0] == id;
    };
    if (std::ranges::any_of(graph_.steps, makes) || std::ranges::count(graph_.outputs, id) > 0)
      id = Copy(id);  // A variable has only one name.
    graph_.variable_names[id] = nodes.back().type->fields[i];
    graph_.outputs.push_back(id);
  }
}

Graph Export(const ir::Function& function, const WeightNames& names,
             std::set<std::string> refused) {
  Graph graph;
  Exporter(graph, function, names).Run(std::move(refused));
  return graph;
}

bool CanExport(const ir::Function& function, const ir::Node& node) try {
  Graph scratch;
  Exporter(scratch, function, {}).Try(node);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace mrt::megengine
