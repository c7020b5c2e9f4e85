// A partial evaluator. It copies a function node by node, and leaves out whatever it can work out.
#include <algorithm>

#include "cc/ir/instance.h"
#include "cc/passes/aliases.h"
#include "cc/passes/held_weights.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Block;
using ir::Function;
using ir::kNoVar;
using ir::Node;
using ir::Var;
using ir::Vars;

bool AsksType(const Node& node) {
  return node.op->signature.outline && node.op->type_rule && !node.op->signature.strides &&
         node.inputs.size() == 1 && !node.Is("aten::numel") && !node.Is("aten::len.Tensor");
}

// Bytecode has its modules' methods inlined, so only the weights that it reads tell of them.
bool HidesModules(const ir::Program& program) { return program.facts.bytecode_version != 0; }

bool MayReshape(const Node& node) {
  if (!node.op) return node.kind == Node::kCall || node.kind == Node::kCallMethod;
  const std::vector<Parameter>& parameters = node.op->signature.parameters;
  return node.op->signature.reshapes || (!parameters.empty() && parameters.back().is_out());
}

// Whether to leave unfolded the steps that widen this constant.
using Holds = FunctionRef<bool(const Value& source)>;

class Specializer {
 public:
  // With `aliases` of the source, new tensors and lists are folded too. Without, `trust_shapes`
  // says whether tensors are taken to keep their shapes.
  Specializer(const Environment& environment, const Aliases* aliases, bool trust_shapes,
              Holds holds)
      : environment_(environment), aliases_(aliases), trust_shapes_(trust_shapes), holds_(holds) {}

  Function Run(const Function& source, const Value* self) {
    out_.name = source.name;
    out_.parameters = source.parameters;
    out_.result_type = source.result_type;
    out_.symbol_count = source.symbol_count;
    for (size_t i = 0; i < source.parameters.size(); ++i) {
      const Type* type = source.parameters[i].type.get();
      const Var var = source.body.parameters[i];
      out_.body.parameters.push_back(NewVar(type));
      // A session has coerced the arguments to these types.
      if ((WritesTo(aliases_, var) & kReshapes) == 0)
        facts_.Learn(out_.body.parameters.back(), source.facts(var), type);
    }
    Vars arguments = out_.body.parameters;
    if (self) arguments[0] = Constant(*self);
    out_.body.nodes.reserve(source.body.nodes.size());
    out_.variables.reserve(source.variables.size());
    const Var result = Inline(source, arguments, aliases_, 0, out_.body);
    out_.body.results = {result == kNoVar ? Constant({}) : result};
    return std::move(out_);
  }

  // If so, a shape that was taken as known may have changed.
  bool saw_reshaping() const { return saw_reshaping_; }
  bool pruned() const { return pruned_; }

 private:
  // One copy of a source function.
  struct Scope {
    const Function& source;
    const Aliases* aliases;
    std::vector<Var> copies;
    uint32_t module;
  };

  struct Known {
    bool present = false;       // It is not None.
    bool asks_type = false;     // It depends on a dtype or a rank that is unknown.
    bool is_convolved = false;  // It is the result of a conv2d.
    std::optional<Vars> items;  // It is a tuple, or a list that never changes.
    uint32_t module = 0;        // It is that module, or is made of its attributes alone.
  };

  Var NewVar(const Type* type) {
    const bool present = type && type->kind >= Type::kBool && type->kind <= Type::kDict;
    known_.push_back({.present = present});
    return out_.NewVar();
  }

  Var Constant(Value value) {
    known_.push_back({.present = !value.is_none()});
    return out_.NewConstant(std::move(value));
  }

  Var Copy(Scope& scope, Var var) {
    if (scope.copies[var] == kNoVar) scope.copies[var] = Constant(*scope.source.constant(var));
    return scope.copies[var];
  }

  Vars Copy(Scope& scope, const Vars& vars) {
    Vars copies;
    for (const Var var : vars) copies.push_back(Copy(scope, var));
    return copies;
  }

