#include "cc/ops/indexing/indexing.h"

#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

using Elements = std::vector<double>;

Tensor Ints(const Dims& sizes, const Elements& elements) {
  return TensorOf(sizes, elements, DType::kInt64);
}

Tensor Cube() { return TensorOf({2, 2, 3}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}); }

Value Index(const Tensor& self, std::vector<Value> indices) {
  return CallOperator("aten::index.Tensor", {self, Value::NewList(std::move(indices))});
}

TEST(Index, PlacesTheIndexShapeAsNumPyDoes) {
  const Tensor pair = Ints({2}, {1, -2});
  EXPECT_TRUE(Matches(Index(Cube(), {Value(), pair, pair}), TensorOf({2, 2}, {4, 1, 10, 7})));
  EXPECT_TRUE(Matches(Index(Cube(), {pair, Value(), pair}), TensorOf({2, 2}, {7, 10, 1, 4})));
}

TEST(Index, TakesMasks) {
  const Tensor mask = TensorOf({2, 2}, {0, 1, 1, 0}, DType::kBool);
  EXPECT_TRUE(Matches(Index(Cube(), {mask}), TensorOf({2, 3}, {3, 4, 5, 6, 7, 8})));
  EXPECT_ERROR(Index(Cube(), {Value(), mask}), kInvalidArgument, "does not fit");
}

TEST(Index, RefusesEveryIndexOutOfRange) {
  EXPECT_ERROR(Index(Cube(), {Ints({1}, {2})}), kInvalidArgument, "index 2 is out of range");
  EXPECT_ERROR(Index(TensorOf({0}, {}), {Ints({1}, {0})}), kInvalidArgument, "out of range");
  EXPECT_ERROR(IndexSelect(TestContext(), Cube(), 2, Ints({1}, {-1})), kInvalidArgument,
               "out of range");
  EXPECT_ERROR(Gather(TestContext(), Cube(), 0, Ints({1, 1, 4}, {0, 0, 0, 0})), kInvalidArgument,
               "do not fit");
}

TEST(IndexPut, AccumulatesRepeatedIndices) {
  const Tensor self = TensorOf({3}, {1, 1, 1}, DType::kInt16);
  CallOperator("aten::index_put_", {self, Value::NewList({Ints({3}, {0, 2, 0})}),
                                    TensorOf({3}, {1, 2, 3}, DType::kInt16), true});
  EXPECT_EQ(ElementsOf(self), (Elements{5, 1, 3}));
}

TEST(Gather, FollowsAnExpandedIndex) {
  const Tensor index = Ints({2, 1, 1}, {1, 0}).BroadcastTo({2, 1, 3});
  EXPECT_TRUE(
      Matches(Gather(TestContext(), Cube(), 1, index), TensorOf({2, 1, 3}, {3, 4, 5, 6, 7, 8})));
}

TEST(ScatterReduce, CanLeaveOutWhatWasThere) {
  const auto reduced = [](const char* reduction, bool include_self) {
    return ElementsOf(CallOperator("aten::scatter_reduce.two",
                                   {TensorOf({3}, {9, 8, 7}), 0, Ints({3}, {0, 0, 1}),
                                    TensorOf({3}, {1, 2, 4}), reduction, include_self})
                          .AsTensor());
  };
  EXPECT_EQ(reduced("mean", true), (Elements{4, 6, 7}));
  EXPECT_EQ(reduced("mean", false), (Elements{1.5, 4, 7}));
  EXPECT_EQ(reduced("amax", false), (Elements{2, 4, 7}));
}

TEST(MadeUpIndices, MatchPyTorch) {
  const Tensor vector = TensorOf({3}, {5, 6, 7});
  EXPECT_TRUE(
      Matches(CallOperator("aten::repeat_interleave.self_Tensor", {vector, Ints({3}, {2, 0, 1})}),
              TensorOf({3}, {5, 5, 7})));
  EXPECT_TRUE(
      Matches(CallOperator("aten::combinations", {vector}), TensorOf({3, 2}, {5, 6, 5, 7, 6, 7})));
  EXPECT_TRUE(
      Matches(Nonzero(TestContext(), TensorOf({2, 2}, {0, 3, 4, 0})), Ints({2, 2}, {0, 1, 1, 0})));
}

}  // namespace
}  // namespace mrt::ops
