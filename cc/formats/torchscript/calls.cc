#include <algorithm>

#include "cc/core/scalar.h"
#include "cc/formats/torchscript/emitter.h"
#include "cc/formats/torchscript/types.h"

namespace mrt::torchscript {
namespace {

using ir::Node;

// The operator that a dotted name calls, or nothing.
std::string OperatorName(const std::string& name) {
  constexpr std::pair<std::string_view, const char*> kAliases[] = {
      {"int", "aten::Int"},
      {"float", "aten::Float"},
      {"bool", "aten::Bool"},
      {"str", "aten::str"},
      {"print", "prim::Print"},
      {"complex", "aten::Complex"},
      {"sorted", "aten::sorted"},
      {"torch.autograd.backward", "aten::backward"},
      {"torch.autograd.grad", "aten::grad"},
      // The names of old releases.
      {"torch.gesv", "aten::solve"},
      {"torch.potri", "aten::cholesky_inverse"},
      {"torch.potrs", "aten::cholesky_solve"},
      {"torch.trtrs", "aten::triangular_solve"},
      {"ops.prim.ModuleDictIndex", "prim::ModuleContainerIndex"},
      {"ops.prim.ImplicitTensorToNum", "aten::ScalarImplicit"},
      {"ops.prim.shape", "aten::size"}};
  for (const auto& [alias, op] : kAliases) {
    if (name == alias) return op;
  }
  const size_t dots = std::count(name.begin(), name.end(), '.');
  const size_t last = name.rfind('.');
  if (name.starts_with("torch.") && dots == 1) return "aten::" + name.substr(last + 1);
  if (name.starts_with("ops.") && dots == 2)
    return Concat(name.substr(4, last - 4), "::", name.substr(last + 1));
  return "";
}

bool MakesText(std::string_view name) {
  return name == "aten::str" || name == "aten::format" || name == "aten::percentFormat" ||
         name == "prim::Print";
}

// A trace stores a Python number as a 0-d tensor of doubles or longs, which would promote the other
// operand differently. PyTorch's executor turns it back into a number, for these four operators.
std::optional<Value> TracedNumber(std::string_view name, const ir::Function& function,
                                  const ir::Vars& arguments, std::span<const ArgumentType> types) {
  const bool sums = name == "aten::add" || name == "aten::sub";
  if ((!sums && name != "aten::mul" && name != "aten::div") || arguments.size() < 2 ||
      types[0].type->kind != Type::kTensor ||
      (arguments.size() > 2 && (!sums || types.back().keyword == "out")))
    return std::nullopt;
  const Value* other = function.constant(arguments[1]);
  if (!other || !other->is(Value::kTensor)) return std::nullopt;
  const Tensor& tensor = other->AsTensor();
  if (tensor.rank() > 0 || IsQuantized(tensor.dtype()) || tensor.dtype() == DType::kBool)
    return std::nullopt;
  return Item(tensor).ToValue();
}

std::string DescribeArguments(std::span<const ArgumentType> arguments) {
  std::vector<std::string> texts;
  for (const ArgumentType& argument : arguments)
    texts.push_back(Concat(argument.keyword, argument.keyword.empty() ? "" : "=", argument.type));
  return Concat("(", Join(texts), ")");
}

}  // namespace

const std::vector<const Operator*>& OverloadSets::Of(const std::string& base_name) {
  auto found = sets_.find(base_name);
  if (found == sets_.end())
    found = sets_.emplace(base_name, operators_.Overloads(base_name, version_)).first;
  return found->second;
}

void Emitter::CallArguments::Add(const Term& term, std::string_view keyword) {
  vars.push_back(term.var);
  types.push_back({term.type, keyword});
}

Emitter::CallArguments Emitter::EmitArguments(const Expression& call, CallArguments first) {
  const size_t results_wanted = std::exchange(results_wanted_, 1);
  for (const Expression& argument : std::span(call.parts).subspan(1))
    first.Add(EmitValue(argument), argument.keyword);
  results_wanted_ = results_wanted;
  return first;
}

Emitter::Term Emitter::EmitCall(const Expression& call, const TypeRef& hint) {
  const Expression& callee = call.parts[0];
  const std::string name = DottedName(callee);
  const Term* local = Lookup(std::string_view(name).substr(0, name.find('.')));
  if (local && local->alias && callee.kind == Expression::kName)
    return EmitQualifiedCall(DottedName(*local->alias), call);
  // A variable may be named as a built-in is, such as `str`, but a variable is never called.
  if (callee.kind == Expression::kName ||
      (!local && !name.empty() && !name.starts_with("CONSTANTS."))) {
    if (std::optional<Term> result = EmitBuiltIn(call, hint)) return *std::move(result);
    const std::string op = OperatorName(name);
    return op.empty() ? EmitQualifiedCall(name, call)
                      : EmitOperatorCall(op, EmitArguments(call), call.offset);
  }
  Check(callee.kind == Expression::kAttribute, call.offset, "this cannot be called");
  if (callee.name == "tolist" && hint) return EmitToList(call, hint);
  const Term object = EmitValue(callee.parts[0]);
  CallArguments arguments;
  arguments.Add(object);
  return CallMethod(object, callee.name, EmitArguments(call, std::move(arguments)), call.offset);
}

// An operator as the source calls it, which may take more than the operator alone.
[[gnu::noinline]] Emitter::Term Emitter::EmitOperatorCall(const std::string& base_name,
                                                          CallArguments arguments,
                                                          uint32_t offset) {
  if (std::optional<Term> sorted = EmitObjectSort(base_name, arguments, offset))
    return *std::move(sorted);
  const auto replace = [&](size_t index, const Term& term) {
    arguments.vars[index] = term.var;
    arguments.types[index].type = term.type;
  };
  for (size_t i = 0; MakesText(base_name) && i < arguments.vars.size(); ++i)
    replace(i, NameEnums({arguments.vars[i], arguments.types[i].type}, offset));
  if (const std::optional<Value> number =
          TracedNumber(base_name, function_, arguments.vars, arguments.types)) {
    // The file's bytecode, which has another meaning, keeps the tensor.
    if (const auto written = Resolve(overloads_.Of(base_name), arguments.types))
      overloads_.alternatives.insert(written->op);
    replace(1, Constant(*number));
  }
  return CallOperator(base_name, arguments, offset);
}

// The forms whose arguments are not all values, or which are no operators here.
std::optional<Emitter::Term> Emitter::EmitBuiltIn(const Expression& call, const TypeRef& hint) {
  const std::string_view name = call.parts[0].text;
  const std::span<const Expression> arguments = std::span(call.parts).subspan(1);
  const auto is = [&](std::string_view wanted, size_t count) {
    Check(name != wanted || arguments.size() == count, call.offset, wanted, " takes ", count,
          " arguments");
    return name == wanted;
  };
  if (is("annotate", 2)) {
    const TypeRef type = library_.ResolveType(file_, arguments[0]);
    return Term{Convert(EmitValue(arguments[1], type), type, call.offset).var, type};
  }
  if (is("unchecked_cast", 2))
    return Term{EmitValue(arguments[1]).var, library_.ResolveType(file_, arguments[0])};
  if (is("uninitialized", 1))
    return Term{Constant({}).var, library_.ResolveType(file_, arguments[0])};
  if (is("getattr", 2)) {
    Check(arguments[1].literal.is(Value::kString), arguments[1].offset,
          "the name of an attribute must be a constant string");
    return EmitAttribute(EmitValue(arguments[0]), arguments[1].literal.AsString(), call.offset);
  }
  if (is("isinstance", 2)) {
    std::vector<TypeRef> choices;
    for (const Expression& type :
         arguments[1].kind == Expression::kTuple ? arguments[1].parts : arguments.subspan(1)) {
      choices.push_back(library_.ResolveType(file_, type));
    }
    Node& node = AddNode(Node::kIsInstance, {EmitValue(arguments[0]).var}, 1, call.offset);
    node.type = Compose(Type::kUnion, std::move(choices));
    return Term{node.outputs[0], Type::Of(Type::kBool)};
  }
  if (name == "fork") return EmitFork(call);
  if (is("torch.wait", 1) || is("ops.prim.unchecked_unwrap_optional", 1)) {
    const Term wrapped = EmitValue(arguments[0], hint);
    const bool wraps = wrapped.type->kind == Type::kFuture || wrapped.type->kind == Type::kOptional;
    return Term{wrapped.var, wraps ? wrapped.type->elements[0] : wrapped.type};
  }
  return std::nullopt;
}

// The annotation around the call gives the list's depth and the kind of its numbers.
Emitter::Term Emitter::EmitToList(const Expression& call, const TypeRef& hint) {
  constexpr Type::Kind kKinds[] = {Type::kInt, Type::kFloat, Type::kBool, Type::kComplex};
  int depth = 0;
  const Type* element = hint.get();
  for (; element->kind == Type::kList; element = element->elements[0].get()) ++depth;
  const auto* kind = std::find(kKinds, std::end(kKinds), element->kind);
  Check(kind != std::end(kKinds), call.offset, "tolist cannot give a ", hint);
  return AddOperator(
      *overloads_.operators().Find("prim::tolist"),
      {EmitValue(call.parts[0].parts[0]).var, Constant(depth).var, Constant(kind - kKinds).var},
      {hint}, call.offset);
}

// Forked work runs at once and in line, and its future is its result.
Emitter::Term Emitter::EmitFork(const Expression& call) {
  const Term* target = call.parts.size() == 2 ? Lookup(call.parts[1].name) : nullptr;
  Check(target && target->closure, call.offset,
        "fork takes a function that is defined just before, and only once");
  const Statement& closure = *target->closure;
  const_cast<Term*>(target)->closure = nullptr;  // Or else closures that fork twice would multiply.
  const NestingGuard guard(depth_, "a forked function");
  scopes_.emplace_back();
  const Term result = EmitBody(closure.body);
  scopes_.pop_back();
  return {result.var, Compose(Type::kFuture, {result.type})};
}

// A function, a NamedTuple's constructor, or C.__new__(C).
Emitter::Term Emitter::EmitQualifiedCall(const std::string& name, const Expression& call) {
  constexpr std::string_view kNew = ".__new__";
  if (name.ends_with(kNew)) {
    const std::string class_name = name.substr(0, name.size() - kNew.size());
    const Class* made = library_.FindClass(class_name);
    Node& node = AddNode(Node::kNewObject, {}, 1, call.offset);
    node.type = made ? made->type : Type::Named(class_name);
    return {node.outputs[0], node.type};
  }
  const CallArguments arguments = EmitArguments(call);
  const Class* tuple = library_.FindClass(name);
  if (!tuple) return CallFunction(name, arguments, false, call.offset);
  Check(tuple->kind == Class::kNamedTuple && tuple->slots.size() == arguments.vars.size(),
        call.offset, name, " cannot be made from ", DescribeArguments(arguments.types));
  Node& node = AddNode(Node::kNewTuple, arguments.vars, 1, call.offset);
  node.type = tuple->type;
  return {node.outputs[0], node.type};
}

Emitter::Term Emitter::CallMethod(const Term& object, std::string_view name,
                                  const CallArguments& arguments, uint32_t offset) {
  if (const Class* owner = ClassOf(object)) {
    return CallFunction(Concat(owner->type->name, ".", name), arguments,
                        owner->kind == Class::kInterface, offset);
  }
  const Type::Kind kind = WithoutNone(object.type)->kind;
  if (kind != Type::kNamed && kind != Type::kAny)
    return EmitOperatorCall(Concat("aten::", name), arguments, offset);
  // A class that has no source, such as one of PyTorch's C++ classes. Only the call can fail.
  Node& node = AddNode(Node::kCallMethod, arguments.vars, 1, offset);
  node.name = name;
  return {node.outputs[0], Type::Of(Type::kAny)};
}

// With `by_class`, the name is an interface's, and the object's own class supplies the method.
Emitter::Term Emitter::CallFunction(const std::string& name, const CallArguments& arguments,
                                    bool by_class, uint32_t offset) {
  const FunctionDefinition* callee = library_.FindFunction(name);
  Check(callee, offset, name, " is not defined");
  const std::optional<Placement> placement = Place(callee->parameters, arguments.types, false);
  if (!placement)
    Check(false, offset, name, " cannot be called with ", DescribeArguments(arguments.types));
  const ir::Vars inputs = PlaceArguments(callee->parameters, *placement, arguments, offset);
  NoteAutocast(name, *callee, inputs, offset);
  Node& node = AddNode(by_class ? Node::kCallMethod : Node::kCall, inputs, 1, offset);
  node.name = NameUnder(autocast_, by_class ? name.substr(name.rfind('.') + 1) : name);
  return {node.outputs[0], callee->result_type};
}

Emitter::Term Emitter::CallOperator(const std::string& base_name, const Terms& arguments,
                                    uint32_t offset) {
  CallArguments positional;
  for (const Term& argument : arguments) positional.Add(argument);
  return CallOperator(base_name, positional, offset);
}

[[gnu::noinline]] Emitter::Term Emitter::CallOperator(const std::string& base_name,
                                                      const CallArguments& arguments,
                                                      uint32_t offset) {
  const std::vector<const Operator*>& overloads = overloads_.Of(base_name);
  if (overloads.empty()) {
    // It is an error only if it is reached. Until then, its results pass for tensors.
    const size_t count = std::max<size_t>(results_wanted_, 1);
    return AddOperator(*overloads_.operators().Unknown(base_name, count), arguments.vars,
                       std::vector(count, Type::Of(Type::kTensor)), offset);
  }
  const std::optional<Resolution> chosen = Resolve(overloads, arguments.types);
  if (!chosen)
    file_.FailAt(offset, ErrorCode::kUnsupported, "no overload of ", base_name, " takes ",
                 DescribeArguments(arguments.types));
  for (const Operator* op : NarrowerOverloads(overloads, chosen->op, arguments.types)) {
    overloads_.alternatives.insert(op);
  }
  const Signature& signature = chosen->op->signature;
  ir::Vars inputs = PlaceArguments(signature.parameters, chosen->placement, arguments, offset);
  CastArguments(signature, chosen->placement, arguments, inputs, offset);
  return AddOperator(*chosen->op, std::move(inputs), chosen->results, offset);
}

ir::Vars Emitter::PlaceArguments(std::span<const Parameter> parameters, const Placement& placement,
                                 const CallArguments& arguments, uint32_t offset) {
  ir::Vars inputs;
  for (const int index : placement) {
    const size_t place = inputs.size();
    if (index == kDefault) {
      inputs.push_back(function_.NewConstant(*parameters[place].default_value));
    } else {
      const Term argument = {arguments.vars[index], arguments.types[index].type};
      inputs.push_back(place < parameters.size()
                           ? Convert(argument, parameters[place].type, offset).var
                           : argument.var);
    }
  }
  return inputs;
}

// Several results are a tuple, and none is None.
Emitter::Term Emitter::AddOperator(const Operator& op, ir::Vars inputs,
                                   const std::vector<TypeRef>& results, uint32_t offset) {
  Terms terms;
  for (const ir::Var output :
       block_->nodes.emplace_back(function_.MakeCall(op, std::move(inputs), {file_.unit, offset}))
           .outputs) {
    terms.push_back({output, results[terms.size()]});
  }
  return terms.empty()       ? Constant({})
         : terms.size() == 1 ? terms[0]
                             : MakeTuple(terms, nullptr, offset);
}

}  // namespace mrt::torchscript