  static void Bind(Scope& scope, const Vars& vars, const Vars& copies) {
    for (size_t i = 0; i < vars.size(); ++i) scope.copies[vars[i]] = copies[i];
  }

  const Value* ConstantOfKind(Var var, Value::Kind kind) const {
    const Value* value = out_.constant(var);
    return value && value->is(kind) ? value : nullptr;
  }

  static bool NeverWritten(const Scope& scope, Var var, Writes writes) {
    return scope.aliases && (scope.aliases->WritesThrough(var) & writes) == 0;
  }

  Writes WritesTo(const Aliases* aliases, Var var) const {
    if (!aliases) return trust_shapes_ ? kTensorWrites | kContainerWrites : kAllWrites;
    return (aliases->MayChange(var, kReshapes) ? kReshapes : 0) |
           (aliases->MayChange(var, kContainerWrites) ? kContainerWrites : 0);
  }

  void Infer(const Scope& scope, const Node& node, const Node& copy) {
    facts_.Add(copy, [&](size_t output) { return WritesTo(scope.aliases, node.outputs[output]); });
  }

  // Returns the result, or kNoVar if the function always raises.
  Var Inline(const Function& function, const Vars& arguments, const Aliases* aliases,
             uint32_t module, Block& out) {
    Scope scope{function, aliases, std::vector<Var>(function.variables.size(), kNoVar), module};
    Count(function.variables.size() / 16);
    Bind(scope, function.body.parameters, arguments);
    inlining_.push_back(&function);
    const bool returns = CopyNodes(scope, function.body, out);
    inlining_.pop_back();
    return returns ? Copy(scope, function.body.results[0]) : kNoVar;
  }

  void Count(int64_t nodes) {
    Checkpoint();
    MRT_REQUIRE((visited_ += nodes) <= environment_.limits.graph_size, kLimitExceeded, out_.name,
                " has more than ", environment_.limits.graph_size,
                " operations once its calls are inlined");
  }

  // These return whether the code after them can be reached.
  bool CopyNodes(Scope& scope, const Block& block, Block& out) {
    const NestingGuard guard(depth_, "a call, branch or loop");
    for (const Node& node : block.nodes) {
      Count(1 + (node.inputs.size() + node.outputs.size()) / 16);
      const bool is_call = node.kind == Node::kCall || node.kind == Node::kCallMethod;
      const bool continues = node.kind == Node::kIf     ? CopyIf(scope, node, out)
                             : node.kind == Node::kLoop ? CopyLoop(scope, node, out)
                             : is_call                  ? CopyCall(scope, node, out)
                                                        : CopyStraight(scope, node, out);
      if (!continues) return false;
    }
    return true;
  }

  // Into the block that `node` itself would have gone to.
  bool CopyTakenBranch(Scope& scope, const Node& node, const Block& branch, Block& out) {
    if (!CopyNodes(scope, branch, out)) return false;
    Bind(scope, node.outputs, Copy(scope, branch.results));
    return true;
  }

  bool CopyBranch(Scope& scope, const Block& branch, Var condition, bool taken_if, Block& out) {
    const size_t checkpoint = facts_.Checkpoint();
    facts_.Assume(condition, taken_if);
    const bool continues = CopyNodes(scope, branch, out);
    if (continues) out.results = Copy(scope, branch.results);
    facts_.Forget(checkpoint);
    return continues;
  }

  // An `if` that raises on one side becomes a bare guard, and its other side follows it in line.
  bool CopyIf(Scope& scope, const Node& node, Block& out) {
    const Var condition = Copy(scope, node.inputs[0]);
    if (const Value* known = ConstantOfKind(condition, Value::kBool)) {
      pruned_ = true;
      return CopyTakenBranch(scope, node, node.blocks[known->AsBool() ? 0 : 1], out);
    }
    std::vector<Block> blocks(2);
    if (!CopyBranch(scope, node.blocks[0], condition, true, blocks[0])) {
      AddBlocks(node, {condition}, std::move(blocks), out);
      facts_.Assume(condition, false);
      return CopyTakenBranch(scope, node, node.blocks[1], out);
    }
    if (!CopyBranch(scope, node.blocks[1], condition, false, blocks[1])) {
      Block taken = std::exchange(blocks[0], {});
      AddBlocks(node, {condition}, std::move(blocks), out);
      facts_.Assume(condition, true);
      std::move(taken.nodes.begin(), taken.nodes.end(), std::back_inserter(out.nodes));
      Bind(scope, node.outputs, taken.results);
      return true;
    }
    Node& copy = AddBlocks(node, {condition}, std::move(blocks), out);
    Bind(scope, node.outputs, MergeBranches(copy));
    Infer(scope, node, copy);
    out_.misses_facts |= known_[condition].asks_type;
    return true;
  }

