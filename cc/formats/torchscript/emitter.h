// Turns one function's syntax into a graph. The files that are named below each hold their part
// of the one class.
#pragma once

#include <map>
#include <set>
#include <span>

#include "cc/formats/torchscript/library.h"
#include "cc/formats/torchscript/overloads.h"
#include "cc/ir/function.h"

namespace mrt::torchscript {

// The overloads of each operator that has been called, as a file of one version means them.
class OverloadSets {
 public:
  OverloadSets(OperatorSet& operators, int version) : operators_(operators), version_(version) {}

  OperatorSet& operators() { return operators_; }
  const std::vector<const Operator*>& Of(const std::string& base_name);

  // What a list of operators must hold besides those of the file's functions: the NarrowerOverloads
  // of all calls so far, which the model's bytecode may use, and those of the code that we add.
  std::set<const Operator*> alternatives;

 private:
  OperatorSet& operators_;
  int version_;
  std::map<std::string, std::vector<const Operator*>> sets_;
};

// The dtype that products are computed in, inside an autocast block.
using Autocast = std::optional<DType>;

// The name of a function as it is emitted for calls from such a block, and the reverse.
std::string NameUnder(const Autocast& autocast, const std::string& name);
std::pair<std::string, Autocast> SplitAutocast(const std::string& name);

class Emitter {
 public:
  static ir::Function Emit(const std::string& name, const FunctionDefinition& definition,
                           Library& library, OverloadSets& overloads, Autocast autocast);

 private:
  // What a name or an expression stands for: a value, or else something that can only be called.
  struct Term {
    ir::Var var = ir::kNoVar;
    TypeRef type;
    const Expression* alias = nullptr;   // Of a function or a class, by its qualified name.
    const Statement* closure = nullptr;  // A nested def.
  };
  using Terms = std::vector<Term>;
  using Scope = std::map<std::string_view, Term>;

  struct CallArguments {
    void Add(const Term& term, std::string_view keyword = "");

    ir::Vars vars;
    std::vector<ArgumentType> types;
  };

  Emitter(const SourceFile& file, Library& library, OverloadSets& overloads)
      : file_(file), library_(library), overloads_(overloads) {}

  template <typename... Parts>
  void Check(bool condition, uint32_t offset, const Parts&... message) const {
    if (!condition) file_.FailAt(offset, ErrorCode::kMalformedFile, message...);
  }

  // statements.cc
  Term EmitBody(std::span<const Statement> body);
  void EmitStatement(const Statement& statement);
  Scope EmitBlock(std::span<const Statement> body, ir::Block& block, Scope scope);
  void EmitBranchMark(const Statement& statement);
  void MergeBranches(const Scope (&assigned)[2]);
  void EmitLoop(const Statement& statement);
  void EmitWith(const Statement& statement);
  void EmitAssignment(const Statement& statement);
  void Assign(const Expression& target, const Term& value);
  ir::Var EmitCondition(const Expression& expression);
  const Term* Lookup(std::string_view name) const;

  // expressions.cc
  Term EmitValue(const Expression& expression, const TypeRef& hint = nullptr);
  Term EmitDisplay(const Expression& display, const TypeRef& hint);
  Term EmitAttribute(const Term& object, std::string_view name, uint32_t offset);
  Term EmitEnumAttribute(const Term& member, const Class& owner, std::string_view name,
                         uint32_t offset);
  Term EmitSubscript(const Expression& expression, const TypeRef& hint);
  Term NameEnums(const Term& value, uint32_t offset);
  Term EmitTupleSlice(const Expression& expression);
  Term TupleItem(const Term& tuple, const Term& index, uint32_t offset);
  Term MakeTuple(const Terms& items, TypeRef type, uint32_t offset);
  Terms Unpack(const Term& sequence, size_t count, uint32_t offset);
  Term Convert(const Term& value, const TypeRef& type, uint32_t offset);
  Term Constant(Value value);
  ir::Node& AddNode(ir::Node::Kind kind, ir::Vars inputs, size_t outputs, uint32_t offset);
  const Class* ClassOf(const Term& term);

  // calls.cc
  Term EmitCall(const Expression& call, const TypeRef& hint);
  std::optional<Term> EmitBuiltIn(const Expression& call, const TypeRef& hint);
  Term EmitToList(const Expression& call, const TypeRef& hint);
  Term EmitFork(const Expression& call);
  Term EmitQualifiedCall(const std::string& name, const Expression& call);
  Term EmitOperatorCall(const std::string& base_name, CallArguments arguments, uint32_t offset);
  CallArguments EmitArguments(const Expression& call, CallArguments first = {});
  Term CallMethod(const Term& object, std::string_view name, const CallArguments& arguments,
                  uint32_t offset);
  Term CallFunction(const std::string& name, const CallArguments& arguments, bool by_class,
                    uint32_t offset);
  Term CallOperator(const std::string& base_name, const CallArguments& arguments, uint32_t offset);
  Term CallOperator(const std::string& base_name, const Terms& arguments, uint32_t offset);
  Term AddOperator(const Operator& op, ir::Vars inputs, const std::vector<TypeRef>& results,
                   uint32_t offset);
  ir::Vars PlaceArguments(std::span<const Parameter> parameters, const Placement& placement,
                          const CallArguments& arguments, uint32_t offset);

  // sorting.cc
  std::optional<Term> EmitObjectSort(const std::string& base_name, CallArguments arguments,
                                     uint32_t offset);

  // autocast.cc
  void NoteAutocast(const std::string& name, const FunctionDefinition& callee,
                    const ir::Vars& inputs, uint32_t offset);
  void CastArguments(const Signature& signature, const Placement& placement,
                     const CallArguments& arguments, ir::Vars& inputs, uint32_t offset);

  const SourceFile& file_;
  Library& library_;
  OverloadSets& overloads_;
  ir::Function function_;
  ir::Block* block_ = &function_.body;
  std::vector<Scope> scopes_;
  std::vector<Scope> then_scopes_;  // Of each `if` whose other branch is being emitted.
  int depth_ = 0;                   // Of blocks and closures.
  Autocast autocast_;
  std::map<ir::Var, Autocast> autocast_managers_;

  // By the assignment at hand: all that is known of an unknown operator.
  size_t results_wanted_ = 1;
};

}  // namespace mrt::torchscript
