#include "cc/formats/megengine/program.h"

#include "cc/formats/megengine/description.h"
#include "cc/formats/megengine/lowering.h"
#include "cc/ir/verifier.h"

namespace mrt::megengine {
namespace {

constexpr std::string_view kClass = "megengine.Graph";
constexpr std::string_view kForward = "forward";
constexpr std::string_view kBundledInputs = "get_all_bundled_inputs";
constexpr std::string_view kCheckCases = "check_test_cases";
constexpr std::string_view kWithAssertions = "megengine.with_assertions";

// An ir::Location is one of these two graphs, and a step of it.
enum Unit : uint8_t { kPlain = 1, kAsDumped = 2 };

std::string MethodName(std::string_view method) { return Concat(kClass, ".", method); }

std::vector<const Step*> InputsByName(const Graph& graph) {
  std::vector<const Step*> inputs = graph.Inputs();
  std::ranges::sort(inputs, [](const Step* a, const Step* b) {
    return std::tie(a->tensor.name, a) < std::tie(b->tensor.name, b);
  });
  return inputs;
}

class Program final : public ir::Program {
 public:
  Program(const Bytes& bytes, OperatorSet& operators) : operators_(operators), file_(Read(bytes)) {
    if (!file_.test_cases.empty()) {
      as_dumped_ = file_.graph;
      RemoveAssertions(file_.graph);
    }
    facts = DescribeFile(file_);
    MakeRoot();
  }

  std::vector<std::string> FunctionNames() override {
    std::vector<std::string> names = MethodNames(std::string(kClass));
    for (std::string& name : names) name = MethodName(name);
    if (HasAssertions()) names.emplace_back(kWithAssertions);
    return names;
  }

  std::vector<std::string> MethodNames(const std::string&) override {
    std::vector<std::string> names = {std::string(kForward)};
    if (!file_.test_cases.empty()) names.emplace_back(kBundledInputs);
    if (HasAssertions()) names.emplace_back(kCheckCases);
    return names;
  }

  std::vector<ir::OperatorUse> ListedOperators() override {
    std::vector<ir::OperatorUse> uses;
    uses.reserve(file_.graph.unknown_operators.size());
    for (const std::string& name : file_.graph.unknown_operators) uses.push_back({name});
    return uses;
  }

  std::vector<std::string> Describe(ir::Location location) override {
    const Graph& graph = location.unit == kPlain ? file_.graph : as_dumped_;
    return {graph.Describe(graph.steps[location.position])};
  }

 private:
  bool HasAssertions() const {
    return std::ranges::count(as_dumped_.steps, Kind::kAssertEqual, &Step::kind) > 0;
  }

  void MakeRoot() {
    Ref<Dict> weights = Make<Dict>();
    for (const Step& step : file_.graph.steps) {
      const std::string name = file_.graph.WeightName(step);
      if (name.empty() || weights->Find(name)) continue;
      slots_[step.outputs[0]] = weights->size();
      weights->Set(name, step.tensor.value);
    }
    recipe.root = Make<Object>(Type::Named(std::string(kClass)));
    recipe.steps = {{recipe.root, std::move(weights)}};
  }

  std::optional<ir::Function> MakeFunction(const std::string& name) override {
    if (std::ranges::count(FunctionNames(), name) == 0) return std::nullopt;
    ir::Function function{.name = name};
    const Symbol self = AddParameter(function, {"self", Type::Named(std::string(kClass))});
    Builder builder(operators_, function);
    const Symbol result = name == MethodName(kBundledInputs) ? ListInputsOfCases(builder, function)
                          : name == MethodName(kCheckCases)  ? CheckCases(builder, function, self)
                          : name == kWithAssertions ? RunGraph(builder, function, self, kAsDumped)
                                                    : RunGraph(builder, function, self, kPlain);
    function.body.results = {result.var};
    ir::Verify(function);
    return function;
  }

  static Symbol AddParameter(ir::Function& function, Parameter parameter) {
    function.parameters.push_back(std::move(parameter));
    function.body.parameters.push_back(function.NewVar());
    return {function.body.parameters.back()};
  }