  [[gnu::noinline]] static Node& AddBlocks(const Node& node, const Vars& inputs,
                                           std::vector<Block> blocks, Block& out) {
    return out.nodes.emplace_back(Node{.kind = node.kind,
                                       .inputs = inputs,
                                       .blocks = std::move(blocks),
                                       .location = node.location});
  }

  // Gives the node its outputs. Where both branches agree, later code need not depend on it.
  Vars MergeBranches(Node& node) {
    Vars merged;
    for (size_t i = 0; i < node.blocks[0].results.size(); ++i) {
      const Var a = node.blocks[0].results[i];
      const Var b = node.blocks[1].results[i];
      node.outputs.push_back(NewVar(nullptr));
      known_.back().present = known_[a].present && known_[b].present;
      const Value* x = ConstantOfKind(a, Value::kBool);
      const Value* y = ConstantOfKind(b, Value::kBool);
      merged.push_back(a == b || (x && y && x->AsBool() == y->AsBool()) ? a : node.outputs.back());
    }
    return merged;
  }

  bool CopyLoop(Scope& scope, const Node& node, Block& out) {
    const Vars inputs = Copy(scope, node.inputs);
    const Value* limit = ConstantOfKind(inputs[0], Value::kInt);
    const Value* condition = ConstantOfKind(inputs[1], Value::kBool);
    if ((limit && limit->AsInt() <= 0) || (condition && !condition->AsBool())) {
      Bind(scope, node.outputs, Vars(inputs.begin() + 2, inputs.end()));
      return true;
    }
    const Block& source = node.blocks[0];
    std::vector<Block> body(1);
    for (size_t i = 0; i < source.parameters.size(); ++i)
      body[0].parameters.push_back(NewVar(nullptr));
    Bind(scope, source.parameters, body[0].parameters);
    if (!CopyBranch(scope, source, kNoVar, true, body[0]))
      body[0].results.resize(source.results.size(), Constant({}));
    Node& copy = AddBlocks(node, inputs, std::move(body), out);
    for (size_t i = 0; i < node.outputs.size(); ++i) copy.outputs.push_back(NewVar(nullptr));
    Bind(scope, node.outputs, copy.outputs);
    return true;
  }

  // Null for a call that stays: its target is unknown, or it recurses.
  const Function* Callee(const Node& node, const Vars& inputs) {
    const Value* object =
        node.kind == Node::kCallMethod ? ConstantOfKind(inputs[0], Value::kObject) : nullptr;
    if (node.kind == Node::kCallMethod && !object) return nullptr;
    const Function* callee = environment_.program.FindFunction(
        object ? Concat(object->AsObject().class_name(), ".", node.name) : node.name);
    const bool fits = callee && callee->parameters.size() == inputs.size();
    return fits && std::find(inlining_.begin(), inlining_.end(), callee) == inlining_.end()
               ? callee
               : nullptr;
  }

  bool CopyCall(Scope& scope, const Node& node, Block& out) {
    const Vars inputs = Copy(scope, node.inputs);
    const Function* callee = Callee(node, inputs);
    if (!callee) return CopyStraight(scope, node, out);
    const bool is_method = !inputs.empty() && ConstantOfKind(inputs[0], Value::kObject);
    const uint32_t module = is_method ? known_[inputs[0]].module : scope.module;
    return (scope.copies[node.outputs[0]] = Inline(*callee, inputs, nullptr, module, out)) !=
           kNoVar;
  }

