// From an image to a model's input. mrt.h documents the fields, and has the same numbers for the
// enums.
#pragma once

#include <array>
#include <optional>

#include "cc/core/tensor.h"
#include "cc/image/image.h"

namespace mrt::image {

enum class Fit : uint8_t { kStretch, kCrop, kLetterbox, kCount };
enum class Filter : uint8_t { kBilinear, kAntialiased, kNearest, kCount };

struct Size {
  int64_t width;
  int64_t height;
};

struct Rectangle {
  int64_t left;
  int64_t top;
  int64_t width;
  int64_t height;
};

struct Transform {
  std::optional<Rectangle> region;
  Fit fit = Fit::kStretch;
  std::optional<Size> box;
  Filter filter = Filter::kBilinear;
  std::array<uint8_t, 3> padding = {};  // Red, green, blue.
  bool blue_first = false;
  bool channels_last = false;
  int normalized_channels = 1;  // One mean and deviation serve for any number.
  std::array<float, 3> mean = {};
  std::array<float, 3> deviation = {1, 1, 1};
};

// Where the scaled region lies in a tensor of that size, which it overhangs if it is cropped.
Rectangle Place(const Image& image, const Transform& transform, Size tensor);

void ToTensor(const Image& image, const Transform& transform, const Tensor& tensor);

}  // namespace mrt::image
