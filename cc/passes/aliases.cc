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

Aliases::Aliases(const ir::Function& function)
    : function_(function),
      outside_(function.variables.size()),
      stored_(outside_ + 1),
      graph_(stored_ + 1),
      writes_(stored_ + 1),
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
  if (stores_escape_) writes_[stored_] = kAllWrites;
  graph_.SpreadToSources(writes_);

  changing_ = writes_;
  for (uint8_t& marks : changing_) marks &= kTensorWrites;
  graph_.SpreadToTargets(changing_);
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
    if (parameter.access == Parameter::kRead) continue;
    if (WritesInput(function_, node, i)) {
      const Type& type =
          parameter.type->kind == Type::kOptional ? *parameter.type->elements[0] : *parameter.type;
      writes_[input] |= type.kind == Type::kTensor ? kTensorWrites : kContainerWrites;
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
      writes_[node.inputs[1]] = kAllWrites;
      return Connect(outside_, node.inputs[1]);
    case Node::kGetAttribute:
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
        for (const Var input : node.inputs) Connect(output, input);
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
  const Aliases aliases(function);
  for (Var var = 0; var < function.variables.size(); ++var) {
    const Value* constant = function.constant(var);
    if (constant && aliases.WritesThrough(var) != 0)
      news |= mutability.NoteWrites(*constant, aliases.WritesThrough(var));
  }
  return news;
}

}  // namespace mrt::passes
