#include "cc/ir/verifier.h"

#include <algorithm>
#include "cc/base/limits.h"
#include "cc/ir/instance.h"
#include "cc/ops/steps.h"

namespace mrt::ir {
namespace {

bool HasShape(const Block& block, size_t parameters, size_t results) {
  return block.parameters.size() == parameters && block.results.size() == results;
}

bool HasOperands(const Node& node) {
  const size_t in = node.inputs.size();
  const size_t out = node.outputs.size();
  const size_t blocks = node.kind == Node::kIf                          ? 2
                        : node.kind == Node::kLoop || node.Is(kCompose) ? 1
                                                                        : 0;
  if (node.blocks.size() != blocks || (node.op != nullptr) != (node.kind == Node::kOperator))
    return false;
  switch (node.kind) {
    case Node::kOperator: {
      const Signature& signature = node.op->signature;
      const size_t named = signature.parameters.size();
      return (signature.variadic ? in >= named : in == named) && out == signature.results.size();
    }
    case Node::kIf:
      return in == 1 && HasShape(node.blocks[0], 0, out) && HasShape(node.blocks[1], 0, out);
    case Node::kLoop:
      return in == out + 2 && HasShape(node.blocks[0], out + 1, out + 1);
    case Node::kCall:
    case Node::kNewTuple:
    case Node::kNewList:
      return out == 1;
    case Node::kCallMethod:
      return in >= 1 && out == 1;
    case Node::kGetAttribute:
      return in == 1 && out == 1;
    case Node::kSetAttribute:
      return in == 2 && out == 0;
    case Node::kNewObject:
      return in == 0 && out == 1 && node.type;
    case Node::kNewDict:
      return in % 2 == 0 && out == 1;
    case Node::kUnpack:
      return in == 1;
    case Node::kIsInstance:
      return in == 1 && out == 1 && node.type;
  }
  return false;
}

class Verifier {
 public:
  explicit Verifier(const Function& function)
      : function_(function), states_(function.variables.size(), kUndefined) {}

  void Run() {
    Check(HasShape(function_.body, function_.parameters.size(), 1),
          "its signature does not match its code");
    Visit(function_.body);
  }

 private:
  enum State : uint8_t { kUndefined, kInScope, kOutOfScope };

  void Check(bool condition, const char* fault) const {
    MRT_CHECK_FILE(condition, "function ", function_.name, " is malformed: ", fault);
  }

  void Define(const Vars& vars) {
    for (const Var var : vars) {
      Check(var < states_.size() && states_[var] == kUndefined && !function_.constant(var),
            "a value is defined twice");
      states_[var] = kInScope;
    }
  }

  void Use(const Vars& vars) const {
    for (const Var var : vars) {
      Check(var < states_.size() && (states_[var] == kInScope || function_.constant(var)),
            "a value is used where it is not defined");
    }
  }

  // Passes and the interpreter take the operands of our own operators to be as a pass made them.
  void CheckOwnOperands(const Node& node) const {
    const std::vector<Parameter>& parameters = node.op->signature.parameters;
    for (size_t i = 0; node.op->signature.epilogue && i < parameters.size(); ++i) {
      const Type& type = *parameters[i].type;
      if (type.kind == Type::kTensor || type.kind == Type::kOptional || type.kind == Type::kUnion)
        continue;
      const Value* constant = function_.constant(node.inputs[i]);
      Check(constant && (type.kind == Type::kAny ? constant->is(Value::kObject)
                                                 : IsInstance(*constant, type)),
            "a packed layer has a setting that is no constant of its type");
    }
    for (const Block& block : node.blocks) {
      const auto is_step = [](const Node& step) {
        return step.op && step.op->form == Form::kDirect &&
               (step.op->signature.elementwise || !step.op->implementation) &&
               step.outputs.size() == 1 && step.blocks.empty();
      };
      Check(HasShape(block, node.inputs.size() - 1, 1) && !block.nodes.empty() &&
                block.nodes.size() <= Steps::kMost && block.results == block.nodes.back().outputs &&
                std::ranges::all_of(block.nodes, is_step),
            "composed operators are not a plain sequence");
    }
  }

  void Visit(const Block& block) {
    const NestingGuard guard(depth_, "a branch or loop");
    Define(block.parameters);
    for (const Node& node : block.nodes) {
      Check(HasOperands(node), "an operation has the wrong number of operands");
      Use(node.inputs);
      if (node.op && node.op->name().starts_with("mrt::")) CheckOwnOperands(node);
      for (const Block& inner : node.blocks) Visit(inner);
      Define(node.outputs);
    }
    Use(block.results);
    for (const Var var : block.parameters) states_[var] = kOutOfScope;
    for (const Node& node : block.nodes) {
      for (const Var var : node.outputs) states_[var] = kOutOfScope;
    }
  }

  const Function& function_;
  std::vector<State> states_;
  int depth_ = 0;
};

}  // namespace

void Verify(const Function& function) { Verifier(function).Run(); }

}  // namespace mrt::ir