  [[gnu::noinline]] bool CopyStraight(Scope& scope, const Node& node, Block& out) {
    const Vars inputs = Copy(scope, node.inputs);
    if (node.Is("aten::batch_norm") && known_[inputs[0]].is_convolved)
      RequireBatch(inputs[0], Locate(scope, node, inputs), out);
    std::optional<Vars> results =
        node.op ? SimplifyOperator(node, inputs, out) : Simplify(scope, node, inputs);
    if (!results && node.op) results = Fold(scope, node, inputs);
    Bind(scope, node.outputs, results ? *results : Keep(scope, node, inputs, out));
    return !node.Raises();
  }

  ir::Location Locate(const Scope& scope, const Node& node, const Vars& inputs) const {
    ir::Location location = node.location;
    for (size_t i = 0; i < inputs.size() && HidesModules(environment_.program); ++i) {
      if (location.module == 0) location.module = known_[inputs[i]].module;
    }
    if (location.module == 0) location.module = scope.module;
    return location;
  }

  Var Attribute(Var owner, const Object& object, uint32_t slot) {
    const Var var = Constant(object.slot(slot));
    // Quantized layers keep their weights in an object, which is no module to their user.
    const bool is_module = object.slot(slot).is(Value::kObject) &&
                           slot < object.slot_names.size() &&
                           !object.slot_names[slot].starts_with("_packed");
    known_[var].module = is_module ? environment_.program.modules.Child(known_[owner].module,
                                                                        object.slot_names[slot])
                                   : known_[owner].module;
    return var;
  }

  Vars Keep(const Scope& scope, const Node& node, const Vars& inputs, Block& out) {
    Node& copy = out.nodes.emplace_back(node);
    copy.inputs = inputs;
    copy.location = Locate(scope, node, inputs);
    for (size_t i = 0; i < copy.outputs.size(); ++i)
      copy.outputs[i] = NewVar(node.op ? node.op->signature.results[i].get() : nullptr);
    saw_reshaping_ |= !scope.aliases && MayReshape(copy);
    Infer(scope, node, copy);
    Vars results = copy.outputs;
    for (size_t i = 0; i < results.size(); ++i) {
      std::optional<Value> proven = facts_.Proven(results[i]);
      if (proven) results[i] = Constant(*std::move(proven));
    }
    if (results.size() != 1 || out_.constant(results[0])) return results;

    Known& known = known_[copy.outputs[0]];
    const bool fixed = NeverWritten(scope, node.outputs[0], kContainerWrites);
    known.present |= node.kind >= Node::kNewObject && node.kind <= Node::kNewDict;
    if (node.kind == Node::kNewTuple || (node.kind == Node::kNewList && fixed))
      known.items = inputs;
    const auto is_fixed = [&](Var var) { return out_.constant(var) || known_[var].module != 0; };
    if (HidesModules(environment_.program) && std::ranges::all_of(inputs, is_fixed))
      known.module = copy.location.module;
    known.is_convolved = node.Is("aten::conv2d");
    known.asks_type = node.op && node.op->signature.results[0]->IsImmutable() &&
                      (AsksType(node) ||
                       std::ranges::any_of(inputs, [&](Var var) { return known_[var].asks_type; }));
    return results;
  }

  // The values of `vars`, if all are constants that no method changes.
  std::optional<std::vector<Value>> StableValues(const Vars& vars) const {
    if (!std::all_of(vars.begin(), vars.end(), [&](Var var) { return out_.constant(var); }))
      return std::nullopt;
    std::vector<Value> values;
    for (const Var var : vars) {
      if (!environment_.mutability.IsStable(*out_.constant(var))) return std::nullopt;
      values.push_back(*out_.constant(var));
    }
    return values;
  }

  Vars Constants(const std::vector<Value>& values) {
    Vars vars;
    for (const Value& value : values) vars.push_back(Constant(value));
    return vars;
  }

