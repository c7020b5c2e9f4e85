#include "cc/ops/copy/copy.h"
#include "cc/ops/vision/resizing.h"
#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

using enum Filter;

Tensor Line(const std::vector<double>& elements) {
  return TensorOf({1, 1, std::ssize(elements)}, elements);
}

Tensor Resized(const Tensor& input, Filter filter, const Dims& sizes, bool align_corners = false) {
  return Resize(TestContext(), input, filter, sizes, {}, align_corners);
}

TEST(Resize, EachFilterMatchesPyTorch) {
  EXPECT_TRUE(Matches(Resized(Line({1, 2, 3}), kNearest, {2}), Line({1, 2})));
  EXPECT_TRUE(Matches(Resized(Line({1, 2, 3}), kNearestExact, {2}), Line({1, 3})));
  EXPECT_TRUE(Matches(Resized(Line({0, 4}), kLinear, {4}), Line({0, 1, 3, 4})));
  EXPECT_TRUE(Matches(Resized(Line({0, 4}), kLinear, {3}, true), Line({0, 2, 4})));
  EXPECT_TRUE(Matches(Resized(Line({0, 1}), kCubic, {4}),
                      Line({-0.10546875, 0.2265625, 0.7734375, 1.10546875})));
  EXPECT_TRUE(Matches(Resized(Line({0, 7, 14, 21}), kAntialiasedLinear, {2}), Line({5, 16})));
  EXPECT_TRUE(Matches(Resized(Line({1, 2, 6}), kArea, {2}), Line({1.5, 4})));
  EXPECT_ERROR(Resized(Line({1}), kLinear, {0}), kInvalidArgument, "cannot be resized");
}

TEST(Resize, KeepsChannelsLast) {
  const Tensor image = RandomTensor({2, 5, 7, 9}, 1);
  const Tensor channels_last = Clone(TestContext(), image, MemoryFormat::kChannelsLast);
  for (const Filter filter : {kNearest, kLinear, kCubic, kAntialiasedCubic}) {
    const Tensor result = Resized(channels_last, filter, {3, 20});
    EXPECT_TRUE(result.IsContiguous(MemoryFormat::kChannelsLast));
    EXPECT_TRUE(Matches(result, Resized(image, filter, {3, 20})));
  }
}

TEST(GridSample, TheIdentityMapGivesTheImageBack) {
  const Tensor image = RandomTensor({1, 2, 4, 5}, 1);
  const Value grid = CallOperator(
      "aten::affine_grid_generator",
      {TensorOf({1, 2, 3}, {1, 0, 0, 0, 1, 0}), Value::NewIntList(image.sizes()), false});
  for (const int interpolation : {0, 1, 2}) {
    EXPECT_TRUE(
        Matches(CallOperator("aten::grid_sampler", {image, grid, interpolation, 0, false}), image));
  }
}

TEST(GridSample, FarCoordinatesStayInBounds) {
  const Tensor image = TensorOf({1, 1, 1, 2}, {3, 5});
  const Tensor grid = TensorOf({1, 1, 2, 2}, {1e30, 0, -1e30, 0});
  EXPECT_TRUE(Matches(CallOperator("aten::grid_sampler", {image, grid, 0, 0, true}),
                      TensorOf({1, 1, 1, 2}, {0, 0})));
  EXPECT_TRUE(Matches(CallOperator("aten::grid_sampler", {image, grid, 0, 1, true}),
                      TensorOf({1, 1, 1, 2}, {5, 3})));
}

TEST(Nms, KeepsTheBestOfOverlappingBoxes) {
  const Tensor boxes = TensorOf({3, 4}, {0, 0, 10, 10, 1, 1, 10, 10, 20, 20, 30, 30});
  EXPECT_TRUE(
      Matches(CallOperator("torchvision::nms", {boxes, TensorOf({3}, {0.5, 0.9, 0.7}), 0.5}),
              TensorOf({2}, {1, 2}, DType::kInt64)));
}

TEST(Regions, AreAveragedOrMaximised) {
  const Tensor image = TensorOf({1, 1, 2, 2}, {1, 2, 3, 4});
  const Tensor region = TensorOf({1, 5}, {0, 0, 0, 1, 1});
  EXPECT_TRUE(Matches(CallOperator("torchvision::roi_align", {image, region, 1.0, 1, 1, 2, false}),
                      TensorOf({1, 1, 1, 1}, {2.5})));
  EXPECT_TRUE(
      Matches(CallOperator("torchvision::roi_pool", {image, region, 1.0, 1, 1}).AsTuple()[0],
              TensorOf({1, 1, 1, 1}, {4})));
  EXPECT_ERROR(
      CallOperator("torchvision::roi_pool", {image, TensorOf({1, 5}, {1, 0, 0, 1, 1}), 1.0, 1, 1}),
      kInvalidArgument, "is in image 1");
}

TEST(DeformableConvolution, WithoutOffsetsIsAConvolution) {
  const Tensor image = RandomTensor({2, 4, 5, 6}, 1);
  const Tensor weight = RandomTensor({6, 2, 3, 2}, 2);
  const Tensor bias = RandomTensor({6}, 3);
  const Tensor offsets = Full(TestContext(), DType::kFloat32, {2, 24, 3, 7}, 0);
  const auto pair = [](int64_t a, int64_t b) { return Value::NewIntList({a, b}); };
  EXPECT_TRUE(Matches(
      CallOperator("torchvision::deform_conv2d",
                   {image, weight, offsets, offsets, bias, 2, 1, 1, 1, 1, 1, 2, 2, false}),
      CallOperator("aten::conv2d", {image, weight, bias, pair(2, 1), pair(1, 1), pair(1, 1), 2})));
}

}  // namespace
}  // namespace mrt::ops
