// Property: what an operator is decomposed into computes that operator, on other inputs too.
#include <random>

#include "cc/convert/recorder.h"
#include "cc/ir/printer.h"
#include "cc/ir/verifier.h"
#include "cc/ops/call.h"
#include "cc/ops/copy/copy.h"
#include "cc/passes/decompose/decompose.h"
#include "cc/testing/models.h"
#include "cc/testing/operators.h"

namespace mrt {
namespace {

// `inputs` are those among the arguments that vary.
void ExpectDecomposed(const std::string& name, const std::vector<Value>& arguments,
                      const std::vector<Value>& inputs) {
  static const std::shared_ptr<Model> host =
      LoadSource("class M(Module):\n  def forward(self) -> int:\n    return 0\n");
  const Operator& op = *host->operators().Find(name);
  ir::Function function;
  Recorder recorder(function, host->operators(), TestContext());
  for (const Value& input : inputs) {
    function.parameters.push_back({"x", Type::Of(Type::kTensor)});
    function.body.parameters.push_back(recorder.Follow(input.AsTensor()));
  }
  std::vector<Value> all = arguments;
  AppendDefaults(op, all);
  Value results[4];
  recorder.Call(op, ArgumentList(all).view(), results);
  function.body.results = {recorder.StandIn(results[0].AsTensor())};
  const ir::Vars whole = function.body.results;
  passes::Decompose(host->methods().environment(), function, [](const ir::Node&) { return false; });
  ir::Verify(function);
  ASSERT_NE(function.body.results, whole) << name;

  // Other elements show whether anything that was computed has become a constant.
  for (uint32_t seed = 1000; const Value& input : inputs)
    ops::Copy(TestContext(), RandomTensor(input.AsTensor().sizes(), seed++), input.AsTensor());
  std::map<ir::Var, Value> values;
  for (size_t i = 0; i < inputs.size(); ++i) values[function.body.parameters[i]] = inputs[i];
  for (const ir::Node& node : function.body.nodes) {
    std::vector<Value> operands;
    for (const ir::Var var : node.inputs)
      operands.push_back(function.constant(var) ? *function.constant(var) : values.at(var));
    values[node.outputs[0]] =
        node.op ? Call(*node.op, TestContext(), operands)[0] : Value::NewList(operands);
  }
  EXPECT_TRUE(Matches(values.at(function.body.results[0]), Call(op, TestContext(), all)[0], 1e-4))
      << name << "\n"
      << ir::Print(function);
}

TEST(Decompositions, OfFormulas) {
  const Value x = RandomTensor({2, 4, 6, 6}, 1), y = RandomTensor({2, 4, 6, 6}, 2), none;
  const Value matrix = RandomTensor({6, 6}, 3), channels = TensorOf({4}, {0.5, 1, 1.5, 2});
  const auto ints = [](const Dims& items) { return Value::NewIntList(items); };
  const std::vector<std::pair<std::string, std::vector<Value>>> calls = {
      {"gelu", {x, "tanh"}},
      {"mish", {x}},
      {"softplus", {x, 2.5}},
      {"elu", {x, 0.5, 2, 3}},
      {"celu", {x, 2}},
      {"selu", {x}},
      {"threshold", {x, 0.25, 3}},
      {"glu", {x, 1}},
      {"addcmul", {x, y, y, 2}},
      {"lerp.Scalar", {x, y, 0.25}},
      {"log_softmax.int", {x, 1}},
      {"logsumexp", {x, ints({1, 3})}},
      {"var", {x}},
      {"std.dim", {x, ints({2}), false, true}},
      {"var.correction", {x, ints({1}), 0}},
      {"linalg_vector_norm", {x, 1, ints({-1})}},
      {"norm.Scalar", {x}},
      {"batch_norm", {x, channels, channels, channels, channels, false, 0.1, 0.01, false}},
      {"rms_norm", {x, ints({6, 6}), matrix}},
      {"pixel_shuffle", {x, 2}},
      {"pixel_unshuffle", {x, 3}},
      {"channel_shuffle", {x, 2}},
      {"roll", {x, ints({1, -2}), ints({1, 3})}},
      {"repeat", {x, ints({2, 1, 2, 1, 3})}},
      {"movedim.int", {x, 0, 2}},
      {"stack", {Value::NewList({x, y}), 2}},
      {"triu", {x, 1}},
      {"avg_pool2d", {x, ints({3, 2}), ints({2}), ints({1}), true}},
      {"adaptive_avg_pool2d", {x, ints({4, 5})}},
      {"upsample_bicubic2d.vec", {x, ints({7, 11}), true, none}},
      {"upsample_nearest2d", {x, ints({9, 15}), 1.5, 2.5}},
  };
  for (const auto& [name, arguments] : calls) ExpectDecomposed("aten::" + name, arguments, {x, y});
  ExpectDecomposed("mrt::attention", {x, y, y, matrix, true, none, false, true}, {x, y});
}

TEST(Decompositions, RandomEinsteinSums) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const auto some_of = [&](std::string letters) {
      std::ranges::shuffle(letters, random);
      return letters.substr(0, random() % (letters.size() + 1));
    };
    std::vector<std::string> terms(1 + random() % 3);
    std::vector<Value> operands;
    std::string used;
    for (std::string& term : terms) {
      term = some_of("abcd");
      Dims sizes;
      for (const char letter : term) {
        sizes.push_back(random() % 5 == 0 ? 1 : 2 + (letter - 'a') % 3);
        if (used.find(letter) == std::string::npos) used += letter;
      }
      operands.emplace_back(RandomTensor(sizes, random()));
    }
    const std::string equation = Concat(Join(terms), "->", some_of(used));
    SCOPED_TRACE(Concat(equation, " of ", Join(operands)));
    ExpectDecomposed("aten::einsum", {equation, Value::NewList(operands)}, operands);
  }
}

TEST(Decompositions, RandomPoolingsOfVolumes) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const auto three = [&](int64_t least, int64_t most) {
      std::uniform_int_distribution<int64_t> size(least, most);
      return Value::NewIntList({size(random), size(random), size(random)});
    };
    const Value x = RandomTensor({2, 2, 5, 6, 7}, seed), window = three(2, 4),
                padding = three(0, 1);
    const Value stride = seed % 5 == 0 ? Value::NewList() : three(1, 3);
    const bool rounds_up = seed % 2 == 0, counts_padding = seed % 4 < 2;
    SCOPED_TRACE(seed);
    ExpectDecomposed("aten::avg_pool3d", {x, window, stride, padding, rounds_up, counts_padding},
                     {x});
    ExpectDecomposed("aten::max_pool3d", {x, window, stride, padding, three(1, 1), rounds_up}, {x});
    ExpectDecomposed("aten::adaptive_avg_pool3d", {x, three(1, 8)}, {x});
  }
}

}  // namespace
}  // namespace mrt
