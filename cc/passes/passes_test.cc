#include <random>

#include "cc/ir/printer.h"
#include "cc/ops/copy/copy.h"
#include "cc/testing/models.h"

namespace mrt::passes {
namespace {

// Writes programs over tensors of shape [1, 4, 6, 6] that mix what the passes rewrite with what
// could expose a wrong rewrite: views, writes through them, state, containers and control flow.
class ProgramWriter {
 public:
  explicit ProgramWriter(uint32_t seed) : random_(seed) {}

  std::string Write() {
    source_ =
        "class M(Module):\n  dense : Tensor\n  point : Tensor\n  depth : Tensor\n  matrix : "
        "Tensor\n"
        "  wide : Tensor\n  bias : Tensor\n  spread : Tensor\n  table : Tensor\n  buffer : "
        "Tensor\n  slot : Tensor\n"
        "  def forward(self, v0: Tensor, flag: bool) -> List[Tensor]:\n"
        "    if torch.ne(torch.dim(v0), 4):\n      ops.prim.RaiseException(\"rank\")\n"
        "    bag = [v0]\n";
    for (int count = 2 + random_() % 14; count > 0; --count) Statement();
    return source_ + Concat("    return [", Any(), ", ", Any(), ", v", count_ - 1, "]\n");
  }

 private:
  std::string Pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }
  std::string Any() { return Concat("v", random_() % count_); }

  // Each $ becomes a tensor, most often the latest, so that chains for the fusions arise.
  std::string Fill(std::string text) {
    for (size_t at; (at = text.find('$')) != std::string::npos;) {
      text.replace(at, 1, random_() % 3 != 0 ? Concat("v", count_ - 1) : Any());
    }
    return text;
  }

  std::string Expression() {
    const std::vector<std::string> packable = {
        "torch.conv2d($, self.dense, self.bias, [1, 1], [1, 1])",
        "torch.conv2d($, self.point)",
        "torch.conv2d($, self.depth, None, [1, 1], [1, 1], [1, 1], 4)",
        "torch.conv_transpose2d($, self.dense, self.bias, [1, 1], [1, 1])",
        "torch.conv2d(torch.pad($, [2, 0, 1, 1]), self.dense)",
        "torch.conv2d(torch.cat([torch.conv2d($, self.point), $], 1), self.wide)",
        "torch.linear($, self.matrix)"};
    const std::vector<std::string> fusable = {
        "torch.batch_norm($, self.spread, self.bias, self.bias, self.spread, False, 0., 0., True)",
        "torch.relu($)",
        "torch.relu_($)",
        "torch.hardtanh_($, -0.5, 0.5)",
        "torch.sigmoid($)",
        "torch.prelu($, self.bias)",
        "torch.group_norm($, 2, self.spread, self.bias, 0.1)",
        "torch.add(torch.to(torch.gt($, 100), 6), $)",
        "torch.silu_($)",
        "torch.mul($, torch.sigmoid($))",
        "torch.div(torch.mul($, torch.relu6(torch.add($, 3))), 6)",
        "torch.matmul(torch.softmax(torch.matmul($, torch.transpose($, 2, 3)), -1), $)",
        ("torch.view(torch.addmm(torch.select(self.matrix, 0, 0), torch.reshape($, [-1, 6]), "
         "self.matrix), [1, 4, 6, 6])"),
        "torch.sub(torch.mul(torch.cos($), $), 1)",
        "torch.add($, $)",
        "torch.add_($, torch.tanh($))",
        "torch.add_($, torch.conv2d($, self.point))",
        "torch.conv2d(torch.mul(torch.adaptive_avg_pool2d($, [1, 1]), $), self.point)",
        "torch.conv2d(torch.mul($, 0.5), self.point)",
        "torch.mul($, torch.mean($, [2, 3], True))",
        "torch.mul($, torch.view(self.spread, [4, 1, 1]))",
        "torch.add_($, torch.view(self.bias, [1, 4, 1, 1]))"};
    const std::vector<std::string> aliasing = {
        "torch.transpose($, 2, 3)",
        "torch.contiguous($)",
        "torch.contiguous($, memory_format=2)",
        "torch.reshape(torch.flatten($, 1), [1, 4, 6, 6])",
        "torch.view(torch.view($, [-1]), [1, 4, 6, 6])",
        "torch.dropout($, 0.5, False)",
        "torch.type_as($, $)",
        "torch.clone($)",
        "torch.clone($, memory_format=0)",
        "torch.detach($)",
        "torch.transpose_(torch.neg($), 2, 3)",
        "torch.transpose_($, 2, 3)",
        "torch.copy_(self.buffer, torch.select_scatter(self.buffer, torch.select($, 1, 0), 1, 1))",
        "torch.add($, $, out=torch.neg($))",
        "torch.mul_($, 0.5)",
        "bag[-1]",
        "self.table",
        "self.buffer",
        "self.slot",
        "torch.ones([1, 4, 6, 6])",
        "torch.mul(self.table, 2)",
        "torch.add($, int(torch.is_contiguous($)))",
        "torch.to(torch.to($, 7), 6)"};
    return Fill(Pick(std::vector{packable, fusable, aliasing}[random_() % 3]));
  }

