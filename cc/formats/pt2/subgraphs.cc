// The higher-order operators: those that take graphs, or other operators.
#include <algorithm>

#include "cc/formats/pt2/graph.h"

namespace mrt::pt2 {
namespace {

Vars Joined(Vars first, const Vars& second) {
  AppendAll(first, second);
  return first;
}

Vars From(const Vars& vars, size_t start) { return {vars.begin() + start, vars.end()}; }

}  // namespace

// Nothing for any other operator.
std::optional<Vars> Graph::LowerHigherOrder(std::string_view name, Inputs inputs,
                                            std::span<const Json> outputs) {
  constexpr std::string_view kSpace = "higher_order::";
  if (!name.starts_with(kSpace)) return std::nullopt;
  const auto is = [&](std::string_view wanted, size_t least_inputs) {
    if (name.substr(kSpace.size()) != wanted) return false;
    MRT_CHECK(inputs.size() >= least_inputs, name, " lacks arguments");
    return true;
  };
  const auto items = [&](size_t index) { return ReadItems(inputs[index].argument); };
  if (is("cond", 4)) return Cond(inputs);
  if (is("while_loop", 4)) return WhileLoop(inputs);
  if (is("scan", 4)) return Scan(inputs[0], items(1), items(2), items(3), outputs.size());
  if (is("map_impl", 3)) return Scan(inputs[0], {}, items(1), items(2), outputs.size());
  if (is("wrap_with_set_grad_enabled", 2)) return Region(inputs.subspan(1), under_autocast_);
  // A region that is disabled may be another device's, so the one around it stays in force. The
  // dtypes that the graph records then call for no casts.
  if (is("wrap_with_autocast", 5))
    return Region(inputs.subspan(4), under_autocast_ || inputs[2].argument["as_bool"].Bool());
  if (is("auto_functionalized", 1) || is("auto_functionalized_v2", 1))
    return CallOnCopies(inputs, outputs);
  if (!is("with_effects", 2)) return std::nullopt;
  // Nodes run in their order, so the token has nothing to do.
  const std::string effect = OperatorName(inputs[1].argument["as_operator"].Name());
  return Joined({Read(inputs[0])},
                CallOperator(effect, inputs.subspan(2), outputs.subspan(outputs.empty() ? 0 : 1)));
}

Vars Graph::Inline(const Input& graph, const Vars& operands) {
  return Graph(surroundings_, graph.argument["as_graph"]["graph"], under_autocast_).Lower(operands);
}

Vars Graph::Region(Inputs graph_and_operands, bool under_autocast) {
  Vars operands;
  for (const Input& operand : graph_and_operands.subspan(1)) operands.push_back(Read(operand));
  const Json graph = graph_and_operands[0].argument["as_graph"]["graph"];
  return Graph(surroundings_, graph, under_autocast).Lower(operands);
}

Var Graph::Truth(Var condition) {
  return builder_.KindOf(condition) == Type::kBool
             ? condition
             : builder_.Call("aten::Bool.Tensor", {condition});
}

Vars Graph::Cond(Inputs inputs) {
  const Vars operands = ReadItems(inputs[3].argument);
  return builder_.If(
      Truth(Read(inputs[0])), [&](const Vars&) { return Inline(inputs[1], operands); },
      [&](const Vars&) { return Inline(inputs[2], operands); });
}

// Each turn tests first, so the test's graph is needed only once.
Vars Graph::WhileLoop(Inputs inputs) {
  const Vars fixed = ReadItems(inputs[3].argument);
  const auto turn = [&](const Vars& parameters) {
    const Vars carried = From(parameters, 1), operands = Joined(carried, fixed);
    const Vars test = Inline(inputs[0], operands);
    MRT_CHECK(test.size() == 1, "the test of a loop has ", test.size(), " results");
    const Var goes_on = Truth(test[0]);
    return Joined({goes_on}, builder_.If(
                                 goes_on, [&](const Vars&) { return Inline(inputs[1], operands); },
                                 [&](const Vars&) { return Vars(carried); }));
  };
  return builder_.Loop(builder_.Constant(INT64_MAX), ReadItems(inputs[2].argument), turn);
}

// The graph maps (carried, slices, fixed) to (carried, slices to stack).
Vars Graph::Scan(const Input& graph, const Vars& carried, const Vars& sequences, const Vars& fixed,
                 size_t output_count) {
  MRT_CHECK(!sequences.empty(), "a loop has nothing to walk along");
  const Var first_dim = builder_.Constant(0);
  Vars lists;
  for (size_t i = carried.size(); i < output_count; ++i)
    lists.push_back(builder_.Make(ir::Node::kNewList, {}));
  const auto turn = [&](const Vars& parameters) {
    Vars operands = From(parameters, 1);
    for (const Var sequence : sequences)
      operands.push_back(builder_.Call("aten::select.int", {sequence, first_dim, parameters[0]}));
    Vars results = Inline(graph, Joined(operands, fixed));
    MRT_CHECK(results.size() == carried.size() + lists.size(), "the body of a loop has ",
              results.size(), " results, and the loop ", output_count);
    for (size_t i = 0; i < lists.size(); ++i)
      builder_.Call("aten::append.t", {lists[i], results[carried.size() + i]});
    results.resize(carried.size());
    return Joined({builder_.Constant(true)}, results);
  };
  Vars results =
      builder_.Loop(builder_.Call("aten::size.int", {sequences[0], first_dim}), carried, turn);
  for (const Var list : lists) results.push_back(builder_.Call("aten::stack", {list}));
  return results;
}

// A custom operator that writes, made pure: it gets copies, which follow its own results. The
// second version copies whole tensors, its bases, and says which views of them the operator gets.
Vars Graph::CallOnCopies(Inputs inputs, std::span<const Json> outputs) {
  const std::string name = OperatorName(inputs[0].argument["as_operator"].Name());
  const Operator* op = builder_.operators().Find(name);
  if (!op) return CallOperator(name, {}, outputs);

  std::vector<Input> given(inputs.begin() + 1, inputs.end());
  Vars copies;
  const auto bases = std::ranges::find(given, "_all_bases", &Input::name);
  const bool has_bases = bases != given.end();
  if (has_bases) {
    for (const Var base : ReadItems(bases->argument))
      copies.push_back(builder_.Call("aten::clone", {base}));
    given.erase(bases);
  }
  for (const Parameter& parameter : op->signature.parameters) {
    if (parameter.access != Parameter::kWritten) continue;
    if (has_bases) {
      const Var view = ViewOfBase(parameter.name, copies, given);
      given.push_back({parameter.name, inputs[0].argument, view});
      continue;
    }
    const auto input = std::ranges::find(given, parameter.name, &Input::name);
    MRT_CHECK(input != given.end(), "a call of ", name, " lacks the argument ", parameter.name);
    input->var = Read(*input);
    if (builder_.KindOf(input->var) != Type::kNone)
      input->var = builder_.Call("aten::clone", {input->var});
    copies.push_back(input->var);
  }
  const Vars results = CallOperator(name, given, {});
  return Joined(results.empty() ? Vars{builder_.Constant({})} : results, copies);
}

// Takes the inputs that describe the view out of `inputs`.
Var Graph::ViewOfBase(const std::string& parameter, const Vars& bases, std::vector<Input>& inputs) {
  const auto take = [&](const char* part) {
    const auto found = std::ranges::find(inputs, Concat("_", parameter, "_", part), &Input::name);
    if (found == inputs.end()) return builder_.Constant({});
    const Var var = Read(*found);
    inputs.erase(found);
    return var;
  };
  const auto is_given = [&](Var var) { return builder_.KindOf(var) != Type::kNone; };
  MRT_REQUIRE(!is_given(take("length")), kUnsupported, "a custom operator writes to the list ",
              parameter, ". Save the program before run_decompositions()");
  const Var index = take("base_index");
  if (!is_given(index)) return index;
  const Value* number = builder_.ConstantOf(index);
  MRT_CHECK(number && static_cast<uint64_t>(number->AsInt()) < bases.size(), "the argument ",
            parameter, " has no base");
  const Var base = bases[number->AsInt()];
  take("alias");
  if (const Var dim = take("slice_dim"); is_given(dim))
    return builder_.Call("aten::slice.Tensor", {base, dim, take("slice_start"), take("slice_end")});
  if (const Var size = take("size"); is_given(size))
    return builder_.Call("aten::as_strided", {base, size, take("stride"), take("storage_offset")});
  return base;
}

}  // namespace mrt::pt2
