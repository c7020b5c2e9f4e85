// Nodes that call one operator.
#include <algorithm>

#include "cc/formats/pt2/graph.h"
#include "cc/formats/pt2/numbers.h"

namespace mrt::pt2 {
namespace {

const Type& Required(const Parameter& parameter) {
  return parameter.type->kind == Type::kOptional ? *parameter.type->elements[0] : *parameter.type;
}

// Whether `other` is `signature` with a number for the tensor at `place`.
bool TakesNumberInstead(const Signature& other, const Signature& signature, size_t place) {
  if (other.parameters.size() != signature.parameters.size()) return false;
  for (size_t i = 0; i < other.parameters.size(); ++i) {
    const Type& type = *other.parameters[i].type;
    if (i == place ? type.kind != Type::kNumber : type != *signature.parameters[i].type)
      return false;
  }
  return true;
}

// By its name, or else by its place: an app may name those of a custom operator as it likes.
size_t PlaceOf(const Signature& signature, std::string_view name, size_t index) {
  const std::vector<Parameter>& parameters = signature.parameters;
  const size_t place = std::ranges::find(parameters, name, &Parameter::name) - parameters.begin();
  if (place < parameters.size()) return place;
  MRT_REQUIRE(index < parameters.size() && (name.empty() || !signature.name.starts_with("aten::")),
              kUnsupported, "the program gives ", signature.name, " the argument ",
              name.empty() ? Concat("number ", index + 1) : name, ", which it lacks in mrt");
  return index;
}

}  // namespace

std::string OperatorName(std::string_view target) {
  constexpr std::string_view kPrefix = "torch.ops.", kDefault = ".default";
  const size_t dot = target.find('.', kPrefix.size());
  if (!target.starts_with(kPrefix) || dot == std::string_view::npos) return "";
  std::string_view name = target.substr(dot + 1);
  if (name.ends_with(kDefault)) name.remove_suffix(kDefault.size());
  return Concat(target.substr(kPrefix.size(), dot - kPrefix.size()), "::", name);
}

Vars Graph::Lower(const Vars& inputs) {
  const std::vector<Json> parameters = graph_["inputs"].Items();
  MRT_CHECK(parameters.size() == inputs.size(), "a graph takes ", parameters.size(),
            " values, and is given ", inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) Bind(parameters[i], inputs[i]);
  const ir::Location outer = builder_.location;
  for (const Json node : graph_["nodes"].Items()) {
    const std::optional<Json> metadata = node.Find("metadata");
    builder_.location.position = metadata ? metadata->offset() : outer.position;
    LowerNode(node);
  }
  builder_.location = outer;
  Vars outputs;
  for (const Json output : graph_["outputs"].Items()) outputs.push_back(Read(output));
  return outputs;
}

void Graph::LowerNode(Json node) {
  std::vector<Input> inputs;
  for (const Json input : node["inputs"].Items())
    inputs.push_back({input["name"].Name(), input["arg"]});
  const std::vector<Json> outputs = node["outputs"].Items();
  const Vars results = LowerTarget(node["target"].Name(), inputs, outputs);
  for (size_t i = 0; i < std::min(outputs.size(), results.size()); ++i)
    Bind(outputs[i], results[i]);
}

Vars Graph::LowerTarget(std::string_view target, Inputs inputs, std::span<const Json> outputs) {
  const std::string name = OperatorName(target);
  if (name.empty()) {
    Vars operands;
    for (const Input& input : inputs) operands.push_back(Read(input));
    return {Compute(builder_, target, operands)};
  }
  if (std::optional<Vars> results = LowerHigherOrder(name, inputs, outputs)) return *results;
  if (name.starts_with("aten::sym_constrain_range")) return ConstrainRange(inputs);
  // This holds for all arguments that pass their checks, and would stand between layers that fuse.
  if (name == "aten::_assert_tensor_metadata") return {};
  // These change only what autograd knows, and must not count as writes.
  if ((name == "aten::detach_" || name == "aten::requires_grad_") && !inputs.empty())
    return {Read(inputs[0])};
  if (name == "export::access_subclass_inner_tensor" && inputs.size() == 2) {
    const Value* subclass = builder_.ConstantOf(Read(inputs[0]));
    MRT_REQUIRE(subclass, kUnsupported, "only weights may be of a tensor subclass");
    return {surroundings_.ReadWeight(
        Concat(subclass->AsString(), ".", inputs[1].argument["as_string"].Text()))};
  }
  return CallOperator(name, inputs, outputs);
}

Vars Graph::ConstrainRange(Inputs inputs) {
  for (size_t i = 1; i < inputs.size(); ++i) {
    const Var bound = Read(inputs[i]);
    if (!builder_.IsNumber(bound)) continue;
    const Var holds =
        Compute(builder_, inputs[i].name == "min" ? "ge" : "le", {Read(inputs[0]), bound});
    builder_.Call("aten::_assert_scalar",
                  {holds, builder_.Constant("a number is outside the range that it was given")});
  }
  return {};
}

Vars Graph::CallOperator(const std::string& name, Inputs inputs, std::span<const Json> outputs) {
  const Operator* op = builder_.operators().Find(name);
  if (!op) {
    // It stays in the code, so that one error can name all that are missing.
    return builder_.Call(*builder_.operators().Unknown(name, outputs.size()), {});
  }
  const Signature& signature = op->signature;
  const std::optional<DType> cast =
      under_autocast_ && !outputs.empty() ? AutocastDType(signature, outputs[0]) : std::nullopt;
  Vars arguments(signature.parameters.size(), ir::kNoVar);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const size_t place = PlaceOf(signature, inputs[i].name, i);
    const Parameter& parameter = signature.parameters[place];
    MRT_CHECK(arguments[place] == ir::kNoVar, name, " is given ", parameter.name, " twice");
    arguments[place] = Adapt(cast ? ReadAs(*cast, inputs[i]) : Read(inputs[i]), parameter);
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] != ir::kNoVar) continue;
    const Parameter& parameter = signature.parameters[i];
    MRT_CHECK(parameter.default_value, "a call of ", name, " lacks the argument ", parameter.name);
    arguments[i] = builder_.Constant(*parameter.default_value);
  }
  return CallWithNumbers(*op, std::move(arguments));
}