  void Statement() {
    const std::string name = Concat("v", count_);
    switch (random_() % 10) {
      case 0:
        source_ +=
            Fill("    _ = " +
                 Pick({"torch.zero_(torch.slice(torch.flatten($, 1), 1, 0, 50))",
                       "torch.copy_(torch.select($, 1, 0), torch.neg(torch.select($, 1, 2)))",
                       "torch.mul_(bag[0], -1)", "torch.append(bag, $)"}) +
                 "\n");
        return;
      case 1:
        if (random_() % 3 == 0) source_ += Fill("    self.slot = $\n");
        return;
      case 2:
        source_ += Concat("    if ", Pick({"flag", "flag", "True"}), ":\n      ", name, " = ",
                          Expression());
        source_ += Concat("\n    else:\n      ", name, " = ", Expression(), "\n");
        break;
      case 3:
        source_ += Concat("    ", name, " = ", Any(), "\n");
        ++count_;
        source_ += Concat("    for i in range(2):\n      ", name, " = ", Expression(), "\n");
        return;
      default:
        source_ += Concat("    ", name, " = ", Expression(), "\n");
    }
    ++count_;
  }

  std::mt19937 random_;
  std::string source_;
  int count_ = 1;
};

Attributes Weights() {
  const Dims picture = {1, 4, 6, 6};
  const auto small = [](const Dims& sizes, uint32_t seed) {
    return CallOperator("aten::mul.Scalar", {RandomTensor(sizes, seed), 0.3});
  };
  return {{"dense", small({4, 4, 3, 3}, 1)},   {"point", small({4, 4, 1, 1}, 2)},
          {"depth", small({4, 1, 3, 3}, 3)},   {"matrix", small({6, 6}, 4)},
          {"bias", RandomTensor({4}, 5)},      {"spread", TensorOf({4}, {0.5, 1, 1.5, 2})},
          {"table", RandomTensor(picture, 6)}, {"buffer", RandomTensor(picture, 7)},
          {"slot", RandomTensor(picture, 8)},  {"wide", small({4, 8, 1, 1}, 9)}};
}

// All that a caller can see of two sessions: each call's result, and what became of its input.
Value Observe(const std::shared_ptr<Model>& model, MemoryFormat input_format) {
  std::vector<Value> seen;
  for (const int calls : {3, 1}) {
    Session session(model, 1);
    for (int call = 0; call < calls; ++call) {
      const Tensor input =
          ops::Clone(TestContext(), RandomTensor({1, 4, 6, 6}, call), input_format);
      // Beside a 1, so that a result near zero is not held to a tolerance near zero.
      for (const Value& result :
           std::vector(CallMethod(session, "forward", {input, call != 1}).AsList().items())) {
        const Value flat = CallOperator("aten::flatten.using_ints", {result});
        seen.push_back(CallOperator("aten::cat", {Value::NewList({flat, TensorOf({1}, {1})})}));
      }
      seen.emplace_back(ops::Clone(TestContext(), input));
    }
  }
  return Value::NewList(std::move(seen));
}

TEST(Passes, RandomProgramsGiveTheSameResultsWithEachPassOnAndOff) {
  PassSet none;
  none.Set("all", false);
  std::vector<std::pair<std::string, PassSet>> variants = {{"all on", {}}, {"checked", {}}};
  variants.back().second.Set("check_facts", true);
  for (const std::string_view name : PassSet::Names()) {
    variants.emplace_back(Concat("all but ", name), PassSet()).second.Set(name, false);
    variants.emplace_back(Concat("freeze and ", name), none).second.Set(name, true);
    variants.back().second.Set("freeze", true);
  }
  std::erase_if(variants, [](const auto& variant) { return variant.first.ends_with("halve"); });
  constexpr uint32_t kPrograms = 300;
  uint32_t compared = 0;
  for (uint32_t seed = 0; seed < kPrograms; ++seed) {
    const std::string source = ProgramWriter(seed).Write();
    const MemoryFormat format =
        seed % 3 == 0 ? MemoryFormat::kChannelsLast : MemoryFormat::kRowMajor;
    const auto load = [&](const PassSet& passes) {
      return LoadSource(source, Weights(), {.passes = passes});
    };
    Value expected;
    try {
      expected = Observe(load(none), format);
    } catch (const Error& error) {
      // `view` refuses some layouts. No other error is the program's own.
      ASSERT_NE(std::string(error.what()).find("in aten::view"), std::string::npos)
          << error.what() << "\n"
          << source;
      continue;
    }
    ++compared;
    for (const auto& [name, passes] : variants) {
      ASSERT_TRUE(Matches(Observe(load(passes), format), expected, 1e-4))
          << name << ", seed " << seed << "\n"
          << source;
    }
    for (const PassSet& passes : {PassSet(), none}) {
      ASSERT_TRUE(Matches(Observe(Reloaded(load(passes)), format), expected, 1e-4))
          << "as .mrt, seed " << seed << "\n"
          << source;
    }
  }
  EXPECT_GT(compared, kPrograms * 3 / 4);
}

std::vector<std::string> OperatorsOf(const std::shared_ptr<Model>& model) {
  std::vector<std::string> names;
  ir::ForEachNode(model->MethodCode("forward").function.body, [&](const ir::Node& node) {
    if (node.op && node.op->signature.results.size() == 1 &&
        node.op->signature.results[0]->kind == Type::kTensor)
      names.push_back(node.op->name());
  });
  return names;
}

TEST(Passes, AConvolutionalNetworkBecomesFusedPackedOperators) {
  for (const char* file : {"convnet.ptl", "convnet.traced.ptl", "convnet.opt.ptl", "convnet.pt"}) {
    const std::shared_ptr<Model> model = LoadFixture(file);
    EXPECT_EQ(Join(OperatorsOf(model)),
              "mrt::conv2d, mrt::conv2d_chain, aten::mean.dim, aten::flatten.using_ints, "
              "mrt::linear")
        << file << "\n"
        << ir::Print(model->MethodCode("forward").function);
  }
}

TEST(Passes, TransformerLayersAndTiedTablesReadPackedWeights) {
  const std::string source = R"(class M(Module):
  table : Tensor
  joined : Tensor
  joined_bias : Tensor
  square : Tensor
  bias : Tensor
  def forward(self, tokens: Tensor) -> Tensor:
    x = torch.embedding(self.table, tokens)
    y, _0 = torch._native_multi_head_attention(x, x, x, 6, 2, self.joined, self.joined_bias, self.square, self.bias)
    z = torch._transformer_encoder_layer_fwd(y, 6, 2, self.joined, self.joined_bias, self.square, self.bias, True, False, 1e-5, self.bias, self.bias, self.bias, self.bias, self.square, self.bias, self.square, self.bias)
    return torch.linear(z, self.table)
)";
  const Attributes weights = {{"table", RandomTensor({37, 6}, 1)},
                              {"joined", RandomTensor({18, 6}, 2)},
                              {"joined_bias", RandomTensor({18}, 3)},
                              {"square", RandomTensor({6, 6}, 4)},
                              {"bias", RandomTensor({6}, 5)}};
  PassSet plain;
  plain.Set("pack_operands", false);
  const auto model = LoadSource(source, weights);
  const Value tokens = TensorOf({1, 4}, {0, 36, 17, 15}, DType::kInt64);
  EXPECT_TRUE(Matches(Forward(model, {tokens}),
                      Forward(LoadSource(source, weights, {.passes = plain}), {tokens})));
  EXPECT_ERROR(Forward(model, {TensorOf({1, 1}, {37}, DType::kInt64)}), kInvalidArgument,
               "out of range");
  for (const ir::Variable& variable : model->MethodCode("forward").function.variables) {
    if (!variable.constant || !variable.constant->is(Value::kTensor)) continue;
    EXPECT_EQ(variable.constant->AsTensor().rank(), 1);
  }
}

