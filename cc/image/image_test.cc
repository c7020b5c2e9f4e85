#include <algorithm>
#include <cmath>

#include "cc/image/transform.h"
#include "cc/kernels/testing.h"
#include "cc/testing/errors.h"

namespace mrt::image {
namespace {

using kernels::BestTier;
using kernels::kTierNames;
using kernels::RandomInt;
using kernels::TierTest;

using Color = std::array<double, 3>;
using Grid = std::vector<std::vector<Color>>;  // By rows.

template <typename Enum>
Enum RandomOf() {
  return static_cast<Enum>(RandomInt(0, static_cast<int>(Enum::kCount) - 1));
}

bool Coin() { return RandomInt(0, 1) != 0; }

// Random bytes with random gaps. Each plane ends with its last sample, at a guard page.
struct RandomImage : Image {
  RandomImage() {
    format = RandomOf<Format>();
    encoding = RandomOf<YuvEncoding>();
    width = RandomInt(1, 70);
    height = RandomInt(1, 40);
    quarter_turns = RandomInt(0, 3);
    mirror = Coin();
    constexpr size_t kFirstSamples[] = {4, 4, 3, 1, 1, 1, 1};
    for (int i = 0; i < PlaneCount(format); ++i) {
      const size_t sample = i == 0 ? kFirstSamples[int(format)] : 4 - PlaneCount(format);
      const size_t step = sample + (Coin() ? 0 : RandomInt(0, 2));
      const size_t row = ((width - 1) >> (i > 0)) * step + sample;
      const size_t stride = row + RandomInt(0, 9);
      const auto& bytes = memory.emplace_back(
          kernels::RandomInts<uint8_t>(((height - 1) >> (i > 0)) * stride + row, 0, 255));
      planes[i] = {bytes.data(), bytes.size(), stride, step};
    }
  }

  std::vector<kernels::Guarded<uint8_t>> memory;
};

// From the standards' own constants.
Color FromYuv(double y, double u, double v, YuvEncoding encoding) {
  const bool video = encoding == YuvEncoding::kBt601Video || encoding == YuvEncoding::kBt709Video;
  const double of_red = encoding >= YuvEncoding::kBt709Video ? 0.2126 : 0.299;
  const double of_blue = encoding >= YuvEncoding::kBt709Video ? 0.0722 : 0.114;
  const double luma = video ? std::max(y - 16, 0.0) * 255 / 219 : y;
  const double gain = video ? 255.0 / 224 : 1;
  const double red = luma + 2 * (1 - of_red) * gain * (v - 128);
  const double blue = luma + 2 * (1 - of_blue) * gain * (u - 128);
  Color color = {red, (luma - of_red * red - of_blue * blue) / (1 - of_red - of_blue), blue};
  for (double& level : color) level = std::clamp(level, 0.0, 255.0);
  return color;
}

Color StoredColor(const Image& image, int x, int y) {
  const auto at = [&](int index, int byte) -> double {
    const Plane& plane = image.planes[index];
    const int shift = index > 0;
    return plane.data[(y >> shift) * plane.row_stride + (x >> shift) * plane.pixel_stride + byte];
  };
  switch (image.format) {
    case Format::kBgra:
      return {at(0, 2), at(0, 1), at(0, 0)};
    case Format::kGray:
      return {at(0, 0), at(0, 0), at(0, 0)};
    case Format::kNv12:
      return FromYuv(at(0, 0), at(1, 0), at(1, 1), image.encoding);
    case Format::kNv21:
      return FromYuv(at(0, 0), at(1, 1), at(1, 0), image.encoding);
    case Format::kYuv420:
      return FromYuv(at(0, 0), at(1, 0), at(2, 0), image.encoding);
    default:
      return {at(0, 0), at(0, 1), at(0, 2)};
  }
}

Grid MakeGrid(int64_t width, int64_t height, const auto& color_at) {
  Grid grid(height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) grid[y].push_back(color_at(x, y));
  }
  return grid;
}

Grid Upright(const Image& image) {
  Grid grid =
      MakeGrid(image.width, image.height, [&](int x, int y) { return StoredColor(image, x, y); });
  for (int turn = 0; turn < image.quarter_turns; ++turn) {
    grid = MakeGrid(grid.size(), grid[0].size(),
                    [&](int x, int y) { return grid[grid.size() - 1 - x][y]; });
  }
  if (image.mirror) std::ranges::for_each(grid, std::ranges::reverse);
  return grid;
}

Color Sample(const std::vector<Color>& line, int64_t scaled, int64_t at, Filter filter) {
  const double scale = static_cast<double>(line.size()) / scaled;
  const double centre = (at + 0.5) * scale;
  if (filter == Filter::kNearest) return line[static_cast<size_t>(centre)];
  const double reach = filter == Filter::kAntialiased ? std::max(scale, 1.0) : 1;
  Color sum = {};
  double total = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const double weight = 1 - std::abs(i + 0.5 - centre) / reach;
    if (weight <= 0) continue;
    total += weight;
    for (int c = 0; c < 3; ++c) sum[c] += weight * line[i][c];
  }
  return {sum[0] / total, sum[1] / total, sum[2] / total};
}

