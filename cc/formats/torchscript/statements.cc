#include <set>

#include "cc/formats/torchscript/emitter.h"
#include "cc/formats/torchscript/types.h"
#include "cc/ir/branches.h"

namespace mrt::torchscript {
namespace {

using ir::Node;

void CollectNames(const Expression& target, std::set<std::string_view>& names) {
  if (target.kind == Expression::kName) names.insert(target.name);
  if (target.kind != Expression::kTuple) return;
  for (const Expression& part : target.parts) CollectNames(part, names);
}

void CollectAssigned(std::span<const Statement> body, std::set<std::string_view>& names) {
  for (const Statement& statement : body) {
    if (statement.kind == Statement::kDefine) continue;
    if (statement.target) CollectNames(*statement.target, names);
    CollectAssigned(statement.body, names);
  }
}

}  // namespace

ir::Function Emitter::Emit(const std::string& name, const FunctionDefinition& definition,
                           Library& library, OverloadSets& overloads, Autocast autocast) {
  Emitter emitter(*definition.file, library, overloads);
  emitter.autocast_ = autocast;
  ir::Function& function = emitter.function_;
  function.name = name;
  function.parameters = definition.parameters;
  function.result_type = definition.result_type;
  Scope& scope = emitter.scopes_.emplace_back();
  for (const Parameter& parameter : definition.parameters) {
    function.body.parameters.push_back(function.NewVar());
    scope[parameter.name] = {function.body.parameters.back(), parameter.type};
  }
  const Term result = emitter.EmitBody(definition.syntax.body);
  function.body.results = {
      emitter.Convert(result, definition.result_type, definition.syntax.offset).var};
  ir::NestBranches(function);
  return std::move(function);
}

const Emitter::Term* Emitter::Lookup(std::string_view name) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) return &found->second;
  }
  return nullptr;
}

Emitter::Term Emitter::EmitBody(std::span<const Statement> body) {
  const bool returns = !body.empty() && body.back().kind == Statement::kReturn;
  for (const Statement& statement : body.first(body.size() - returns)) EmitStatement(statement);
  return returns ? EmitValue(*body.back().value) : Constant({});
}

void Emitter::EmitStatement(const Statement& statement) {
  const NestingGuard guard(depth_, "a block");
  switch (statement.kind) {
    case Statement::kIf:
    case Statement::kElse:
    case Statement::kEndIf:
      return EmitBranchMark(statement);
    case Statement::kFor:
    case Statement::kWhile:
      return EmitLoop(statement);
    case Statement::kWith:
      return EmitWith(statement);
    case Statement::kDefine:
      scopes_.back()[statement.target->name] = {.closure = &statement};
      return;
    case Statement::kReturn:
      file_.FailAt(statement.offset, ErrorCode::kUnsupported,
                   "a return may only end a function, as it does in all that PyTorch saves");
    default:
      return EmitAssignment(statement);
  }
}

// Returns the names that the block assigned.
Emitter::Scope Emitter::EmitBlock(std::span<const Statement> body, ir::Block& block, Scope scope) {
  ir::Block* const outer = std::exchange(block_, &block);
  scopes_.push_back(std::move(scope));
  for (const Statement& statement : body) EmitStatement(statement);
  scope = std::move(scopes_.back());
  scopes_.pop_back();
  block_ = outer;
  return scope;
}

ir::Var Emitter::EmitCondition(const Expression& expression) {
  const Term condition = EmitValue(expression);
  const bool is_bool =
      WithoutNone(condition.type)->kind == Type::kBool || condition.type->kind == Type::kAny;
  return is_bool ? condition.var
                 : CallOperator("aten::Bool", Terms{condition}, expression.offset).var;
}

void Emitter::EmitBranchMark(const Statement& statement) {
  if (statement.kind == Statement::kIf) {
    const ir::Var condition = EmitCondition(*statement.value);
    block_->nodes.push_back(ir::MarkIf(condition, {file_.unit, statement.offset}));
    scopes_.emplace_back();
  } else if (statement.kind == Statement::kElse) {
    block_->nodes.push_back(ir::MarkElse());
    then_scopes_.push_back(std::exchange(scopes_.back(), {}));
  } else {
    const Scope assigned[] = {std::move(then_scopes_.back()), std::move(scopes_.back())};
    then_scopes_.pop_back();
    scopes_.pop_back();
    MergeBranches(assigned);
  }
}

// A name lives on if it has a value on both ways.
void Emitter::MergeBranches(const Scope (&assigned)[2]) {
  ir::Vars results[2], outputs;
  for (const Scope& scope : assigned) {
    for (const auto& [name, term] : scope) {
      if (&scope != assigned && assigned[0].contains(name)) continue;
      const Term* a = assigned[0].contains(name) ? &assigned[0].at(name) : Lookup(name);
      const Term* b = assigned[1].contains(name) ? &assigned[1].at(name) : Lookup(name);
      if (!a || !b || !a->type || !b->type) continue;
      results[0].push_back(a->var);
      results[1].push_back(b->var);
      outputs.push_back(function_.NewVar());
      scopes_.back()[name] = {outputs.back(), Unify(a->type, b->type)};
    }
  }
  block_->nodes.push_back(ir::MarkEndIf(results[0], results[1], outputs));
}

