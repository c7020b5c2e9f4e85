#include "cc/testing/models.h"
#include "cc/testing/stack.h"

namespace mrt::torchscript {
namespace {

// The method's first statement is on line 3.
std::string Method(const std::string& body) {
  return "class M(Module):\n  def forward(self, x: Tensor) -> Any:\n    " + body + "\n";
}

Value Evaluate(const std::string& expression) {
  return Forward(LoadSource(Method("return " + expression)), {TensorOf({2}, {3, 1})});
}

std::string Repeat(const std::string& text, int count) {
  return Join(std::vector(count, text), "");
}

TEST(Importer, RunsClassesPropertiesWithAndFork) {
  EXPECT_TRUE(
      Matches(Forward(LoadFixture("language.pt"), LoadFixtureValue("language.inputs.pt").AsTuple()),
              LoadFixtureValue("language.expected.pt")));
}

TEST(Importer, MeansWhatTorchJitLoadMeans) {
  const Value recorded = LoadFixtureValue("executor.expected.pt");
  const Dict& results = recorded.ItemAt(1).AsDict();
  LoadOptions plain;
  plain.passes.Set("all", false);
  const auto model = LoadFixture("executor.pt");
  for (const auto& form : {model, Reloaded(model), LoadFixture("executor.pt", plain)}) {
    Session session(form, 1);
    for (size_t i = 0; i < results.size(); ++i) {
      const std::string& method = results.key(i).AsString();
      EXPECT_TRUE(Matches(CallMethod(session, method, {recorded.ItemAt(0)}), results.value(i),
                          method == "autocast" ? 1.0 / 128 : 1e-5))  // A step of bfloat16.
          << method;
    }
  }
}

TEST(Importer, ReadsLiterals) {
  EXPECT_TRUE(Matches(
      Evaluate(
          R"((1., -1e+20, -inf, nan, 0.-1.j, -9223372036854775808, "a\n\"\033", (), (1,), {1: [None]}[1]))"),
      Value::NewTuple({1.0, -1e20, -INFINITY, NAN, ComplexNumber{0, -1}, INT64_MIN, "a\n\"\033",
                       Value::NewTuple({}), Value::NewTuple({1}), Value::NewList({Value()})})));
}

TEST(Importer, ChoosesOverloadsByStaticType) {
  EXPECT_TRUE(Matches(
      Evaluate("(torch.add(1, 2), torch.add(1, 2.), torch.add([1], [2]), torch.add(\"a\", \"b\"))"),
      Value::NewTuple({3, 3.0, Value::NewIntList({1, 2}), "ab"})));
  EXPECT_TRUE(Matches(Evaluate("torch.add(x, x, alpha=2)"), TensorOf({2}, {9, 3})));
  EXPECT_TRUE(Matches(Evaluate("torch.to(x, 4)"), TensorOf({2}, {3, 1}, DType::kInt64)));
  EXPECT_TRUE(Matches(Evaluate("torch.max(x, 0)[1]"), TensorOf({}, {0}, DType::kInt64)));
  EXPECT_TRUE(Matches(Evaluate("annotate(float, torch.max(x))"), 3.0));
  EXPECT_TRUE(Matches(Evaluate("torch.slice(x, 0, torch.argmin(x))"), TensorOf({1}, {1})));
  EXPECT_TRUE(Matches(Evaluate("sorted([2, 1])"), Value::NewIntList({1, 2})));
  EXPECT_TRUE(Matches(Evaluate("torch.percentFormat('%d-%s', (4, 'x'))"), "4-x"));
  EXPECT_TRUE(Matches(Evaluate("(1, 2, 3)[1:]"), Value::NewTuple({2, 3})));
}

TEST(Importer, ErrorsGiveTheFileLineColumnAndText) {
  EXPECT_ERROR(Evaluate("torch.neg(y)"), kMalformedFile,
               "y is not defined\n  at code/__torch__.py:3:22: return torch.neg(y)");
  EXPECT_ERROR(Evaluate("torch.relu(\"a\")"), kUnsupported,
               "no overload of aten::relu takes (str)\n  at code/__torch__.py:3:12");
  EXPECT_ERROR(Evaluate("CONSTANTS.c0"), kMalformedFile, "has 0 constants");
  EXPECT_ERROR(Evaluate("[1, 2"), kMalformedFile, "the end of the file");
  EXPECT_ERROR(LoadSource("class M(Base):\n  x : int\n"), kUnsupported,
               "at code/__torch__.py:1:9: class M(Base):");
}

TEST(Importer, ReadsOnlyWhatIsNeeded) {
  const std::string unused = "def broken(:\n  ???\nclass Odd(Base):\n  x : int\n";
  EXPECT_EQ(Forward(LoadSource(unused + Method("return 1")), {TensorOf({}, {0})}).AsInt(), 1);
}

TEST(Importer, NestingIsLimitedAndFitsASmallStack) {
  OnSmallStack([] {
    EXPECT_TRUE(
        Matches(Evaluate(Repeat("torch.neg(", 90) + "x" + Repeat(")", 90)), TensorOf({2}, {3, 1})));
    EXPECT_ERROR(Evaluate(Repeat("[", 100'000)), kLimitExceeded, "nested more than");
    EXPECT_ERROR(Evaluate("x" + Repeat(".a", 100'000)), kLimitExceeded, "nested more than");
    const auto branches = [](int count) {
      std::string body = "y = x";
      for (int i = 0; i < count; ++i)
        body += Concat("\n", Repeat(" ", 4 + i), "if bool(torch.sum(x)):");
      return Method(Concat(body, "\n", Repeat(" ", 4 + count), "y = torch.neg(x)\n    return y"));
    };
    EXPECT_TRUE(
        Matches(Forward(LoadSource(branches(95)), {TensorOf({}, {2})}), TensorOf({}, {-2})));
    EXPECT_ERROR(LoadSource(branches(5001)), kLimitExceeded, "nested more than");
    EXPECT_ERROR(
        LoadSource(
            "class P(NamedTuple):\n  p : __torch__.P\nclass M(Module):\n  p : __torch__.P\n"),
        kLimitExceeded, "nested more than");
    EXPECT_ERROR(LoadSource(Method(Repeat("x = (x, x)\n    ", 60) + "return x")), kLimitExceeded,
                 "a type has more than");
  });
}

}  // namespace
}  // namespace mrt::torchscript
