#include "cc/ops/call.h"
#include "cc/testing/operators.h"

namespace mrt {
namespace {

TEST(OperatorTable, EveryImplementationFitsItsSignature) {
  const OperatorTable& table = LinkedOperators();
  for (const OperatorTable::Entry& entry : table.entries) {
    const Signature signature = Signature::Parse(table.signatures + entry.signature);
    const Implementation* implementation = table.implementations[entry.implementation];
    if (!implementation) continue;
    size_t arguments = signature.parameters.size();
    const bool has_out = arguments > 0 && signature.parameters.back().is_out();
    if (entry.form == Form::kOut || (entry.form == Form::kOnCopy && has_out))
      arguments -= signature.results.size();
    if (entry.form == Form::kOutAsDType) arguments += 3;
    EXPECT_EQ(implementation->invoker->argument_count, arguments) << signature.name;
    EXPECT_EQ(implementation->invoker->result_count, signature.results.size()) << signature.name;
  }
}

TEST(Signature, ReadsMarksDefaultsAndTraits) {
  const Signature signature = Signature::Parse(
      R"(my::op.x@4(a: Dict[str, t]&, b: List[int] = [1, 2], *, c: str = "\x2c", out: Tensor!) -> Tensor, int #random)");
  EXPECT_EQ(signature.name, "my::op.x");
  ASSERT_EQ(signature.parameters.size(), 4U);
  EXPECT_EQ(signature.parameters[0].access, Parameter::kAliased);
  EXPECT_EQ(signature.parameters[1].default_value->AsInts(), (Dims{1, 2}));
  EXPECT_EQ(signature.parameters[2].default_value->AsString(), ",");
  EXPECT_TRUE(signature.parameters[3].is_out());
  EXPECT_EQ(signature.results.size(), 2U);
  EXPECT_TRUE(signature.random);
  EXPECT_ERROR(Signature::Parse("my::op(Tensor a)"), kInvalidArgument, "not of the form");
}

TEST(DerivedForms, APureFormLeavesItsArgumentAlone) {
  const Tensor input = TensorOf({2}, {1, 2});
  EXPECT_TRUE(Matches(CallOperator("aten::fill.Scalar", {input, 7}), TensorOf({2}, {7, 7})));
  EXPECT_EQ(ElementsOf(input), (std::vector<double>{1, 2}));
}

TEST(DerivedForms, APureFormHasPyTorchsLayout) {
  const Tensor transposed = RandomTensor({2, 3}, 1).View({3, 2}, {1, 3}, 0);
  const Tensor index = TensorOf({1, 1}, {0}, DType::kInt64);
  EXPECT_TRUE(
      CallOperator("aten::scatter.value", {transposed, 0, index, 1}).AsTensor().IsContiguous());
  EXPECT_FALSE(CallOperator("aten::fill.Scalar", {transposed, 1}).AsTensor().IsContiguous());
}

TEST(DerivedForms, AnOutFormResizesAndReturnsItsArgument) {
  const Tensor out = TensorOf({0}, {}, DType::kFloat64);
  const Value result = CallOperator("aten::clone.out", {TensorOf({2}, {1, 2}), Value(), out});
  EXPECT_TRUE(result.AsTensor().Is(out));
  EXPECT_TRUE(Matches(out, TensorOf({2}, {1, 2}, DType::kFloat64)));
  CallOperator("aten::fill.Scalar_out", {TensorOf({1}, {0}), 7, out});
  EXPECT_TRUE(Matches(out, TensorOf({1}, {7}, DType::kFloat64)));
  const Tensor integers = TensorOf({2}, {0, 0}, DType::kInt64);
  EXPECT_ERROR(CallOperator("aten::clone.out", {out, Value(), integers}), kInvalidArgument,
               "cannot be written");
}

TEST(Forms, OutAndInPlaceResultsAreMadeWhereTheyGo) {
  OperatorSet operators(LinkedOperators());
  const Value x = RandomTensor({64, 64}, 1), out = RandomTensor({64, 64}, 2);
  for (const auto& [name, arguments] :
       {std::pair("aten::add.out", std::vector<Value>{x, x, 1, out}),
        {"aten::cos_", {out}},
        {"aten::flip.out", {x, Value::NewIntList({0}), out}}}) {
    Context context(1, 1024);  // Too little for a copy.
    EXPECT_TRUE(Call(*operators.Find(name), context, arguments)[0].AsTensor().Is(out.AsTensor()))
        << name;
  }
  EXPECT_TRUE(Matches(out, CallOperator("aten::flip", {x, Value::NewIntList({0})}), 0));
  // It may not be made over an operand that is still to be read.
  const Value expected = CallOperator("aten::flip", {out, Value::NewIntList({1})});
  EXPECT_TRUE(
      Matches(CallOperator("aten::flip.out", {out, Value::NewIntList({1}), out}), expected, 0));
}

}  // namespace
}  // namespace mrt