void Emitter::EmitLoop(const Statement& statement) {
  const Expression& header = *statement.value;
  const bool counts = statement.kind == Statement::kFor;
  if (counts && !(header.kind == Expression::kCall && header.parts[0].IsName("range") &&
                  header.parts.size() == 2)) {
    file_.FailAt(header.offset, ErrorCode::kUnsupported,
                 "a for loop may only go over range(n), as it does in all that PyTorch saves");
  }
  const TypeRef integer = Type::Of(Type::kInt);
  ir::Vars inputs = {counts ? Convert(EmitValue(header.parts[1]), integer, header.offset).var
                            : Constant(INT64_MAX).var,
                     counts ? Constant(true).var : EmitCondition(header)};

  std::vector<ir::Block> blocks(1);
  ir::Block& body = blocks[0];
  body.parameters = {function_.NewVar()};
  std::set<std::string_view> carried;
  CollectAssigned(statement.body, carried);
  std::erase_if(carried,
                [&](std::string_view name) { return !Lookup(name) || !Lookup(name)->type; });
  Scope scope;
  for (const std::string_view name : carried) {
    inputs.push_back(Lookup(name)->var);
    body.parameters.push_back(function_.NewVar());
    scope[name] = {body.parameters.back(), Lookup(name)->type};
  }
  if (counts) scope[statement.target->name] = {body.parameters[0], integer};
  scope = EmitBlock(statement.body, body, std::move(scope));

  // The condition is tested again at the end of the body.
  ir::Block* const outer = std::exchange(block_, &body);
  scopes_.push_back(scope);
  body.results = {counts ? inputs[1] : EmitCondition(header)};
  scopes_.pop_back();
  block_ = outer;

  Node& node = AddNode(Node::kLoop, inputs, 0, statement.offset);
  for (const std::string_view name : carried) {
    Check(static_cast<bool>(scope[name].type), statement.offset, name,
          " is a value before the loop, and a function in it");
    body.results.push_back(scope[name].var);
    node.outputs.push_back(function_.NewVar());
    const TypeRef type = Unify(Lookup(name)->type, scope[name].type);
    scopes_.back()[name] = {node.outputs.back(), type};
  }
  node.blocks = std::move(blocks);
}

// An error ends the whole call, so __exit__ runs only after a body that has succeeded.
void Emitter::EmitWith(const Statement& statement) {
  const Term manager = EmitValue(*statement.value);
  CallArguments arguments;
  arguments.Add(manager);
  const Term entered = CallMethod(manager, "__enter__", arguments, statement.offset);
  if (statement.target) Assign(*statement.target, entered);
  const Autocast outer = autocast_;
  if (autocast_managers_.contains(manager.var)) autocast_ = autocast_managers_[manager.var];
  for (const Statement& inner : statement.body) EmitStatement(inner);
  autocast_ = outer;
  for (int i = 0; i < 3; ++i) arguments.Add(Constant({}));
  CallMethod(manager, "__exit__", arguments, statement.offset);
}

// Also the statements that only evaluate or delete.
[[gnu::noinline]] void Emitter::EmitAssignment(const Statement& statement) {
  Check(statement.value.has_value(), statement.offset, "a variable is declared without a value");
  const Expression& value = *statement.value;
  results_wanted_ = !statement.target                              ? 0
                    : statement.target->kind == Expression::kTuple ? statement.target->parts.size()
                                                                   : 1;
  if (statement.kind == Statement::kDelete && value.kind == Expression::kSubscript) {
    CallOperator("aten::Delete", Terms{EmitValue(value.parts[0]), EmitValue(value.parts[1])},
                 statement.offset);
  } else if (statement.kind != Statement::kAssign) {
    EmitValue(value);
  } else if (statement.target->kind == Expression::kName &&
             DottedName(value).starts_with("__torch__.") &&
             !library_.EvaluateConstant(file_, value)) {
    scopes_.back()[statement.target->name] = {.alias = &value};
  } else if (statement.target->kind == Expression::kTuple && value.kind == Expression::kTuple &&
             results_wanted_ == value.parts.size()) {
    Terms values;  // All are read before any is assigned.
    for (const Expression& part : value.parts) values.push_back(EmitValue(part));
    for (size_t i = 0; i < values.size(); ++i) Assign(statement.target->parts[i], values[i]);
  } else {
    const TypeRef type =
        statement.annotation ? library_.ResolveType(file_, *statement.annotation) : nullptr;
    const Term term = EmitValue(value, type);
    Assign(*statement.target, type ? Term{Convert(term, type, value.offset).var, type} : term);
  }
  results_wanted_ = 1;
}

void Emitter::Assign(const Expression& target, const Term& value) {
  const std::vector<Expression>& parts = target.parts;
  if (target.kind == Expression::kName) {
    scopes_.back()[target.name] = value;
  } else if (target.kind == Expression::kTuple) {
    const Terms items = Unpack(value, parts.size(), target.offset);
    for (size_t i = 0; i < items.size(); ++i) Assign(parts[i], items[i]);
  } else if (target.kind == Expression::kSubscript) {
    CallOperator("aten::_set_item", Terms{EmitValue(parts[0]), EmitValue(parts[1]), value},
                 target.offset);
  } else {
    Check(target.kind == Expression::kAttribute, target.offset, "this cannot be assigned to");
    const Term object = EmitValue(parts[0]);
    const Class* owner = ClassOf(object);
    Check(owner && owner->slots.contains(target.name), target.offset, object.type,
          " has no attribute ", target.name);
    AddNode(Node::kSetAttribute, {object.var, value.var}, 0, target.offset).slot =
        owner->slots.find(target.name)->second;
  }
}

}  // namespace mrt::torchscript
