// What PyTorch's own samples do not reach: long dimensions, every layout, and ties.
#include <cmath>
#include <numeric>

#include "cc/ops/copy/copy.h"
#include "cc/ops/reduction/extremes.h"
#include "cc/ops/reduction/norms.h"
#include "cc/ops/reduction/sorting.h"
#include "cc/ops/reduction/sums.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

// Folds each element into the place that a broadcast of the result would put under it.
Tensor FoldedPlainly(const Tensor& input, const Dims& dims, double start,
                     double (*fold)(double, double)) {
  Dims sizes = input.sizes();
  for (const int64_t dim : dims) sizes[dim] = 1;
  std::vector<double> results(ElementCount(sizes), start);
  std::vector<double> places(results.size());
  for (size_t i = 0; i < places.size(); ++i) places[i] = i;
  places = ElementsOf(TensorOf(sizes, places).BroadcastTo(input.sizes()));
  for (size_t i = 0; const double element : ElementsOf(input)) {
    double& result = results[places[i++]];
    result = fold(result, element);
  }
  return TensorOf(sizes, results, input.dtype());
}

TEST(Reduce, FoldsAnyDimensionsOfAnyLayout) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Dims sizes(1 + random() % 4);
    for (int64_t& size : sizes) size = 1 + random() % 6;
    if (round < 16) sizes = {3, 70, 333};  // Several blocks, tiles and threads.
    Dims dims;
    for (int64_t dim = 0; dim < std::ssize(sizes); ++dim) {
      if (random() % 2 || (dims.empty() && dim + 1 == std::ssize(sizes))) dims.push_back(dim);
    }
    Tensor input = Scattered(sizes, round % 3 ? DType::kFloat32 : DType::kFloat64, random);
    if (round % 2) input = Clone(TestContext(), input);
    ASSERT_TRUE(Matches(Sum(TestContext(), input, dims, true),
                        FoldedPlainly(input, dims, 0, [](double a, double b) { return a + b; })));
    ASSERT_TRUE(Matches(Amax(TestContext(), input, dims, true),
                        FoldedPlainly(input, dims, -1, std::fmax), 0));
  }
}

TEST(Reduce, LongSumsStayAccurate) {
  const Tensor tenths = Full(TestContext(), DType::kFloat32, {1 << 19, 2}, 0.1);
  EXPECT_TRUE(Matches(Mean(TestContext(), tenths), TensorOf({}, {0.1}), 1e-6));
  EXPECT_TRUE(Matches(Mean(TestContext(), tenths, Dims{0}), TensorOf({2}, {0.1, 0.1}), 1e-6));
  EXPECT_TRUE(
      Matches(Var(TestContext(), TensorOf({3}, {1e6, 1e6 + 1, 1e6 + 2})), TensorOf({}, {1})));
}

TEST(Order, NanIsLargestAndTheFirstOfEqualsWins) {
  const Tensor x = TensorOf({6}, {2, NAN, -0.0, 2, 0, NAN});
  const auto indices = [](const std::tuple<Tensor, Tensor>& picks) {
    return ElementsOf(std::get<1>(picks));
  };
  EXPECT_EQ(indices(Sort(TestContext(), x)), (std::vector<double>{2, 4, 0, 3, 1, 5}));
  EXPECT_EQ(indices(TopK(TestContext(), x, 3)), (std::vector<double>{1, 5, 0}));
  EXPECT_EQ(Item(Argmin(TestContext(), x)).ToInt(), 1);
}

TEST(Order, TopKIsTheStartOfASort) {
  const Tensor x = RandomTensor({3, 5000}, 1);
  const Tensor sorted = std::get<1>(Sort(TestContext(), x, 1, true));
  for (const int64_t k : {0, 5, 1000}) {
    EXPECT_TRUE(
        Matches(std::get<1>(TopK(TestContext(), x, k)), sorted.View({3, k}, sorted.strides(), 0)));
  }
}

TEST(SearchSorted, ReadsOnlyWhatItCompares) {
  // No memory could hold a copy of this table.
  const int64_t length = int64_t{1} << 44;
  const Tensor needles = TensorOf({3}, {4, 5, 6});
  for (const DType dtype : {DType::kFloat32, DType::kFloat16, DType::kInt32}) {
    const Tensor table = TensorOf({1}, {5}, dtype).BroadcastTo({length});
    EXPECT_TRUE(Matches(CallOperator("aten::bucketize.Tensor", {needles, table}),
                        TensorOf({3}, {0, 0, 1. * length}, DType::kInt64), 0));
  }
}

TEST(Sort, LongLanesAreStableAndAgreeWithTheirSelections) {
  std::vector<double> elements = ElementsOf(RandomTensor({700}, 1));
  for (size_t i = 0; i < elements.size(); i += 2) elements[i] = std::round(elements[i] * 9);
  std::vector<double> order(elements.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](double i) { return std::pair(-elements[i], i); });
  const Tensor input = TensorOf({700}, elements);
  EXPECT_EQ(ElementsOf(std::get<1>(Sort(TestContext(), input, 0, true))), order);
  for (const int64_t k : {1, 7, 20, 300}) {
    EXPECT_EQ(ElementsOf(std::get<1>(TopK(TestContext(), input, k, 0, true))),
              std::vector(order.begin(), order.begin() + k));
  }
}

TEST(Scan, RowsAndColumnsAgree) {
  const Tensor input = RandomTensor({301, 70}, 1);
  const auto turned = [](const Value& matrix) {
    return Contiguous(TestContext(), CallOperator("aten::t", {matrix}).AsTensor());
  };
  for (const char* name : {"aten::cumsum", "aten::cumprod", "aten::logcumsumexp"}) {
    EXPECT_TRUE(
        Matches(turned(CallOperator(name, {input, 1})), CallOperator(name, {turned(input), 0}), 0));
  }
  EXPECT_TRUE(Matches(CallOperator("aten::argmax", {input, 1}),
                      CallOperator("aten::argmax", {turned(input), 0})));
}

TEST(Reduce, ShortRowsAgreeWithThoseOfDoubles) {
  for (const int64_t length : {2, 3, 7, 16}) {
    const Tensor rows = RandomTensor({601, length}, 1),
                 wide = ToDType(TestContext(), rows, DType::kFloat64);
    for (const char* name : {"aten::argmax", "aten::prod.dim_int"}) {
      const Tensor result = CallOperator(name, {rows, 1}).AsTensor();
      EXPECT_TRUE(Matches(
          result, ToDType(TestContext(), CallOperator(name, {wide, 1}).AsTensor(), result.dtype())))
          << name << length;
    }
  }
}

}  // namespace
}  // namespace mrt::ops