TEST(Passes, RecurrentLayersReadPackedWeights) {
  const std::string source = R"(class M(Module):
  gates : Tensor
  bias : Tensor
  def forward(self, x: Tensor) -> List[Tensor]:
    start = torch.slice(x, 0, 0, 1)
    y, h, c = torch.lstm(x, [start, start], [self.gates, self.gates, self.bias, torch.neg(self.bias)], True, 1, 0., False, False, False)
    h1, c1 = torch.lstm_cell(torch.select(y, 0, 0), [torch.select(h, 0, 0), torch.select(c, 0, 0)], self.gates, self.gates, None, self.bias)
    return [y, h1, c1]
)";
  const Attributes weights = {{"gates", RandomTensor({20, 5}, 1)}, {"bias", RandomTensor({20}, 2)}};
  PassSet plain;
  plain.Set("pack_operands", false);
  const Value input = RandomTensor({3, 2, 5}, 3);
  const Value expected = Forward(LoadSource(source, weights, {.passes = plain}), {input});
  const auto model = LoadSource(source, weights);
  EXPECT_TRUE(Matches(Forward(model, {input}), expected));
  EXPECT_TRUE(Matches(Forward(Reloaded(model), {input}), expected));
  const std::string graph = ir::Print(model->MethodCode("forward").function);
  EXPECT_EQ(graph.find("float32[20, 5]"), std::string::npos) << graph;
}

