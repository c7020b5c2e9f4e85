// Turns the nodes of a graph into IR. Four files share the work.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "cc/formats/pt2/attributes.h"
#include "cc/formats/pt2/builder.h"
#include "cc/formats/pt2/json.h"

namespace mrt::pt2 {

// What the graphs of one method have in common.
struct Surroundings {
  // A tensor subclass is no value here: it gives its name, for reading its fields.
  Var ReadWeight(const std::string& name) const;

  Builder& builder;
  const Places& places;
  Var self;
};

class Graph {
 public:
  Graph(const Surroundings& surroundings, Json graph, bool under_autocast = false)
      : surroundings_(surroundings),
        builder_(surroundings.builder),
        graph_(graph),
        under_autocast_(under_autocast) {}

  // Returns its outputs. A node's location has the offset of its metadata as its position.
  Vars Lower(const Vars& inputs);

  Var Read(Json argument);
  Json DescribeTensor(std::string_view name);

 private:
  struct Input {
    std::string_view name;  // Empty if only its place says what it is for.
    Json argument;
    Var var = ir::kNoVar;  // If set, it stands for the argument.
  };
  using Inputs = std::span<const Input>;

  // arguments.cc
  Var ValueNamed(Json name) const;
  Var ReadChoice(std::string_view kind, Json payload);
  Vars ReadItems(Json argument);
  Var Read(const Input& input) {
    return input.var == ir::kNoVar ? Read(input.argument) : input.var;
  }
  void Bind(Json argument, Var var);
  void BindChoice(std::string_view kind, Json payload, Var var);

  // operators.cc
  void LowerNode(Json node);
  Vars LowerTarget(std::string_view target, Inputs inputs, std::span<const Json> outputs);
  Vars CallOperator(const std::string& name, Inputs inputs, std::span<const Json> outputs);
  Vars ConstrainRange(Inputs inputs);
  Var Adapt(Var var, const Parameter& parameter);
  Vars CallWithNumbers(const Operator& op, Vars arguments);

  // autocast.cc
  std::optional<DType> AutocastDType(const Signature& signature, Json result);
  Var ReadAs(DType dtype, const Input& input);
  Var Cast(Json tensor, DType dtype);

  // subgraphs.cc
  std::optional<Vars> LowerHigherOrder(std::string_view name, Inputs inputs,
                                       std::span<const Json> outputs);
  Vars Inline(const Input& graph, const Vars& operands);
  Vars Region(Inputs graph_and_operands, bool under_autocast);
  Var Truth(Var condition);
  Vars Cond(Inputs inputs);
  Vars WhileLoop(Inputs inputs);
  Vars Scan(const Input& graph, const Vars& carried, const Vars& sequences, const Vars& fixed,
            size_t output_count);
  Vars CallOnCopies(Inputs inputs, std::span<const Json> outputs);
  Var ViewOfBase(const std::string& parameter, const Vars& bases, std::vector<Input>& inputs);

  const Surroundings& surroundings_;
  Builder& builder_;
  const Json graph_;
  const bool under_autocast_;
  std::map<std::string_view, Var> values_;
  Json::Index tensors_;  // Filled when it is first needed.
};

// "aten::add.Tensor" for "torch.ops.aten.add.Tensor". Empty for a target that is no operator.
std::string OperatorName(std::string_view target);

}  // namespace mrt::pt2
