#include <algorithm>

#include "cc/formats/torchscript/emitter.h"
#include "cc/formats/torchscript/types.h"

namespace mrt::torchscript {

using ir::Node;

Node& Emitter::AddNode(Node::Kind kind, ir::Vars inputs, size_t outputs, uint32_t offset) {
  Node node{.kind = kind, .inputs = std::move(inputs), .location = {file_.unit, offset}};
  for (size_t i = 0; i < outputs; ++i) node.outputs.push_back(function_.NewVar());
  return block_->nodes.emplace_back(std::move(node));
}

Emitter::Term Emitter::Constant(Value value) {
  TypeRef type = library_.Resolve(TypeOf(value));
  return {function_.NewConstant(std::move(value)), std::move(type)};
}

const Class* Emitter::ClassOf(const Term& term) {
  const Type& type = *WithoutNone(term.type);
  return type.name.empty() ? nullptr : library_.FindClass(type.name);
}

Emitter::Term Emitter::Convert(const Term& value, const TypeRef& type, uint32_t offset) {
  if (StandsForList(*value.type, type)) {
    ir::Node& node = AddNode(ir::Node::kNewList, {value.var}, 1, offset);
    node.type = WithoutNone(type);
    return {node.outputs[0], node.type};
  }
  const char* conversion = Conversion(*value.type, type);
  return conversion
             ? AddOperator(*overloads_.operators().Find(conversion), {value.var}, {type}, offset)
             : value;
}

Emitter::Term Emitter::EmitValue(const Expression& expression, const TypeRef& hint) {
  switch (expression.kind) {
    case Expression::kLiteral:
      return Constant(expression.literal);
    case Expression::kName: {
      const Term* term = Lookup(expression.name);
      Check(term && term->type, expression.offset, expression.name,
            term ? " is not a value" : " is not defined");
      return *term;
    }
    case Expression::kAttribute:
      if (std::optional<Value> constant = library_.EvaluateConstant(file_, expression))
        return Constant(*std::move(constant));
      return EmitAttribute(EmitValue(expression.parts[0]), expression.name, expression.offset);
    case Expression::kCall:
      return EmitCall(expression, hint);
    case Expression::kSubscript:
      return EmitSubscript(expression, hint);
    case Expression::kSlice:
      return EmitTupleSlice(expression);
    default:
      return EmitDisplay(expression, hint);
  }
}

Emitter::Term Emitter::MakeTuple(const Terms& items, TypeRef type, uint32_t offset) {
  ir::Vars vars;
  std::vector<TypeRef> types;
  for (const Term& item : items) {
    vars.push_back(item.var);
    types.push_back(item.type);
  }
  Node& node = AddNode(Node::kNewTuple, vars, 1, offset);
  node.type = type;
  return {node.outputs[0], type ? std::move(type) : Compose(Type::kTuple, std::move(types))};
}

Emitter::Term Emitter::EmitDisplay(const Expression& display, const TypeRef& hint) {
  const Type::Kind kind = display.kind == Expression::kTuple  ? Type::kTuple
                          : display.kind == Expression::kList ? Type::kList
                                                              : Type::kDict;
  TypeRef type = hint && WithoutNone(hint)->kind == kind && !WithoutNone(hint)->elements.empty()
                     ? WithoutNone(hint)
                     : nullptr;
  Terms items;
  for (const Expression& part : display.parts) {
    items.push_back(
        EmitValue(part, type ? type->elements[items.size() % type->elements.size()] : nullptr));
  }
  if (kind == Type::kTuple) return MakeTuple(items, nullptr, display.offset);

  ir::Vars vars;
  std::vector<TypeRef> types[2];  // Of a list's items; or of a dict's keys, and its values.
  for (const Term& item : items) {
    types[kind == Type::kDict ? vars.size() % 2 : 0].push_back(item.type);
    vars.push_back(item.var);
  }
  if (!type && kind == Type::kList) type = Compose(kind, {Unify(types[0], Type::kTensor)});
  if (!type) type = Compose(kind, {Unify(types[0], Type::kString), Unify(types[1], Type::kTensor)});
  Node& node =
      AddNode(kind == Type::kList ? Node::kNewList : Node::kNewDict, vars, 1, display.offset);
  node.type = type;
  return {node.outputs[0], type};
}

Emitter::Terms Emitter::Unpack(const Term& sequence, size_t count, uint32_t offset) {
  const Type& type = *WithoutNone(sequence.type);
  Check(type.kind == Type::kList || type.kind == Type::kAny ||
            (type.kind == Type::kTuple && type.elements.size() == count),
        offset, "a value of type ", type, " cannot be unpacked into ", count);
  Terms items;
  for (const ir::Var var : AddNode(Node::kUnpack, {sequence.var}, count, offset).outputs) {
    items.push_back({var, type.kind == Type::kAny
                              ? sequence.type
                              : type.elements[items.size() % type.elements.size()]});
  }
  return items;
}

// An enum member holds only its value; the class knows the name that goes with it.
Emitter::Term Emitter::EmitEnumAttribute(const Term& member, const Class& owner,
                                         std::string_view name, uint32_t offset) {
  Check((name == "value" || name == "name") && !owner.constants.empty(), offset, member.type,
        " has no attribute ", name);
  const TypeRef type = TypeOf(owner.constants.begin()->second);
  // Bytecode, too, names this overload whatever the type.
  Term value = AddOperator(*overloads_.operators().Find("prim::EnumValue.int"), {member.var},
                           {type}, offset);
  if (name == "value") return value;
  Ref<Dict> names = Make<Dict>();
  for (const auto& [member_name, member_value] : owner.constants)
    names->Set(member_value, member_name);
  return CallOperator("aten::__getitem__", Terms{Constant(std::move(names)), value}, offset);
}

// The value with the text of each enum member in its place.
Emitter::Term Emitter::NameEnums(const Term& value, uint32_t offset) {
  Ref<Dict> classes = Make<Dict>();
  for (std::vector<TypeRef> pending = {value.type}; !pending.empty();) {
    const TypeRef type = std::move(pending.back());
    pending.pop_back();
    pending.insert(pending.end(), type->elements.begin(), type->elements.end());
    const Class* owner = type->kind == Type::kNamed ? library_.FindClass(type->name) : nullptr;
    if (!owner || owner->kind != Class::kEnum || classes->Find(type->name)) continue;
    const std::string short_name = type->name.substr(type->name.rfind('.') + 1);
    Ref<Dict> texts = Make<Dict>();
    for (const auto& [name, member] : owner->constants)
      texts->Set(member, Concat("Enum<", short_name, ".", name, ">"));
    classes->Set(type->name, std::move(texts));
  }
  if (classes->size() == 0) return value;
  return AddOperator(*overloads_.operators().Find("prim::name_enums"),
                     {value.var, function_.NewConstant(std::move(classes))}, {value.type}, offset);
}

Emitter::Term Emitter::EmitAttribute(const Term& object, std::string_view name, uint32_t offset) {
  const Class* owner = ClassOf(object);
  if (owner && owner->kind == Class::kEnum) return EmitEnumAttribute(object, *owner, name, offset);
  if (owner && owner->constants.contains(name))
    return Constant(owner->constants.find(name)->second);
  Check(owner && owner->slots.contains(name), offset, object.type, " has no attribute ", name);
  const uint32_t slot = owner->slots.find(name)->second;
  if (owner->kind == Class::kNamedTuple) return TupleItem(object, Constant(slot), offset);
  Node& node = AddNode(Node::kGetAttribute, {object.var}, 1, offset);
  node.slot = slot;
  return {node.outputs[0], owner->slot_types[slot]};
}

Emitter::Term Emitter::TupleItem(const Term& tuple, const Term& index, uint32_t offset) {
  const std::vector<TypeRef>& types = WithoutNone(tuple.type)->elements;
  const int64_t count = std::ssize(types);
  const Value* known = function_.constant(index.var);
  const bool in_range =
      known && known->is(Value::kInt) && known->AsInt() >= -count && known->AsInt() < count;
  return AddOperator(
      *overloads_.operators().Find("prim::TupleIndex"), {tuple.var, index.var},
      {in_range ? types[(known->AsInt() + count) % count] : Unify(types, Type::kAny)}, offset);
}

Emitter::Term Emitter::EmitSubscript(const Expression& expression, const TypeRef& hint) {
  Check(expression.parts.size() == 2, expression.offset, "a subscript takes one index");
  const Term container = EmitValue(expression.parts[0]);
  const Term index = EmitValue(expression.parts[1]);
  const Type::Kind kind = WithoutNone(container.type)->kind;
  if (kind == Type::kTuple || kind == Type::kAny)
    return TupleItem(container, index, expression.offset);
  if (kind == Type::kTensor)
    return CallOperator("aten::select", Terms{container, Constant(0), index}, expression.offset);
  if (kind != Type::kNamed)
    return CallOperator("aten::__getitem__", Terms{container, index}, expression.offset);
  // A ModuleList or a ModuleDict. The annotation names the interface that its modules have.
  const Term module =
      CallOperator("prim::ModuleContainerIndex", Terms{container, index}, expression.offset);
  return {module.var, hint ? hint : module.type};
}

// Slices of anything else are printed as calls.
Emitter::Term Emitter::EmitTupleSlice(const Expression& expression) {
  const Term tuple = EmitValue(expression.parts[0]);
  Check(tuple.type->kind == Type::kTuple, expression.offset, "a value of type ", tuple.type,
        " cannot be sliced here");
  const int64_t count = std::ssize(tuple.type->elements);
  const auto bound = [&](const Expression& written, int64_t absent) {
    Check(written.kind == Expression::kLiteral &&
              (written.literal.is_none() || written.literal.is(Value::kInt)),
          written.offset, "the bounds of a tuple's slice must be constant integers");
    const int64_t index = written.literal.is_none() ? absent : written.literal.AsInt();
    return std::clamp<int64_t>(index < 0 ? index + count : index, 0, count);
  };
  const int64_t begin = bound(expression.parts[1], 0);
  const int64_t end = std::max(begin, bound(expression.parts[2], count));
  const Terms items = Unpack(tuple, count, expression.offset);
  return MakeTuple({items.begin() + begin, items.begin() + end}, nullptr, expression.offset);
}

}  // namespace mrt::torchscript
