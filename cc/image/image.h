// A camera frame or a bitmap, in its owner's memory. mrt.h documents the fields, and has the same
// numbers for the enums.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mrt::image {

enum class Format : uint8_t { kRgba, kBgra, kRgb, kGray, kNv12, kNv21, kYuv420, kCount };
enum class YuvEncoding : uint8_t { kBt601Video, kBt601Full, kBt709Video, kBt709Full, kCount };

constexpr int PlaneCount(Format format) {
  return format == Format::kYuv420 ? 3 : format >= Format::kNv12 ? 2 : 1;
}

// A stride of 0 means that there are no gaps.
struct Plane {
  const uint8_t* data = nullptr;
  size_t size = 0;
  size_t row_stride = 0;
  size_t pixel_stride = 0;
};

struct Image {
  Format format = Format::kRgba;
  int32_t width = 0;
  int32_t height = 0;
  Plane planes[3];
  YuvEncoding encoding = YuvEncoding::kBt601Video;
  int quarter_turns = 0;  // Clockwise, from 0 to 3.
  bool mirror = false;    // After the turn.
};

}  // namespace mrt::image
