#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/copy.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

Value Ints(const Dims& dims) { return Value::NewIntList(dims); }

Tensor Row(const std::vector<double>& elements, DType dtype = DType::kFloat32) {
  return TensorOf({1, std::ssize(elements)}, elements, dtype);
}

TEST(Pooling, AverageCountsThePaddingButNotTheOverhang) {
  const auto pool = [](bool counts_padding) {
    return CallOperator("aten::avg_pool1d", {Row({3, 6, 9, 12}), Ints({3}), Ints({2}), Ints({1}),
                                             true, counts_padding});
  };
  EXPECT_TRUE(Matches(pool(true), Row({3, 9, 6})));
  EXPECT_TRUE(Matches(pool(false), Row({4.5, 9, 12})));
}

TEST(Pooling, AdaptiveWindowsOverlap) {
  EXPECT_TRUE(Matches(CallOperator("aten::adaptive_avg_pool1d", {Row({1, 2, 3, 4, 5}), Ints({3})}),
                      Row({1.5, 3, 4.5})));
  EXPECT_TRUE(
      Matches(CallOperator("aten::adaptive_avg_pool1d", {Row({1, 2, 6}), Ints({1})}), Row({3})));
}

TEST(Pooling, IndicesNameTheFirstMaximumAndUndoThePooling) {
  const Tensor input = TensorOf({1, 2, 4}, {1, 5, 2, 2, 5, 0, 1, 2});
  const Value pooled = CallOperator("aten::max_pool2d_with_indices", {input, Ints({2})});
  EXPECT_TRUE(Matches(pooled, Value::NewTuple({TensorOf({1, 1, 2}, {5, 2}),
                                               TensorOf({1, 1, 2}, {1, 2}, DType::kInt64)})));
  const auto unpool = [&](const Dims& size) {
    return CallOperator("aten::max_unpool2d",
                        {pooled.AsTuple()[0], pooled.AsTuple()[1], Ints(size)});
  };
  EXPECT_TRUE(Matches(unpool({2, 4}), TensorOf({1, 2, 4}, {0, 5, 2, 0, 0, 0, 0, 0})));
  EXPECT_ERROR(unpool({1, 2}), kInvalidArgument, "index 2");
}

TEST(Pooling, VectorKernelsAgreeWithThePlainPathAndKeepTheLayout) {
  const Tensor row_major = RandomTensor({2, 21, 4, 19, 23}, 1);
  const std::pair<const char*, std::vector<Value>> calls[] = {
      {"aten::max_pool3d", {Ints({2, 3, 3}), Ints({1, 2, 3}), Ints({1}), Ints({1, 2, 1}), true}},
      {"aten::avg_pool3d", {Ints({3}), Ints({2}), Ints({1}), true, false}},
      {"aten::adaptive_avg_pool3d", {Ints({1, 1, 1})}},
      {"aten::adaptive_avg_pool3d", {Ints({5, 4, 3})}}};
  for (const Tensor& input : {row_major, ToChannelsLast(TestContext(), row_major)}) {
    for (auto [name, arguments] : calls) {
      arguments.insert(arguments.begin(), input);
      const Tensor result = CallOperator(name, arguments).AsTensor();
      arguments[0] = ToDType(TestContext(), input, DType::kFloat64);
      EXPECT_TRUE(
          Matches(ToDType(TestContext(), result, DType::kFloat64), CallOperator(name, arguments)))
          << name;
      const bool keeps_format = !std::string_view(name).ends_with("avg_pool3d");
      EXPECT_TRUE(
          result.IsContiguous(keeps_format ? input.SuggestedFormat() : MemoryFormat::kRowMajor))
          << name;
    }
  }
}

TEST(Pooling, NamesWhatIsWrong) {
  EXPECT_ERROR(CallOperator("aten::max_pool1d", {Row({1}), Ints({2})}), kInvalidArgument,
               "too small");
  EXPECT_ERROR(CallOperator("aten::max_pool1d", {Row({1}), Ints({1}), Ints({1}), Ints({1})}),
               kInvalidArgument, "half the kernel");
  EXPECT_ERROR(CallOperator("aten::adaptive_avg_pool1d", {Row({}), Ints({1})}), kInvalidArgument,
               "no pixels");
}

TEST(AdaptiveAverage, ToOnePixelTakesAnyLeadingDimensions) {
  const auto pool = [](const Tensor& input, int64_t side) {
    return CallOperator("aten::adaptive_avg_pool2d", {input, Value::NewIntList({side, side})});
  };
  for (const Dims& sizes : {Dims{3, 4}, Dims{2, 1, 3, 4, 5}, Dims{2, 2, 2, 3, 2, 2}}) {
    const Tensor input = RandomTensor(sizes, 1);
    EXPECT_TRUE(Matches(pool(input, 1), CallOperator("aten::mean.dim",
                                                     {input, Value::NewIntList({-2, -1}), true})));
    EXPECT_ERROR(pool(input, 2), kInvalidArgument, "dimensions");
  }
}

TEST(Pooling, ByLinesAgreesWithThePlainPath) {
  const Tensor row_major = RandomTensor({2, 3, 11, 45}, 1);
  for (const Tensor& input : {row_major, ToChannelsLast(TestContext(), row_major)}) {
    const Tensor wide = ToDType(TestContext(), input, DType::kFloat64);
    for (const int64_t stride : {1, 2, 3, 9}) {
      const std::pair<const char*, std::vector<Value>> calls[] = {
          {"aten::max_pool2d", {input, Ints({2, 3}), Ints({stride}), Ints({1}), Ints({2}), true}},
          {"aten::avg_pool2d", {input, Ints({3, 4}), Ints({stride}), Ints({1}), true, false}},
          {"aten::avg_pool2d", {input, Ints({5}), Ints({stride}), Ints({2}), true, true}}};
      for (auto [name, arguments] : calls) {
        const Tensor result = CallOperator(name, arguments).AsTensor();
        EXPECT_TRUE(result.IsContiguous(input.SuggestedFormat()));
        arguments[0] = wide;
        EXPECT_TRUE(
            Matches(ToDType(TestContext(), result, DType::kFloat64), CallOperator(name, arguments)))
            << name << " " << stride;
      }
    }
  }
}

}  // namespace
}  // namespace mrt::ops