  std::optional<Vars> Simplify(const Scope& scope, const Node& node, const Vars& inputs) {
    const Value first =
        !inputs.empty() && out_.constant(inputs[0]) ? *out_.constant(inputs[0]) : Value();
    switch (node.kind) {
      case Node::kGetAttribute:
        if (!first.is(Value::kObject) || node.slot >= first.AsObject().items().size() ||
            environment_.mutability.IsAssigned(first.AsObject(), node.slot)) {
          return std::nullopt;
        }
        return Vars{Attribute(inputs[0], first.AsObject(), node.slot)};
      case Node::kUnpack: {
        const bool fixed =
            first.is(Value::kTuple) || (first.is(Value::kList) && StableValues(inputs));
        const std::optional<Vars> items =
            fixed ? Constants(first.AsSequence()) : known_[inputs[0]].items;
        return items && items->size() == node.outputs.size() ? items : std::nullopt;
      }
      case Node::kIsInstance:
        if (!StableValues(inputs)) return std::nullopt;
        return Vars{Constant(ir::IsInstance(first, *node.type))};
      case Node::kNewTuple:
      case Node::kNewList: {
        const bool is_list = node.kind == Node::kNewList;
        if (is_list && !NeverWritten(scope, node.outputs[0], kAllWrites)) return std::nullopt;
        std::optional<std::vector<Value>> items = StableValues(inputs);
        if (!items) return std::nullopt;
        return Vars{
            Constant((is_list ? Value::NewList : Value::NewTuple)(*std::move(items), node.type))};
      }
      default:
        return std::nullopt;
    }
  }

  Node MakeCall(std::string_view name, const Vars& inputs, ir::Location location) {
    Node node = out_.MakeCall(*environment_.operators.Find(name), inputs, location);
    known_.resize(out_.variables.size());
    facts_.Add(node);
    return node;
  }

  // Asks the first tensor of that rank, so that the others keep their one use. Nothing if none is
  // known.
  std::optional<Vars> AskRank(Size rank, ir::Location location, Block& out) {
    const Var source = facts_.RankSource(rank);
    if (source == kNoVar) return std::nullopt;
    Vars asked = out.nodes.emplace_back(MakeCall("aten::dim", {source}, location)).outputs;
    known_[asked[0]].asks_type = true;
    return asked;
  }

  // BatchNorm2d refuses a picture that has no batch dimension, but the bytecode exporter drops that
  // check. Putting it back is what lets the norm be folded into the convolution.
  void RequireBatch(Var tensor, ir::Location location, Block& out) {
    const Size symbol = facts_.Of(tensor).rank;
    const Var source = facts_.RankSource(symbol);
    for (const char* name :
         {"aten::dim", "aten::ne.int", "aten::size", "aten::format", "prim::RaiseException"}) {
      if (source == kNoVar || !environment_.operators.FindImplemented(name)) return;
    }
    const Var rank = (*AskRank(symbol, location, out))[0];
    const Vars wrong =
        out.nodes.emplace_back(MakeCall("aten::ne.int", {rank, Constant(4)}, location)).outputs;
    Node guard{.kind = Node::kIf, .inputs = wrong, .blocks = std::vector<Block>(2)};
    const auto when_wrong = [&](std::string_view name, const Vars& inputs) {
      return guard.blocks[0].nodes.emplace_back(MakeCall(name, inputs, location)).outputs;
    };
    const Var text =
        Constant("expected an input [batch, channels, height, width], but its shape is {}");
    const Var shape = when_wrong("aten::size", {source})[0];
    when_wrong("prim::RaiseException", when_wrong("aten::format", {text, shape}));
    out.nodes.push_back(std::move(guard));
    facts_.Assume(wrong[0], false);
  }

