#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>

#include "cc/fuzz/arguments.h"
#include "cc/fuzz/bounds.h"
#include "cc/fuzz/target.h"
#include "cc/ir/verifier.h"
#include "cc/runtime/session.h"

namespace mrt::fuzz {
namespace {

// `forward` calls one operator and returns its results.
class OneCall final : public ir::Program {
 public:
  explicit OneCall(ir::Function forward) : forward_(std::move(forward)) {
    facts.operator_version = OperatorSet::kNewestVersion;
    recipe.root = Object::Wrap("M", nullptr);
  }

  std::vector<std::string> FunctionNames() override { return {forward_.name}; }
  std::vector<std::string> MethodNames(const std::string&) override { return {"forward"}; }
  std::vector<std::string> Describe(ir::Location) override { return {}; }

 private:
  std::optional<ir::Function> MakeFunction(const std::string& name) override {
    if (name != forward_.name) return std::nullopt;
    ir::Verify(forward_);
    return forward_;
  }

  ir::Function forward_;
};

// Arguments from `first_constant` on are constants, which the passes may fold and pack. The others
// are left in `arguments`, for the caller.
ir::Function Wrap(const Operator& op, std::vector<Value>& arguments, size_t first_constant) {
  const TypeRef any = Type::Of(Type::kAny);
  ir::Function function{.name = "M.forward", .result_type = any};
  const auto parameter = [&] {
    function.parameters.push_back({.name = "x", .type = any});
    function.body.parameters.push_back(function.NewVar());
    return function.body.parameters.back();
  };
  parameter();
  ir::Vars inputs;
  for (size_t i = 0; i < arguments.size(); ++i)
    inputs.push_back(i < first_constant ? parameter() : function.NewConstant(arguments[i]));
  arguments.resize(std::min(first_constant, arguments.size()));
  const ir::Vars results =
      function.body.nodes.emplace_back(function.MakeCall(op, inputs, {})).outputs;
  function.body.results = {function.NewVar()};
  function.body.nodes.push_back(
      {.kind = ir::Node::kNewTuple, .inputs = results, .outputs = function.body.results});
  return function;
}

}  // namespace

void RunOperator(std::string_view input) {
  const auto [heading, bytes] = SplitHeading(input);
  const std::string_view name = heading.substr(0, heading.find('@'));
  const int version = name == heading ? OperatorSet::kNewestVersion : 1;
  Context context(1, kMemory);
  context.BeginCall(kTimeout);
  std::vector<Value> arguments;
  const auto open = [&, bytes = bytes](OperatorSet& operators) {
    const Operator* op = operators.Find(name, version);
    MRT_CHECK(op, "the heading is damaged");
    ArgumentMaker maker(bytes, operators, context);
    const size_t first_constant = std::array<size_t, 4>{SIZE_MAX, SIZE_MAX, 1, 0}[maker.Choose(4)];
    arguments = maker.ArgumentsFor(*op);
    if (std::getenv("MRT_FUZZ_SHOW"))
      std::fprintf(stderr, "%s\n", Printable(Concat(heading, "(", Join(arguments), ")")).c_str());
    auto program = std::make_unique<OneCall>(Wrap(*op, arguments, first_constant));
    program->is_compiled = name.starts_with("mrt::");  // Only a .mrt file may call these.
    return program;
  };
  Session session(std::make_shared<Model>(open, LoadOptions{.limits = TightLimits()}), 1);
  session.timeout = kTimeout;
  session.Call("forward", arguments);
}

std::vector<std::string> OperatorSeeds() {
  const OperatorTable& table = LinkedOperators();
  std::vector<std::string> seeds;
  std::mt19937 random(1);
  for (const OperatorTable::Entry& entry : table.entries) {
    const char* signature = table.signatures + entry.signature;
    const std::string_view name(signature, std::strcspn(signature, "("));
    if (entry.implementation == 0 || name == "prim::Print") continue;
    std::string& seed = seeds.emplace_back(Concat(name, "\n"));
    for (int i = 0; i < 64; ++i) seed += static_cast<char>(random() % 4 == 0 ? random() : 0);
  }
  return seeds;
}

}  // namespace mrt::fuzz