// One plain step after another, with no rounding.
Grid Expected(const Image& image, const Transform& transform, Size size) {
  Grid grid = Upright(image);
  if (const auto& region = transform.region) {
    grid = MakeGrid(region->width, region->height,
                    [&](int x, int y) { return grid[region->top + y][region->left + x]; });
  }
  const Rectangle place = Place(image, transform, size);
  const Grid columns = MakeGrid(grid.size(), size.width, [&](int y, int x) {
    const int64_t inside = std::clamp<int64_t>(x - place.left, 0, place.width - 1);
    return Sample(grid[y], place.width, inside, transform.filter);
  });
  return MakeGrid(size.width, size.height, [&](int x, int y) {
    if (x < place.left || x >= place.left + place.width || y < place.top ||
        y >= place.top + place.height) {
      return Color{1.0 * transform.padding[0], 1.0 * transform.padding[1],
                   1.0 * transform.padding[2]};
    }
    return Sample(columns[x], place.height, y - place.top, transform.filter);
  });
}

Transform RandomTransform(const Image& image) {
  Transform transform = {.fit = RandomOf<Fit>(),
                         .filter = RandomOf<Filter>(),
                         .blue_first = Coin(),
                         .channels_last = Coin()};
  for (uint8_t& level : transform.padding) level = RandomInt(0, 255);
  if (Coin()) transform.box = {RandomInt(1, 40), RandomInt(1, 40)};
  if (Coin()) {
    const int64_t width = image.quarter_turns % 2 ? image.height : image.width;
    const int64_t height = image.quarter_turns % 2 ? image.width : image.height;
    const int64_t left = RandomInt(0, width - 1);
    const int64_t top = RandomInt(0, height - 1);
    transform.region = {left, top, RandomInt(1, width - left), RandomInt(1, height - top)};
  }
  return transform;
}

Tensor NewTensor(DType dtype, const Dims& sizes, const Dims& order = {0, 1, 2, 3}) {
  Allocator allocator;
  return Tensor::Allocate(allocator, dtype, sizes, DenseStridesInOrder(sizes, order));
}

TEST_ON_EVERY_TIER(Images);

TEST_P(Images, MatchAPlainReference) {
  for (int round = 0; round < 600; ++round) {
    const RandomImage image;
    Transform transform = RandomTransform(image);
    const Size size = round % 30 == 0
                          ? Size{RandomInt(250, 280), 2}
                          : Size{RandomInt(1, Coin() ? 8 : 40), RandomInt(1, Coin() ? 8 : 40)};
    const int channels = RandomInt(0, 3) == 0 ? 1 : 3;
    const bool floats = Coin();
    if (floats) {
      transform.normalized_channels = channels;
      transform.mean = {0.485, 0.456, 0.406};
      transform.deviation = {0.229, 0.5, 2};
    }
    const Tensor tensor =
        NewTensor(floats ? DType::kFloat32 : DType::kUInt8,
                  transform.channels_last ? Dims{1, size.height, size.width, channels}
                                          : Dims{1, channels, size.height, size.width},
                  Coin() ? Dims{0, 1, 2, 3} : Dims{0, 2, 3, 1});
    ToTensor(image, transform, tensor);

    // Half a level for each rounding, and a little for weights of 15 bits. One YUV matrix rounds
    // down, and its factors add 0.3.
    const double tolerance = 0.02 + (transform.filter == Filter::kNearest ? 0 : 1) +
                             (channels == 1 ? 0.5 : 0) + (PlaneCount(image.format) > 1 ? 1.3 : 0);
    const Grid expected = Expected(image, transform, size);
    const Dims& strides = tensor.strides();
    for (int64_t i = 0; i < tensor.numel(); ++i) {
      const int64_t c = i % channels, x = i / channels % size.width, y = i / channels / size.width;
      const int64_t at = transform.channels_last ? y * strides[1] + x * strides[2] + c * strides[3]
                                                 : c * strides[1] + y * strides[2] + x * strides[3];
      const double level =
          floats ? 255 * (tensor.data<float>()[at] * transform.deviation[c] + transform.mean[c])
                 : tensor.data<uint8_t>()[at];
      const Color& color = expected[y][x];
      ASSERT_NEAR(level,
                  channels == 1 ? 0.299 * color[0] + 0.587 * color[1] + 0.114 * color[2]
                                : color[transform.blue_first ? 2 - c : c],
                  tolerance)
          << "round " << round << ", at " << x << ", " << y;
    }
  }
}