  // What can be said of an operator although not all of its arguments are constants.
  std::optional<Vars> SimplifyOperator(const Node& node, const Vars& inputs, Block& out) {
    if (inputs.empty() || node.outputs.size() != 1) return std::nullopt;
    const Known& first = known_[inputs[0]];
    if (node.Is("aten::dim") || (node.Is("aten::len.t") && !first.items))
      return AskRank(facts_.Of(inputs[0]).rank, node.location, out);
    if (node.Is("aten::len.t") && first.items) return Vars{Constant(first.items->size())};
    if (first.items && inputs.size() == 2 && node.op->signature.item) {
      const Value* index = ConstantOfKind(inputs[1], Value::kInt);
      const int64_t count = first.items->size();
      if (!index || index->AsInt() < -count || index->AsInt() >= count) return std::nullopt;
      return Vars{(*first.items)[(index->AsInt() + count) % count]};
    }
    if (const bool negated = node.Is("aten::__isnot__"); negated || node.Is("aten::__is__")) {
      if (inputs[0] == inputs[1]) return Vars{Constant(!negated)};
      if (first.present && ConstantOfKind(inputs[1], Value::kNone)) return Vars{Constant(negated)};
    }
    if (node.op->signature.dropout) {
      const Value* training = ConstantOfKind(inputs[2], Value::kBool);
      if (training && !training->AsBool()) return Vars{inputs[0]};
    }
    return std::nullopt;
  }

  std::optional<Vars> Fold(const Scope& scope, const Node& node, const Vars& inputs) {
    const Signature& signature = node.op->signature;
    if (!node.op->implementation || signature.random || signature.effect || signature.widens ||
        node.outputs.empty())
      return std::nullopt;
    for (size_t i = 0; i < node.outputs.size() && !signature.item; ++i) {
      const Type& type = *signature.results[i];
      const Writes writes = type.kind == Type::kTensor ? kTensorWrites : kAllWrites;
      if (!type.IsImmutable() && !NeverWritten(scope, node.outputs[i], writes)) return std::nullopt;
    }
    std::optional<std::vector<Value>> values = StableValues(inputs);
    if (!values || MayWrite(scope.source, node)) return std::nullopt;
    const Var source = facts_.SmallSource({.inputs = inputs, .op = node.op});
    if (source != kNoVar && holds_(*out_.constant(source))) return std::nullopt;
    values = environment_.evaluator.TryFold(*node.op, *values);
    return values ? std::optional(Constants(*values)) : std::nullopt;
  }

  const Environment& environment_;
  const Aliases* aliases_;
  const bool trust_shapes_;
  const Holds holds_;
  Function out_;
  Inference facts_{out_, environment_.mutability};
  std::vector<Known> known_;  // For each variable of out_.
  std::vector<const Function*> inlining_;
  int64_t visited_ = 0;
  int depth_ = 0;
  bool saw_reshaping_ = false;
  bool pruned_ = false;
};

Function Specialize(const Environment& environment, const Function& source, const Value* self,
                    const Aliases* aliases, Holds holds, bool& pruned) {
  Specializer specializer(environment, aliases, true, holds);
  Function function = specializer.Run(source, self);
  pruned = specializer.pruned();
  if (specializer.saw_reshaping())
    function = Specializer(environment, aliases, false, holds).Run(source, self);
  RemoveDeadCode(function);
  return function;
}

void FoldAllBut(const Environment& environment, Function& function, Holds holds) {
  // A pruned branch may have held the one write that kept something else from folding.
  constexpr int kMostRounds = 4;
  bool pruned = true;
  for (int round = 0; round < kMostRounds && pruned; ++round) {
    const Aliases aliases(function, environment.mutability);
    function = Specialize(environment, function, nullptr, &aliases, holds, pruned);
  }
}

}  // namespace

Function Freeze(const Environment& environment, const Function& method, const Value& self) {
  bool pruned;
  Function function =
      Specialize(environment, method, &self, nullptr, [](const Value&) { return false; }, pruned);
  if (HidesModules(environment.program))
    InferEnclosingModules(environment.program.modules, function);
  return function;
}

void FoldConstants(const Environment& environment, Function& function) {
  // Only with all else folded does it show which small constants become the weights of layers.
  bool has_held = false;
  FoldAllBut(environment, function, [&](const Value&) { return has_held = true; });
  if (!has_held) return;
  const std::set<const HeapObject*> sources = HeldWeights(environment, function).SourcesOfLayers();
  FoldAllBut(environment, function,
             [&](const Value& source) { return sources.contains(source.identity()); });
}

}  // namespace mrt::passes
