// A layer compiles to the same operators, whether it was scripted, traced or decomposed.
#include "cc/ir/printer.h"
#include "cc/testing/models.h"
#include "cc/testing/operators.h"

namespace mrt::passes {
namespace {

struct Spellings {
  const char* operators;  // Without views, which cost nothing.
  std::vector<const char*> expressions;
};

// x is [2, 4, 6, 8]. C is a convolution of it, J the two joined, B bytes, L a linear layer, H and
// G two heads each, and A one head. As in a trace, self.three and self.six are 0-d tensors.
const Spellings kTable[] = {
    {"mrt::conv2d",
     {"torch.conv2d(x, self.filter, self.bias, [1, 1], [1, 1])",
      "torch.conv2d(x, self.filter, self.bias, [1, 1], 'same')",
      "torch._convolution_mode(x, self.filter, self.bias, [1, 1], 'same', [1, 1], 1)",
      "torch.convolution(x, self.filter, self.bias, [1, 1], [1, 1], [1, 1], False, [0, 0], 1)",
      "torch._convolution(x, self.filter, self.bias, [1, 1], [1, 1], [1, 1], False, [0, 0], 1, "
      "False, False, True, True)",
      "torch._convolution(x, self.filter, self.bias, [1, 1], [1, 1], [1, 1], False, [0, 0], 1, "
      "False, False, True)",
      "torch.add(torch.conv2d(x, self.filter, None, [1, 1], [1, 1]), torch.view(self.bias, [4, 1, "
      "1]))",
      "torch.squeeze_(torch.unsqueeze_(C, 0), 0)"}},
    {"mrt::conv2d",
     {"torch.batch_norm(C, self.spread, self.bias, self.bias, self.spread, False, 0.1, 0., True)",
      "torch.relu_(torch._native_batch_norm_legit_no_training(C, self.spread, self.bias, "
      "self.bias, self.spread, 0.1, 0.)[0])",
      "torch.native_batch_norm(C, self.spread, self.bias, self.bias, self.spread, False, 0.1, "
      "0.)[0]",
      "torch._native_batch_norm_legit_no_training(C, self.spread, self.bias, self.bias, "
      "self.spread, 0.1, 0.)[0]",
      "torch.add(torch.mul(torch.div(torch.sub(C, torch.view(self.bias, [4, 1, 1])), "
      "torch.sqrt(torch.view(self.spread, [4, 1, 1]))), torch.view(self.spread, [4, 1, 1])), "
      "torch.view(self.bias, [4, 1, 1]))"}},
    {"mrt::linear",
     {"torch.linear(x, self.matrix, self.row)",
      "torch.add(torch.matmul(x, torch.t(self.matrix)), self.row)",
      "torch.add_(torch.matmul(x, torch.t(self.matrix)), self.row)",
      "torch.view(torch.addmm(self.row, torch.view(x, [-1, 8]), torch.permute(self.matrix, [1, "
      "0])), [2, 4, 6, 8])",
      "torch.view(torch.add(torch.mm(torch.view(x, [48, 8]), torch.t(self.matrix)), self.row), [2, "
      "4, 6, 8])"}},
    {"mrt::conv2d",
     {"torch.relu(C)", "torch.relu_(C)", "torch.clamp(C, 0)", "torch.clamp_min_(C, 0)",
      "torch.threshold(C, 0, 0)"}},
    {"mrt::conv2d",
     {"torch.relu6(C)", "torch.hardtanh_(C, 0., 6.)", "torch.clip(C, 0, 6)",
      "torch.clamp_max(torch.relu(C), 6)"}},
    {"mrt::conv2d",
     {"torch.silu(C)", "torch.silu_(C)", "torch.mul(C, torch.sigmoid(C))",
      "torch.mul(torch.sigmoid(C), C)"}},
    {"mrt::conv2d",
     {"torch.hardswish(C)", "torch.mul(C, torch.hardsigmoid(C))",
      "torch.div(torch.mul(C, torch.relu6(torch.add(C, 3))), 6)",
      "torch.mul(C, torch.div(torch.hardtanh(torch.add(C, self.three), 0., 6.), self.six))",
      "torch.div(torch.mul(C, torch.clamp(torch.clamp(torch.add(C, 3), 0), None, 6)), 6)"}},
    {"mrt::linear",
     {"torch.gelu(L)",
      "torch.mul(torch.mul(L, 0.5), torch.add(torch.erf(torch.div(L, 1.4142135623730951)), 1.))",
      "torch.gelu(torch.view(torch.addmm(self.row, torch.view(x, [48, 8]), torch.t(self.matrix)), "
      "[2, 4, 6, 8]))"}},
    {"mrt::linear",
     {"torch.gelu(L, approximate='tanh')",
      "torch.mul(torch.mul(L, 0.5), torch.add(torch.tanh(torch.mul(torch.add(L, "
      "torch.mul(torch.pow(L, 3.), 0.044715)), 0.7978845608028654)), 1.))"}},
    {"mrt::conv2d",
     {"torch.mish(C)", "torch.elu(C)", "torch.prelu(C, self.bias)",
      "torch.prelu(C, torch.narrow(self.bias, 0, 0, 1))"}},
    {"mrt::conv2d",
     {"torch.conv2d(torch.pad(x, [0, 1, 2, 0]), self.filter, None, [2, 2], [1, 0])",
      "torch.conv2d(torch.constant_pad_nd(x, [3, 1]), self.filter)",
      "torch.conv2d(x, torch.narrow(self.filter, 3, 0, 2), None, [1, 1], 'same')",
      "torch.conv2d(torch.pad(torch.narrow(x, 3, 0, 0), [2, 2]), self.filter, self.bias)"}},
    {"mrt::conv_transposed",
     {"torch.relu(torch.conv_transpose2d(x, self.filter, self.bias, [2, 2], [1, 1], [1, 0]))",
      "torch.add(torch.convolution(x, self.filter, None, [1], [1], [1], True, [0], 1), x)"}},
    {"mrt::room, mrt::conv2d, mrt::move_into, mrt::join, mrt::group_norm, mrt::conv2d",
     {"torch.conv2d(torch.silu(torch.group_norm(J, 2, self.row, self.row, 0.01)), self.points)",
      "torch.conv2d(torch.relu_(torch.instance_norm(J, None, None, None, None, True, 0.1, 0.01, "
      "True)), self.points)"}},
    {"mrt::room, mrt::conv2d, mrt::move_into, mrt::join, mrt::batch_norm, mrt::conv2d",
     {"torch.conv2d(torch.relu(torch.batch_norm(J, self.row, None, self.row, torch.abs(self.row), "
      "False, 0.1, 0.01, True)), self.points)"}},
    // A dense block.
    {"mrt::room, mrt::conv2d, mrt::move_into, mrt::join, mrt::conv2d, mrt::join, aten::neg",
     {"torch.neg(torch.cat([C, x, torch.conv2d(J, self.points)], -3))"}},
    {"mrt::compose, aten::mul.Scalar, mrt::cast, mrt::cast, aten::div.Scalar",
     {"torch.div(torch.to(torch.to(torch.mul(x, 9), 3), 6), 255)"}},
    {"mrt::compose, aten::mul.Scalar, mrt::cast, mrt::resize_bytes",
     {"torch.upsample_bilinear2d(torch.div(torch.to(B, 6), 255), None, False, [0.7, 0.7])",
      "torch.upsample_bilinear2d(torch.permute(torch.div(torch.to(B, 6), self.three), [0, 3, 1, "
      "2]), None, True, [0.8, 1.5])",
      "torch.upsample_bilinear2d(torch.mul(torch.to(B, 6), 0.5), None, False, [0.6, 1.5])",
      "torch.upsample_bilinear2d(torch.unsqueeze(torch.to(torch.select(B, 0, 1), 6), 0), None, "
      "False, [2., 2.])"}},
    {"aten::cos, aten::sin, mrt::rotary",
     {"torch.add(torch.mul(x, torch.cos(A)), torch.mul(torch.cat([torch.neg(torch.slice(x, 3, 4)), "
      "torch.slice(x, 3, 0, 4)], -1), torch.sin(A)))",
      // Parts that are no halves, and an angle for each row.
      "torch.add(torch.mul(x, torch.cos(A)), torch.mul(torch.sin(A), "
      "torch.cat([torch.neg(torch.slice(x, 3, 3)), torch.slice(x, 3, 0, 3)], 3)))",
      "torch.add(torch.mul(x, torch.cos(torch.slice(x, 3, 0, 1))), torch.mul(torch.cat(["
      "torch.neg(torch.slice(x, 3, 4)), torch.slice(x, 3, 0, 4)], -1), torch.sin(A)))"}},
    {"mrt::conv2d, aten::channel_shuffle",
     {"torch.channel_shuffle(C, 2)",
      "torch.view(torch.contiguous(torch.transpose(torch.view(C, [2, 2, -1, 6, 8]), 1, 2)), [2, "
      "-1, "
      "6, 8])"}},
    {"aten::amax", {"torch.amax(x, [1])", "torch.max(x, 1)[0]"}},
    {"aten::mish", {"torch.mish(x)", "torch.mul(x, torch.tanh(torch.softplus(x)))"}},
    {"aten::layer_norm",
     {"torch.layer_norm(x, [8], self.row, self.row, 0.01)",
      "torch.native_layer_norm(x, [8], self.row, self.row, 0.01)[0]",
      "torch.add(torch.mul(self.row, torch.div(torch.sub(x, M), "
      "torch.sqrt(torch.add(torch.mean(torch.pow(torch.sub(x, M), 2), [-1], True), 0.01)))), "
      "self.row)",
      "torch.add(torch.mul(torch.div(torch.sub(x, M), torch.sqrt(torch.add(torch.var(x, [3], "
      "False, True), 0.01))), self.row), self.row)"}},
    {"aten::rms_norm",
     {"torch.rms_norm(x, [8], self.row, 0.01)",
      "torch.mul(self.row, torch.mul(x, torch.rsqrt(torch.add(torch.mean(torch.pow(x, 2), [-1], "
      "True), 0.01))))",
      "torch.mul(torch.mul(x, torch.rsqrt(torch.add(torch.mean(torch.square(x), [3], True), "
      "0.01))), self.row)"}},
    {"aten::group_norm",
     {"torch.group_norm(x, 2, self.spread, self.bias, 0.01)",
      "torch.native_group_norm(x, self.spread, self.bias, 2, 4, 48, 2, 0.01)[0]"}},
    {"mrt::distinct_heads, mrt::distinct_heads, mrt::attention",
     {"torch.scaled_dot_product_attention(x, torch.repeat_interleave(H, 2, 1), "
      "torch.repeat_interleave(G, 2, 1))",
      "torch.scaled_dot_product_attention(x, torch.reshape(torch.expand(torch.unsqueeze(H, 2), [2, "
      "2, 2, 6, 8]), [2, 4, 6, 8]), torch.reshape(torch.expand(torch.unsqueeze(G, 2), [2, 2, 2, 6, "
      "8]), [2, -1, 6, 8]), self.mask)",
      // Here the heads take turns, so they are copied after all.
      "torch.scaled_dot_product_attention(x, torch.reshape(torch.expand(torch.unsqueeze(H, 1), [2, "
      "2, 2, 6, 8]), [2, 4, 6, 8]), torch.reshape(torch.expand(torch.unsqueeze(G, 2), [2, 2, 2, 6, "
      "8]), [2, 4, 6, 8]))",
      "torch.matmul(torch.softmax(torch.add(torch.matmul(x, torch.transpose(torch."
      "repeat_interleave(H, 2, 1), 2, 3)), self.mask), -1), torch.repeat_interleave(G, 2, 1))",
      "torch.scaled_dot_product_attention(x, "
      "torch.view(torch.clone(torch.expand(torch.unsqueeze(H, "
      "2), [2, 2, 2, 6, 8]), memory_format=0), [2, 4, 6, 8]), torch.view(torch.clone(torch.expand("
      "torch.unsqueeze(G, 2), [2, 2, 2, 6, 8]), memory_format=0), [2, 4, 6, 8]))"}},
    {"aten::unbind.int, mrt::attention",
     {"torch.matmul(torch.softmax(torch.matmul(Q, torch.transpose(K, 2, 3)), 3), Q)"}},
    {"mrt::attention",
     {"torch.scaled_dot_product_attention(x, x, x, self.mask, scale=0.25)",
      "torch.matmul(torch.softmax(torch.add(torch.mul(torch.matmul(x, torch.transpose(x, -1, -2)), "
      "0.25), self.mask), -1), x)",
      "torch.matmul(torch._softmax(torch.add(torch.div(torch.matmul(x, torch.permute(x, [0, 1, 3, "
      "2])), self.four), self.mask), 3, False), x)",
      "torch.view(torch.bmm(torch.view(torch.expand(torch._safe_softmax(torch.add(torch.view(torch."
      "bmm(torch.view(torch.mul(x, 0.5), [8, 6, 8]), torch.reshape(torch.mul(torch.permute(x, [0, "
      "1, 3, 2]), 0.5), [8, 8, 6])), [2, 4, 6, 6]), self.mask), -1), [2, 4, 6, 6]), [8, 6, 6]), "
      "torch.view(x, [8, 6, 8])), [2, 4, 6, 8])"}},
};

std::shared_ptr<Model> Compiled(const std::string& expression, const PassSet& passes) {
  const auto single = [](double value) {
    return CallOperator("prim::NumToTensor.Scalar", {value});
  };
  const Attributes attributes = {{"filter", RandomTensor({4, 4, 3, 3}, 1)},
                                 {"points", RandomTensor({4, 8, 1, 1}, 7)},
                                 {"bias", RandomTensor({4}, 2)},
                                 {"spread", TensorOf({4}, {0.5, 1, 1.5, 2})},
                                 {"matrix", RandomTensor({8, 8}, 3)},
                                 {"row", RandomTensor({8}, 4)},
                                 {"mask", RandomTensor({6, 6}, 5)},
                                 {"three", single(3)},
                                 {"four", single(4)},
                                 {"six", single(6)}};
  std::string source = "class M(Module):\n";
  for (const auto& [name, value] : attributes) source += Concat("  ", name, " : Tensor\n");
  source += Concat(
      "  def forward(self, given: Tensor) -> Tensor:\n"
      "    x = torch.to(torch.reshape(given, [2, 4, 6, 8]), 6)\n"
      "    C = torch.conv2d(x, self.filter, None, [1, 1], [1, 1])\n"
      "    L = torch.linear(x, self.matrix, self.row)\n"
      "    J = torch.cat([C, x], 1)\n"
      "    B = torch.to(torch.mul(x, 99), 0)\n"
      "    M = torch.mean(x, [-1], True)\n"
      "    H = torch.narrow(x, 1, 0, 2)\n"
      "    G = torch.narrow(x, 1, 2, 2)\n"
      "    A = torch.narrow(x, 1, 3, 1)\n"
      "    Q, K = torch.unbind(torch.unflatten(x, 1, [2, -1]), 1)\n"
      "    return ",
      expression, "\n");
  return LoadSource(source, attributes, {.passes = passes});
}

std::string WorkOf(Model& model) {
  std::vector<std::string> names;
  ir::ForEachNode(model.MethodCode("forward").function.body, [&](const ir::Node& node) {
    if (node.op && !node.op->signature.view && !node.op->signature.view_or_copy)
      names.push_back(node.op->name());
  });
  return Join(names);
}

TEST(Spellings, CompileToTheSameOperatorsAndKeepTheirResults) {
  PassSet none, checked;
  none.Set("all", false);
  checked.Set("check_facts", true);
  const Value x = RandomTensor({384}, 6);
  for (const Spellings& row : kTable) {
    for (const char* expression : row.expressions) {
      const std::shared_ptr<Model> model = Compiled(expression, {});
      EXPECT_EQ(WorkOf(*model), row.operators) << ir::Print(model->MethodCode("forward").function);
      const Value expected = Forward(Compiled(expression, none), {x});
      EXPECT_TRUE(Matches(Forward(model, {x}), expected, 1e-4)) << expression;
      EXPECT_TRUE(Matches(Forward(Reloaded(model), {x}), expected, 1e-4)) << expression;
      EXPECT_TRUE(Matches(Forward(Compiled(expression, checked), {x}), expected, 1e-4))
          << expression;
    }
  }
}

TEST(Spellings, KeepTheirResultsInHalves) {
  PassSet halves;
  halves.Set("halve", true);
  halves.Set("check_facts", true);
  const Value x = RandomTensor({384}, 6);
  for (const Spellings& row : kTable) {
    for (const char* expression : row.expressions) {
      // float16 has 11 bits, and a result is rounded a few times.
      EXPECT_TRUE(Matches(Forward(Compiled(expression, halves), {x}),
                          Forward(Compiled(expression, {}), {x}), 0x1p-8))
          << expression;
    }
  }
}

TEST(Spellings, HalvesPassFromLayerToLayer) {
  PassSet halves;
  halves.Set("halve", true);
  const char* expression =
      "torch.scaled_dot_product_attention(torch.linear(torch.conv2d(torch.cat([C, "
      "torch.relu(torch.conv2d(C, self.filter, "
      "None, [1, 1], [1, 1]))], 1), self.points), self.matrix), x, torch.transpose(L, 0, 0))";
  const std::shared_ptr<Model> model = Compiled(expression, halves);
  const std::string text = ir::Print(model->MethodCode("forward").function);
  EXPECT_EQ(WorkOf(*model),
            "mrt::half_layer, mrt::half_layer, mrt::half_layer, aten::cat, mrt::half_layer, "
            "mrt::half_layer, mrt::half_attention");
  // The model's own cast, and that of its result.
  EXPECT_EQ(text.find("aten::to", text.find("aten::to") + 1), text.rfind("aten::to")) << text;
  const Value x = RandomTensor({384}, 6);
  EXPECT_TRUE(Matches(Forward(Reloaded(model), {x}), Forward(model, {x}), 0));
}

}  // namespace
}  // namespace mrt::passes
