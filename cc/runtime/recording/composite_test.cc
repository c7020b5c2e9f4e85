// Property: what is recorded for a composite operator computes that operator, on other inputs too.
#include <random>

#include "cc/ops/call.h"
#include "cc/runtime/recording/recorder.h"
#include "cc/testing/operators.h"

namespace mrt {
namespace {

using Bindings = std::map<const HeapObject*, Value>;

Value Substituted(const Value& value, const Bindings& bindings) {
  if (const auto found = bindings.find(value.identity()); found != bindings.end())
    return found->second;
  if (!value.is(Value::kList)) return value;
  std::vector<Value> items;
  for (const Value& item : value.AsSequence()) items.push_back(Substituted(item, bindings));
  return Value::NewList(std::move(items));
}

void Replay(const megengine::Trace::Call& call, Bindings& bindings) {
  const Value arguments = Substituted(Value::NewList(call.arguments), bindings);
  const Value made = Call(*call.op, TestContext(), arguments.AsSequence())[0];
  if (!made.is(Value::kList)) bindings[call.results[0].identity()] = made;
  for (size_t i = 0; made.is(Value::kList) && i < made.AsSequence().size(); ++i)
    bindings[call.results[0].ItemAt(i).identity()] = made.ItemAt(i);
}

// `inputs` are those among the arguments that vary.
void ExpectDecomposed(const std::string& name, const std::vector<Value>& arguments,
                      const std::vector<Value>& inputs) {
  OperatorSet operators(LinkedOperators());
  megengine::Trace trace;
  Recorder recorder(trace, operators, TestContext());
  Bindings bindings;
  for (const Value& input : inputs) {
    const Tensor other = RandomTensor(input.AsTensor().sizes(), 1000 + bindings.size());
    bindings[recorder.Follow(input.AsTensor()).identity()] = bindings[input.identity()] = other;
  }
  const Tensor result = recorder.StandIn(recorder.Call(name, arguments).AsTensor());
  for (const megengine::Trace::Call& call : trace.calls) {
    ASSERT_NE(call.op->name(), name);
    Replay(call, bindings);
  }
  const Value others = Substituted(Value::NewList(arguments), bindings);
  EXPECT_TRUE(
      Matches(bindings.at(result.identity()), CallOperator(name, others.AsSequence()), 1e-4));
}

TEST(Composites, RandomEinsteinSums) {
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

TEST(Composites, RandomPoolingsOfVolumes) {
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
