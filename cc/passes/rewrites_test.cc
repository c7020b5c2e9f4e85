// That each rewrite happens where it should. passes_test.cc shows that it keeps results.
#include "cc/ir/printer.h"
#include "cc/ir/verifier.h"
#include "cc/testing/models.h"
#include "cc/testing/operators.h"

namespace mrt::passes {
namespace {

std::shared_ptr<Model> ModelOf(const std::string& body, const Attributes& attributes = {},
                               bool optimized = true) {
  std::string source = "class M(Module):\n";
  for (const auto& [name, value] : attributes) source += Concat("  ", name, " : Tensor\n");
  LoadOptions options;
  options.passes.Set("all", optimized);
  return LoadSource(source + "  def forward(self, x: Tensor) -> Tensor:\n" + body, attributes,
                    options);
}

std::string Listed(const vm::Code& code) {
  std::vector<std::string> names;
  ir::ForEachNode(code.function.body, [&](const ir::Node& node) {
    if (node.op) names.push_back(node.op->name());
  });
  return Join(names);
}

std::string Listed(const std::shared_ptr<Model>& model) {
  return Listed(model->MethodCode("forward"));
}

void ExpectSameCalls(const std::string& body, const Attributes& attributes, const Value& x,
                     double tolerance = 0) {
  Session plain(ModelOf(body, attributes, false)), optimized(ModelOf(body, attributes), 2);
  for (int call = 0; call < 3; ++call)
    EXPECT_TRUE(Matches(CallMethod(optimized, "forward", {x}), CallMethod(plain, "forward", {x}),
                        tolerance))
        << body;
}

Value Cast(const Value& tensor, DType dtype) {
  return CallOperator("aten::to.dtype", {tensor, static_cast<int>(dtype)});
}

TEST(Rewrites, EqualStepsAreMergedUnlessOneIsWritten) {
  EXPECT_EQ(Listed(ModelOf("    return torch.matmul(torch.flip(x, [0]), torch.flip(x, [0]))\n")),
            "aten::flip, aten::matmul");
  EXPECT_EQ(Listed(ModelOf(
                "    return torch.matmul(torch.flip(x, [0]), torch.zero_(torch.flip(x, [0])))\n")),
            "aten::flip, aten::flip, aten::zero_, aten::matmul");
}

TEST(Rewrites, StateThatIsStoredBackIsUpdatedInPlace) {
  const Attributes state = {{"cache", RandomTensor({4, 3}, 1)},
                            {"at", Cast(TensorOf({1}, {2}), DType::kInt64)}};
  const Value x = RandomTensor({1, 3}, 2);
  const std::string put = "    new = torch.index_add(self.cache, 0, self.at, x)\n";
  const std::string rest =
      "    y = torch.flip(new, [0])\n    _ = torch.copy_(self.cache, new)\n    return y\n";
  EXPECT_EQ(Listed(ModelOf(put + rest, state)), "aten::index_add_, aten::flip, aten::copy_");
  ExpectSameCalls(put + rest, state, x);

  const std::string scatter =
      "    new = torch.slice_scatter(self.cache, torch.cos(torch.slice(self.cache, 0, 0, 1)), 0, "
      "1, 2)\n";
  EXPECT_EQ(Listed(ModelOf(scatter + rest, state)).find("scatter"), std::string::npos);
  ExpectSameCalls(scatter + rest, state, x);

  const std::string reads_old =
      "    old = torch.t(self.cache)\n" + put +
      "    y = torch.matmul(old, new)\n    _ = torch.copy_(self.cache, new)\n    return y\n";
  EXPECT_EQ(Listed(ModelOf(reads_old, state)).find("index_add_"), std::string::npos);
  ExpectSameCalls(reads_old, state, x);

  const std::string assigned = put + "    self.cache = new\n    return new\n";
  EXPECT_EQ(Listed(ModelOf(assigned, state)), "mrt::unshared, aten::index_add_");
  ExpectSameCalls(assigned, state, x);
  for (const char* old : {"self.cache", "torch.t(torch.t(self.cache))"}) {
    ExpectSameCalls(Concat("    old = ", old,
                           "\n    new = torch.index_add(old, 0, self.at, x)\n    self.cache = "
                           "new\n    return torch.sub(new, old)\n"),
                    state, x);
    ExpectSameCalls(Concat("    old = ", old, "\n", put,
                           "    self.cache = new\n    return torch.sub(new, old)\n"),
                    state, x);
  }
}

TEST(Rewrites, ElementwiseOperatorsAreComposed) {
  const std::string body =
      "    y = torch.mul(torch.sub(x, self.mean), 0.25)\n    return torch.add(torch.gt(y, 0), "
      "torch.mul(y, torch.cos(y)))\n";
  const Attributes mean = {{"mean", RandomTensor({3, 1, 1}, 1)}};
  EXPECT_TRUE(Listed(ModelOf(body, mean)).starts_with("mrt::compose, aten::sub.Tensor"));
  for (const Dims& sizes :
       {Dims{3, 2, 2}, Dims{2, 3, 150, 151}, Dims{3, 1, 70001}, Dims{9001, 1, 3, 3}}) {
    const Value x = RandomTensor(sizes, 2);
    ExpectSameCalls(body, mean, x);
    ExpectSameCalls(body, mean,
                    Cast(CallOperator("aten::transpose.int", {x, -1, -2}), DType::kFloat16));
    EXPECT_TRUE(Matches(Forward(Reloaded(ModelOf(body, mean)), {x}),
                        Forward(ModelOf(body, mean, false), {x}), 0));
  }
}

TEST(Rewrites, HalfPrecisionLayersAreFusedInFloat32) {
  const Attributes weights = {{"filter", Cast(RandomTensor({4, 4, 1, 1}, 1), DType::kFloat16)}};
  const std::string body =
      "    y = torch.relu(torch.conv2d(x, self.filter))\n    return "
      "torch.mean(torch.add(torch.conv2d(y, self.filter), y), [2, 3])\n";
  EXPECT_EQ(Listed(ModelOf(body, weights)),
            "aten::to.dtype, mrt::conv2d, mrt::conv2d, aten::mean.dim, aten::to.dtype");
  ExpectSameCalls(body, weights, Cast(RandomTensor({1, 4, 5, 5}, 2), DType::kFloat16), 5e-3);
}

TEST(Rewrites, TheFirstFewTypesOfArgumentsGetCodeOfTheirOwn) {
  const std::string body =
      "    if torch.eq(torch.dim(x), 1):\n      y = torch.flip(x, [0])\n    else:\n      y = "
      "torch.cumsum(x, 1)\n    return y\n";
  const std::shared_ptr<Model> model = ModelOf(body);
  const auto code_for = [&](size_t rank) {
    const Value arguments[] = {model->root(), RandomTensor(Dims(rank, 2), 1)};
    ExpectSameCalls(body, {}, arguments[1]);
    return Listed(model->methods().CodeFor("forward", arguments));
  };
  EXPECT_EQ(code_for(1), "aten::flip");
  for (const size_t rank : {2, 3, 4}) EXPECT_EQ(code_for(rank), "aten::cumsum");
  EXPECT_EQ(code_for(5), Listed(model));
  EXPECT_EQ(code_for(1), "aten::flip");
}

TEST(Rewrites, QuantizedLayersAreFusedToo) {
  const std::string listed = Listed(LoadFixture("quantized.ptl"));
  EXPECT_NE(listed.find("mrt::byte_layer"), std::string::npos) << listed;
  EXPECT_EQ(listed.find("relu"), std::string::npos) << listed;
}

TEST(Facts, AWrongOneIsCaught) {
  const auto claim = [](int64_t size) {
    return Value::NewTuple(
        {static_cast<int>(DType::kFloat32), 1, Value::NewIntList({size}), false, kUnknown});
  };
  const Value x = RandomTensor({2}, 1), y = RandomTensor({3}, 2);
  const auto check = [&](const char* roles, int64_t first, int64_t second, const Value& result) {
    CallOperator("mrt::check_facts",
                 {"f", roles, Value::NewTuple({claim(first), claim(second)}), x, result});
  };
  check("ir", 2, 3, y);
  EXPECT_ERROR(check("ir", 2, 4, y), kInternal, "facts of f");
  EXPECT_ERROR(check("ir", kUnknown - 1, kUnknown - 1, y), kInternal, "facts of f");
  EXPECT_ERROR(check("ir", 2, 2, x), kInternal, "view");
  EXPECT_ERROR(check("vr", 2, 3, y), kInternal, "view");
}

TEST(Verifier, ChecksTheOperandsOfPackedLayers) {
  ir::Function function =
      ModelOf("    return torch.linear(x, self.matrix)\n", {{"matrix", RandomTensor({2, 2}, 1)}})
          ->MethodCode("forward")
          .function;
  OperatorSet operators(LinkedOperators());
  ir::Node& layer = function.body.nodes.at(0);
  layer.op = operators.Find("mrt::linear");
  ir::Verify(function);
  layer.inputs[3] = layer.inputs[0];
  EXPECT_ERROR(ir::Verify(function), kMalformedFile, "no constant of its type");
}

}  // namespace
}  // namespace mrt::passes