TEST(Image, EveryPlaneMustHoldItsLastSample) {
  const Tensor tensor = NewTensor(DType::kUInt8, {1, 3, 2, 2});
  for (int round = 0; round < 200; ++round) {
    RandomImage image;
    --image.planes[RandomInt(0, PlaneCount(image.format) - 1)].size;
    EXPECT_ERROR(ToTensor(image, {}, tensor), kInvalidArgument, "too few");
  }
}

TEST(Image, RefusesWhatDoesNotFit) {
  const uint8_t bytes[64] = {};
  const Tensor tensor = NewTensor(DType::kUInt8, {1, 3, 2, 2});
  const auto image = [&](size_t row_stride, size_t pixel_stride) {
    return Image{Format::kRgba, 4, 3, {{bytes, sizeof bytes, row_stride, pixel_stride}}};
  };
  EXPECT_ERROR(ToTensor(image(15, 4), {}, tensor), kInvalidArgument, "row stride cannot be 15");
  EXPECT_ERROR(ToTensor(image(0, 3), {}, tensor), kInvalidArgument, "pixel stride cannot be 3");
  EXPECT_ERROR(ToTensor(image(SIZE_MAX / 2 + 1, 4), {}, tensor), kInvalidArgument, "too few");
  EXPECT_ERROR(ToTensor(image(0, SIZE_MAX / 3 + 1), {}, tensor), kInvalidArgument, "too few");
  EXPECT_ERROR(ToTensor({Format::kNv21, 2, 2, {{bytes, 4}}}, {}, tensor), kInvalidArgument,
               "plane 1 of the image has not been set");
  const Image good = image(0, 0);
  EXPECT_ERROR(ToTensor(good, {.region = {{1, 0, 4, 3}}}, tensor), kInvalidArgument, "not inside");
  EXPECT_ERROR(ToTensor(good, {.mean = {1}}, tensor), kInvalidArgument, "need a float32");
  EXPECT_ERROR(ToTensor(good, {}, NewTensor(DType::kUInt8, {2, 3, 2, 2})), kInvalidArgument,
               "shape");
  EXPECT_ERROR(ToTensor(good, {}, NewTensor(DType::kUInt8, {1, 3, 0, 2})), kInvalidArgument, "2x0");
}

TEST(Image, IsPlacedAsTorchvisionWould) {
  const auto place = [](const Image& image, const Transform& transform, Size size) {
    const auto [left, top, width, height] = Place(image, transform, size);
    return std::array{left, top, width, height};
  };
  using Sides = std::array<int64_t, 4>;
  const Image wide = {.width = 1920, .height = 1080};
  EXPECT_EQ(place(wide, {}, {224, 200}), (Sides{0, 0, 224, 200}));
  EXPECT_EQ(place(wide, {.fit = Fit::kLetterbox}, {640, 640}), (Sides{0, 140, 640, 360}));
  EXPECT_EQ(place(wide, {.fit = Fit::kCrop}, {224, 224}), (Sides{-87, 0, 398, 224}));
  const Transform resize_256 = {.fit = Fit::kCrop, .box = {{256, 256}}};
  EXPECT_EQ(place({.width = 640, .height = 480, .quarter_turns = 1}, resize_256, {224, 224}),
            (Sides{-16, -58, 256, 341}));
}

// The values are those of PyTorch's TensorImageUtils.
TEST(Image, ClampsLumaBelowBlack) {
  const uint8_t luma[] = {0, 128};
  const uint8_t chroma[] = {200, 90};
  const Tensor tensor = NewTensor(DType::kUInt8, {1, 1, 2, 3});
  ToTensor({Format::kNv21, 2, 1, {{luma, 2}, {chroma, 2}}}, {.channels_last = true}, tensor);
  EXPECT_EQ(std::vector(tensor.data<uint8_t>(), tensor.data<uint8_t>() + 6),
            (std::vector<uint8_t>{114, 0, 0, 245, 86, 53}));
}

}  // namespace
}  // namespace mrt::image
