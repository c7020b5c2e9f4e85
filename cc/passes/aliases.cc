#include "cc/passes/aliases.h"

#include <algorithm>

namespace mrt::passes {

using ir::Node;
using ir::Var;

bool WritesInput(const ir::Function& function, const Node& node, size_t input) {
  const std::vector<Parameter>& parameters = node.op->signature.parameters;
  if (input >= parameters.size()) return false;
  if (parameters[input].access != Parameter::kWrittenWhenTraining)
    return parameters[input].access == Parameter::kWritten;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].type->kind != Type::kBool) continue;
    const Value* training = function.constant(node.inputs[i]);
    return !training || !training->is(Value::kBool) || training->AsBool();
  }
  return true;
}

bool MayWrite(const ir::Function& function, const Node& node) {
  if (node.kind == Node::kCall || node.kind == Node::kCallMethod ||
      node.kind == Node::kSetAttribute)
    return true;
  for (size_t i = 0; node.op && i < node.inputs.size(); ++i) {
    if (WritesInput(function, node, i)) return true;
  }
  for (const ir::Block& block : node.blocks) {
    for (const Node& inner : block.nodes) {
      if (MayWrite(function, inner)) return true;
    }
  }
  return false;
}

bool IsPure(const ir::Function& function, const Node& node) {
  return node.op && !node.op->signature.effect && !node.op->signature.random &&
         !node.outputs.empty() && !MayWrite(function, node);
}

Aliases::Aliases(const ir::Function& function, const Mutability& mutability)
    : function_(function),
      outside_(function.variables.size()),
      stored_(outside_ + 1),
      graph_(stored_ + 1),
      writes_(stored_ + 1),
      changing_(stored_ + 1),
      escaping_(stored_ + 1),
      receives_stores_(stored_ + 1),
      is_tensor_(stored_ + 1) {
  for (const Var parameter : function.body.parameters) Connect(parameter, outside_);
  ir::ForEachNode(function.body, [&](const Node& node) { Add(node); });

  // A container that is stored into, under any of its names, may hand out any stored value. So may
  // the stored values themselves, if they are containers.
  receives_stores_[stored_] = std::count(receives_stores_.begin(), receives_stores_.end(), 1) > 0;
  graph_.SpreadToSources(receives_stores_);
  for (Var var = 0; var < stored_; ++var) {
    const Value* constant = var < outside_ ? function.constant(var) : nullptr;
    if (!receives_stores_[var] || is_tensor_[var] || (constant && !constant->is_container()))
      continue;
    graph_.Connect(var, stored_);
    stores_escape_ |= constant || var == outside_;
  }
  if (stores_escape_) writes_[stored_] |= kTensorWrites | kContainerWrites;
  graph_.SpreadToSources(writes_);

  // The model's state has many names, and other methods write to it too.
  for (Var var = 0; var <= stored_; ++var) {
    const Value* constant = var < outside_ ? function.constant(var) : nullptr;
    changing_[var] |= writes_[var];
    if (!constant || mutability.IsStable(*constant)) continue;
    const bool keeps_shape =
        constant->is(Value::kTensor) && mutability.KeepsShape(constant->AsTensor());
    changing_[var] |= keeps_shape ? kTensorWrites : kAllWrites;
  }
  graph_.SpreadToTargets(changing_);

  escaping_[stored_] = escaping_[outside_] = escaping_[function.body.results[0]] = 1;
  graph_.SpreadToSources(escaping_);
}

// Numbers and strings alias nothing, and would only join unrelated values.
void Aliases::Connect(Var target, Var source) {
  const Value* constant = source < outside_ ? function_.constant(source) : nullptr;
  if (!constant || constant->is_container() || constant->is(Value::kTensor))
    graph_.Connect(target, source);
}

void Aliases::AddOperator(const Node& node) {
  const Signature& signature = node.op->signature;
  for (size_t i = 0; i < node.outputs.size(); ++i)
    is_tensor_[node.outputs[i]] = signature.results[i]->kind == Type::kTensor;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    const Var input = node.inputs[i];
    escaping_[input] |=
        parameter.type->kind == Type::kAny || parameter.type->kind == Type::kVariable;
    if (parameter.access == Parameter::kRead) continue;
    if (WritesInput(function_, node, i)) {
      const Type& type =
          parameter.type->kind == Type::kOptional ? *parameter.type->elements[0] : *parameter.type;
      writes_[input] |= type.kind == Type::kTensor ? kTensorWrites : kContainerWrites;
      if (signature.reshapes || parameter.is_out()) writes_[input] |= kReshapes;
    }
    if (parameter.access == Parameter::kWrittenWhenTraining) continue;
    if (parameter.access == Parameter::kStored && signature.reshapes) {
      writes_[input] = kAllWrites;  // set_ makes a tensor another's view, wherever it is used next.
    } else if (parameter.access == Parameter::kStored) {
      receives_stores_[node.inputs[0]] = 1;
      Connect(stored_, input);
    }
    for (size_t k = 0; k < node.outputs.size(); ++k) {
      if (!signature.results[k]->IsImmutable()) Connect(node.outputs[k], input);
    }
  }
}

void Aliases::Add(const Node& node) {
  switch (node.kind) {
    case Node::kOperator:
      return AddOperator(node);
    case Node::kIf:
    case Node::kLoop:
      return graph_.ConnectBlocks(node);
    case Node::kCall:
    case Node::kCallMethod:
      for (const Var input : node.inputs) {
        writes_[input] = kAllWrites;
        Connect(outside_, input);
      }
      return Connect(node.outputs[0], outside_);
    case Node::kSetAttribute:
      // The slots of a known object are tracked one by one.
      if (!function_.constant(node.inputs[0])) writes_[node.inputs[0]] |= kContainerWrites;
      writes_[node.inputs[1]] |= kTensorWrites | kContainerWrites;
      return Connect(outside_, node.inputs[1]);
    case Node::kGetAttribute:
      changing_[node.outputs[0]] = kAllWrites;
      if (!function_.constant(node.inputs[0])) Connect(node.outputs[0], node.inputs[0]);
      return Connect(node.outputs[0], outside_);
    case Node::kNewObject:
    case Node::kIsInstance:
      return;
    case Node::kNewTuple:
    case Node::kNewList:
    case Node::kNewDict:
    case Node::kUnpack:
      for (const Var output : node.outputs) {
        for (const Var input : node.inputs) {
          Connect(output, input);
          escaping_[input] |= node.kind == Node::kNewDict;
        }
      }
  }
}

bool NoteWrites(const ir::Function& function, Mutability& mutability) {
  bool news = false;
  ir::ForEachNode(function.body, [&](const Node& node) {
    const Value* object =
        node.kind == Node::kSetAttribute ? function.constant(node.inputs[0]) : nullptr;
    if (object && object->is(Value::kObject)) news |= mutability.NoteAssignment(*object, node.slot);
  });
  const Aliases aliases(function, mutability);
  for (Var var = 0; var < function.variables.size(); ++var) {
    const Value* constant = function.constant(var);
    const Writes writes = aliases.WritesThrough(var);
    // What has been handed to other code may be reshaped there.
    const bool is_handed_on = (writes | kReshapes) == kAllWrites;
    if (constant && writes != 0)
      news |= mutability.NoteWrites(*constant, is_handed_on ? kAllWrites : writes);
  }
  return news;
}

}  // namespace mrt::passes
