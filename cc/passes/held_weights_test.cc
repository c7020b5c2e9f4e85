// However a file spells the way from its small weights to floats, they stay small.
#include "cc/ir/printer.h"
#include "cc/ops/copy/copy.h"
#include "cc/testing/models.h"

namespace mrt::passes {
namespace {

constexpr int64_t kElements = int64_t{128} * 256;

struct Case {
  const char* expression;
  double bytes;  // For each element, at most.
  double tolerance = 1e-5;
};

const Case kCases[] = {
    {"torch.linear(x, torch.mul(torch.to(self.bytes, 6), self.scales))", 1},
    {"torch.linear(x, torch.mul(self.scales, self.bytes))", 1},
    {"torch.mul(torch.linear(x, torch.to(self.bytes, 6)), torch.t(self.scales))", 1},
    {"torch.matmul(x, torch.t(torch.div(torch.sub(torch.to(self.unsigned, 6), 117), self.scales)))",
     1},
    {"torch.linear(x, torch.mul(torch.sub(torch.to(self.unsigned, 3), 117), 0.01), "
     "torch.select(self.scales, 1, 0))",
     1},
    {"torch.linear(x, torch.type_as(self.halves, x))", 2},
    {"torch.linear(x, torch.mul(torch.to(self.halves, 6), self.scales))", 2},
    {"torch.linear(torch.to(x, 5), self.halves)", 2, 2e-3},
    {"torch.linear(torch.to(x, 15), self.brains)", 2, 1e-2},
    {"torch.linear(x, torch.dequantize(self.quantized))", 1},
    {"torch.linear(x, torch.view(torch.add(torch.mul(torch.to(torch.view(self.bytes, [128, 8, "
     "32]), 6), self.groups), self.groups), [128, 256]))",
     1.25},
    {"torch.linear(x, ops.torchao.dequantize_affine(self.nibbles, [1, 32], self.groups, None, 1))",
     0.75},
    {"torch.linear(x, ops.quantized_decomposed.dequantize_per_channel_group(self.nibbles, "
     "self.groups, None, -8, 7, 1, 32, 6))",
     0.75},
    {"torch._weight_int8pack_mm(x, self.bytes, torch.select(self.scales, 1, 0))", 1},
    {"torch._weight_int4pack_mm_for_cpu(x, self.pairs, 64, self.maps)", 0.625},
    {"torch.embedding(torch.mul(torch.to(self.bytes, 6), self.scales), "
     "torch.remainder(torch.argmax(x, 1), 128))",
     1},
    {"torch.mul(torch.conv2d(torch.view(x, [1, 256, -1, 1]), "
     "torch.view(torch.mul(torch.to(self.bytes, 6), self.scales), [128, 256, 1, 1])), "
     "torch.view(self.scales, [128, 1, 1]))",
     1},
    {"torch.conv1d(torch.view(x, [1, 32, -1]), torch.to(torch.view(self.halves, [128, 16, 16]), "
     "6), None, [1], [8], [1], 2)",
     2},
    // These are no scaled elements, or no weights of a layer. They are folded as any constant is.
    {"torch.linear(x, torch.tanh(torch.mul(torch.to(self.bytes, 6), 0.01)))", 4},
    {"torch.linear(x, torch.mul(torch.to(self.bytes, 6), torch.view(torch.arange(256), [1, 256])))",
     4},
    {"torch.linear(x, torch.cat(torch.chunk(torch.to(self.bytes, 6), 2)))", 4},
    {"torch.index_select(torch.to(self.halves, 6), 0, torch.remainder(torch.argmax(x, 1), 128))",
     4},
};

std::shared_ptr<Model> Compiled(const char* expression, const PassSet& passes) {
  const auto random = [](const Dims& sizes, DType dtype, double spread, double middle = 0) {
    const Value wide = CallOperator("aten::mul.Scalar", {RandomTensor(sizes, sizes[1]), spread});
    return ops::ToDType(TestContext(), CallOperator("aten::add.Scalar", {wide, middle}).AsTensor(),
                        dtype);
  };
  const Dims shape = {128, 256};
  const Tensor bytes = random(shape, DType::kInt8, 127);
  const Attributes attributes = {
      {"bytes", bytes},
      {"unsigned", random(shape, DType::kUInt8, 127, 128)},
      {"nibbles", random(shape, DType::kInt8, 7.9)},
      {"pairs", random({128, 128}, DType::kUInt8, 127, 128)},
      {"halves", random(shape, DType::kFloat16, 1)},
      {"brains", random(shape, DType::kBFloat16, 1)},
      {"quantized", CallOperator("aten::_make_per_tensor_quantized_tensor", {bytes, 0.1, 3})},
      {"scales", random({128, 1}, DType::kFloat32, 0.5, 1)},
      {"groups", random({128, 8, 1}, DType::kFloat32, 0.5, 1)},
      {"maps", random({4, 128, 2}, DType::kFloat32, 1)}};
  std::string source = "class M(Module):\n";
  for (const auto& [name, value] : attributes) source += Concat("  ", name, " : Tensor\n");
  source += Concat(
      "  def forward(self, given: Tensor) -> Tensor:\n"
      "    x = torch.to(torch.reshape(given, [-1, 256]), 6)\n"
      "    return ",
      expression, "\n");
  return LoadSource(source, attributes, {.passes = passes});
}

TEST(HeldWeights, StaySmallAndKeepTheirResults) {
  constexpr int64_t kOverhead = 16 << 10;
  PassSet none;
  none.Set("all", false);
  for (const auto& [expression, bytes, tolerance] : kCases) {
    SCOPED_TRACE(expression);
    const auto model = Compiled(expression, {});
    const ir::Function& function = model->MethodCode("forward").function;
    ir::ForEachNode(function.body, [&](const ir::Node& node) {
      const auto is_constant = [&](ir::Var var) { return function.constant(var); };
      EXPECT_FALSE(std::ranges::all_of(node.inputs, is_constant)) << ir::Print(function);
    });
    EXPECT_LT(Converted(*model).size(), bytes * kElements + kOverhead) << ir::Print(function);
    for (const int64_t rows : {1, 9}) {
      const Value x = RandomTensor({rows, 256}, 1);
      const Value expected = Forward(Compiled(expression, none), {x});
      EXPECT_TRUE(Matches(Forward(model, {x}), expected, tolerance));
      EXPECT_TRUE(Matches(Forward(Reloaded(model), {x}), expected, tolerance));
    }
  }
}

TEST(HeldWeights, AreNotPackedIfTheyAreWritten) {
  const char* expression =
      "torch.linear(x, torch.add_(torch.to(self.halves, 6), torch.select(x, 0, 0)))";
  const Value x = RandomTensor({2, 256}, 1);
  PassSet none;
  none.Set("all", false);
  EXPECT_TRUE(
      Matches(Forward(Compiled(expression, {}), {x}), Forward(Compiled(expression, none), {x})));
}

}  // namespace
}  // namespace mrt::passes