// Python is looser about types than signatures are.
Var Graph::Adapt(Var var, const Parameter& parameter) {
  const Type::Kind wanted = Required(parameter).kind, given = builder_.KindOf(var);
  const Value* constant = builder_.ConstantOf(var);
  MRT_REQUIRE(wanted != Type::kTensor || given != Type::kString || !constant, kUnsupported,
              "the weight ", constant->AsString(),
              " is of a tensor subclass that only Python can compute with. Save the program after "
              "run_decompositions()");
  if (given != Type::kInt && given != Type::kBool) return var;
  if (wanted == Type::kList) {
    return constant ? builder_.Constant(Value::NewList({*constant}))
                    : builder_.Make(ir::Node::kNewList, {var});
  }
  if (!constant) return var;
  const int64_t number = given == Type::kInt ? constant->AsInt() : constant->AsBool() ? 1 : 0;
  return wanted == Type::kFloat  ? builder_.Constant(static_cast<double>(number))
         : wanted == Type::kInt  ? builder_.Constant(number)
         : wanted == Type::kBool ? builder_.Constant(number != 0)
                                 : var;
}

// A number may stand for a tensor, and promotes as a number.
Vars Graph::CallWithNumbers(const Operator& op, Vars arguments) {
  const Signature& signature = op.signature;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (signature.parameters[i].type->kind != Type::kTensor || !builder_.IsNumber(arguments[i]))
      continue;
    const Var other = i < 2 && arguments.size() >= 2 ? arguments[1 - i] : arguments[i];
    const bool has_tensor = builder_.KindOf(other) == Type::kTensor;
    if (signature.name == "aten::sub.Tensor" && i == 0 && has_tensor)
      return {builder_.Call("aten::rsub.Scalar", {other, arguments[0], arguments[2]})};
    for (const Operator* overload : builder_.operators().Overloads(signature.base_name())) {
      if (TakesNumberInstead(overload->signature, signature, i))
        return CallWithNumbers(*overload, std::move(arguments));
    }
    const Var number = arguments[i];
    arguments[i] =
        has_tensor
            ? builder_.Call("aten::scalar_tensor",
                            {number, builder_.Call("aten::result_type.Scalar", {other, number})})
            : builder_.Call("prim::NumToTensor.Scalar", {number});
  }
  return builder_.Call(op, arguments);
}

}  // namespace mrt::pt2