  Symbol RunGraph(Builder& b, ir::Function& function, Symbol self, Unit unit) const {
    const Graph& graph = unit == kPlain ? file_.graph : as_dumped_;
    std::map<const Step*, Symbol> arguments;
    for (const Step* input : unit == kPlain ? graph.Inputs() : InputsByName(graph)) {
      Parameter parameter{input->tensor.name, Type::Of(Type::kTensor)};
      if (input->tensor.value.defined()) parameter.default_value = input->tensor.value;
      arguments[input] = AddParameter(function, std::move(parameter));
    }
    b.location.unit = unit;
    const Variables variables = LowerGraph(b, graph, [&](const Step& step) {
      const auto& [name, shape, type, value] = step.tensor;
      if (step.kind == Kind::kInput) {
        return b.Call("megengine::input",
                      {arguments[&step], name, type.stored, double{type.scale}, type.zero_point});
      }
      const auto slot = slots_.find(step.outputs[0]);
      if (slot == slots_.end()) return b.Constant(value);
      ir::Node& node = b.Add(ir::Node::kGetAttribute, {self});
      node.slot = slot->second;
      return Symbol{node.outputs[0]};
    });
    b.location = {};
    return ReturnResults(b, function, graph, variables);
  }

  static Symbol ReturnResults(Builder& b, ir::Function& function, const Graph& graph,
                              const Variables& variables) {
    std::vector<Argument> results;
    std::vector<std::string> names;
    for (const Alias& result : graph.Results()) {
      const auto& [symbol, type, stored] = variables[result.variable];
      results.emplace_back(type.is_quantized()
                               ? b.Call("aten::_make_per_tensor_quantized_tensor",
                                        {symbol, double{type.scale}, type.zero_point})
                               : symbol);
      names.push_back(result.name);
    }
    function.result_type = Type::Of(Type::kTensor);
    if (results.size() == 1) return results[0].symbol;
    function.result_type =
        Type::NamedTuple("megengine.Outputs", names, {names.size(), function.result_type});
    ir::Node& tuple = b.Add(ir::Node::kNewTuple, results);
    tuple.type = function.result_type;
    return {tuple.outputs[0]};
  }

  // In the order in which `forward` takes them.
  Symbol ListInputsOfCases(Builder& b, ir::Function& function) const {
    std::map<VariableId, size_t> places;
    for (const Step* input : InputsByName(as_dumped_))
      places.emplace(input->outputs[0], places.size());
    const std::vector<const Step*> inputs = file_.graph.Inputs();
    std::vector<Argument> cases;
    for (const std::vector<Tensor>& values : file_.test_cases) {
      std::vector<Value> arguments;
      arguments.reserve(inputs.size());
      for (const Step* input : inputs) arguments.emplace_back(values[places[input->outputs[0]]]);
      cases.emplace_back(Value::NewTuple(std::move(arguments)));
    }
    function.result_type = Type::Of(Type::kList, {Type::Of(Type::kAny)});
    return b.List(cases);
  }

  // In a loop, so that the passes treat the graph as they do in `forward`, and do not fold it.
  Symbol CheckCases(Builder& b, ir::Function& function, Symbol self) const {
    std::vector<Value> cases;
    cases.reserve(file_.test_cases.size());
    for (const std::vector<Tensor>& values : file_.test_cases)
      cases.push_back(Value::NewTuple({values.begin(), values.end()}));
    const Symbol count = b.Constant(cases.size()), index = {function.NewVar()};
    const Symbol test_case = b.Call("aten::__getitem__.t", {Value::NewList(cases), index});
    std::vector<Argument> arguments = {self};
    for (const ir::Var value :
         b.Add(ir::Node::kUnpack, {test_case}, file_.test_cases[0].size()).outputs)
      arguments.emplace_back(Symbol{value});
    b.Add(ir::Node::kCall, arguments).name = kWithAssertions;

    ir::Block body{{index.var}, std::exchange(function.body.nodes, {}), {b.Constant(true).var}};
    b.Add(ir::Node::kLoop, {count, true}, 0).blocks.push_back(std::move(body));
    function.result_type = Type::Of(Type::kInt);
    return count;
  }

  OperatorSet& operators_;
  File file_;
  Graph as_dumped_;                       // Only if there are test cases.
  std::map<VariableId, uint32_t> slots_;  // Of the named weights, in the root.
};

}  // namespace

std::unique_ptr<ir::Program> ReadProgram(const Bytes& file, OperatorSet& operators) {
  return std::make_unique<Program>(file, operators);
}

}  // namespace mrt::megengine