TEST(Passes, AHugeConstantIsLeftToRunTime) {
  const auto model = LoadSource(
      "class M(Module):\n  def forward(self) -> Tensor:\n    return torch.zeros([100000000])\n");
  EXPECT_EQ(Join(OperatorsOf(model)), "aten::zeros");
}

TEST(Passes, ARankIsNotTrustedOnceItCanChange) {
  const auto model = LoadSource(R"(class M(Module):
  def forward(self, x: Tensor) -> int:
    y = torch.relu(x)
    if torch.ne(torch.dim(y), 1):
      ops.prim.RaiseException("rank")
    _0 = torch.unsqueeze_(y, 0)
    return torch.dim(y)
)");
  EXPECT_EQ(Forward(model, {TensorOf({2}, {1, 2})}).AsInt(), 2);
}

TEST(Passes, InliningThatDoublesIsStopped) {
  std::string source = "def f0(x: Tensor) -> Tensor:\n  return torch.neg(x)\n";
  for (int i = 1; i <= 40; ++i) {
    source += Concat("def f", i, "(x: Tensor) -> Tensor:\n  return __torch__.f", i - 1,
                     "(__torch__.f", i - 1, "(x))\n");
  }
  source +=
      "class M(Module):\n  def forward(self, x: Tensor) -> Tensor:\n    return __torch__.f40(x)\n";
  EXPECT_ERROR(LoadSource(source, {}, {.limits = {.graph_size = 10'000}}), kLimitExceeded,
               "once its calls are inlined");
}

TEST(Passes, WinogradCanBeSwitchedOffAlsoInAConvertedFile) {
  const std::string source = R"(class M(Module):
  weight : Tensor
  def forward(self, x: Tensor, given: Tensor) -> List[Tensor]:
    return [torch.conv2d(x, self.weight), torch.conv2d(x, given), torch.conv2d(x, given, None, [1, 1], "valid"),
            torch._convolution(x, given, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1, False, False, True, True)]
)";
  const Tensor x = RandomTensor({1, 16, 26, 26}, 1), weight = RandomTensor({16, 16, 3, 3}, 2);
  const Value direct = CallOperator("aten::conv2d", {x, weight});
  for (const bool enabled : {true, false}) {
    PassSet passes;
    passes.Set("winograd", enabled);
    const auto model = LoadSource(source, {{"weight", weight}}, {.passes = passes});
    for (const auto& loaded : {model, Reloaded(model)}) {
      const Value results = Forward(loaded, {x, weight});
      for (const Value& result : results.AsSequence()) {
        EXPECT_TRUE(Matches(result, direct));
        EXPECT_NE(static_cast<bool>(Matches(result, direct, 0)), enabled);
      }
    }
  }
}

}  // namespace
}  // namespace mrt::passes
