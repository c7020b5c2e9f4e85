#include "cc/image/pixel_rows.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "cc/base/error.h"

namespace mrt::image {
namespace {

// By YuvEncoding. The first rounds down, so that it gives the bytes of PyTorch's TensorImageUtils.
constexpr kernels::YuvMatrix kMatrices[] = {{16, 1192, 1634, -400, -833, 2066, 0},
                                            {0, 1024, 1436, -352, -731, 1815, 512},
                                            {16, 1192, 1836, -218, -546, 2163, 512},
                                            {0, 1024, 1613, -192, -479, 1900, 512}};

size_t SampleSize(Format format, int plane) {
  if (plane > 0) return format == Format::kYuv420 ? 1 : 2;
  return format <= Format::kBgra ? 4 : format == Format::kRgb ? 3 : 1;
}

// Whether `count` items of `size` bytes, `stride` apart, take at most `room` bytes.
bool Fits(size_t count, size_t size, size_t stride, size_t room) {
  return size <= room && count - 1 <= (room - size) / stride;
}

// The last row needs no padding: Android's buffers end with their last sample.
Plane CheckedPlane(const Image& image, int index) {
  Plane plane = image.planes[index];
  MRT_CHECK(plane.data, "plane ", index, " of the image has not been set");
  const size_t columns = index == 0 ? image.width : (image.width + 1) / 2;
  const size_t rows = index == 0 ? image.height : (image.height + 1) / 2;
  const size_t sample = SampleSize(image.format, index);
  if (plane.pixel_stride == 0) plane.pixel_stride = sample;
  MRT_CHECK(plane.pixel_stride >= sample, "plane ", index, " has samples of ", sample,
            " bytes, so its pixel stride cannot be ", plane.pixel_stride);
  MRT_CHECK(Fits(columns, sample, plane.pixel_stride, plane.size), "plane ", index, " has ",
            plane.size, " bytes, too few for a row of ", columns,
            " samples with a pixel stride of ", plane.pixel_stride);
  const size_t row = (columns - 1) * plane.pixel_stride + sample;
  if (plane.row_stride == 0) plane.row_stride = std::max(row, columns * plane.pixel_stride);
  MRT_CHECK(plane.row_stride >= row, "plane ", index, " has rows of ", row,
            " bytes, so its row stride cannot be ", plane.row_stride);
  MRT_CHECK(Fits(rows, row, plane.row_stride, plane.size), "plane ", index, " has ", plane.size,
            " bytes, too few for ", rows, " rows of ", row, " bytes with a row stride of ",
            plane.row_stride);
  return plane;
}

template <size_t kSize>
void GatherPixels(const uint8_t* row, size_t stride, std::span<const int32_t> columns, Pixel* to) {
#pragma clang loop unroll_count(4)
  for (const int32_t column : columns) {
    const uint8_t* from = row + column * stride;
    if constexpr (kSize == 1) {
      const uint32_t gray = *from * 0x01010101U;
      std::memcpy(to++, &gray, sizeof gray);
    } else {
      std::memcpy(to++, from, kSize);
    }
  }
}

// `halvings` is 1 for chroma, which has a sample for every two rows and columns.
void GatherSamples(const Plane& plane, int64_t y, std::span<const int32_t> columns, int halvings,
                   uint8_t* to) {
  const uint8_t* row = plane.data + (y >> halvings) * plane.row_stride;
  const size_t stride = plane.pixel_stride;
#pragma clang loop unroll_count(4)
  for (const int32_t column : columns) *to++ = row[(column >> halvings) * stride];
}

}  // namespace

PixelRows::PixelRows(const Image& image, std::vector<int32_t> columns)
    : format_(image.format),
      matrix_(kMatrices[static_cast<int>(image.encoding)]),
      height_(image.height),
      columns_(std::move(columns)) {
  for (int i = 0; i < PlaneCount(format_); ++i) planes_[i] = CheckedPlane(image, i);
  if (PlaneCount(format_) == 2) {
    planes_[2] = planes_[1];
    ++planes_[format_ == Format::kNv12 ? 2 : 1].data;
  }
  if (PlaneCount(format_) > 1) samples_.resize(3 * width());
  const auto gap = [](int32_t column, int32_t next) { return next != column + 1; };
  in_place_ = planes_[0].pixel_stride == SampleSize(format_, 0) &&
              std::ranges::adjacent_find(columns_, gap) == columns_.end();
}

bool PixelRows::IsPacked(const Image& image) {
  return image.format <= Format::kRgb &&
         image.planes[0].pixel_stride <= SampleSize(image.format, 0);
}

PixelRows::Run PixelRows::ReadLoosely(int64_t y, Pixel* spare) {
  if (format_ != Format::kRgb || !in_place_ || y + 1 == height_)
    return {Read(y, spare)->channels, sizeof(Pixel)};
  return {planes_[0].data + y * planes_[0].row_stride + ptrdiff_t{3} * columns_[0], 3};
}

const Pixel* PixelRows::Read(int64_t y, Pixel* spare) {
  if (PlaneCount(format_) > 1) return ReadYuv(y, spare);
  const uint8_t* row = planes_[0].data + y * planes_[0].row_stride;
  const size_t size = SampleSize(format_, 0);
  if (size == sizeof(Pixel) && in_place_) return reinterpret_cast<const Pixel*>(row) + columns_[0];
  // Four bytes are one load, and only the last row has no byte to spare after it.
  const auto gather = size == 1                       ? GatherPixels<1>
                      : size == 3 && y + 1 == height_ ? GatherPixels<3>
                                                      : GatherPixels<4>;
  gather(row, planes_[0].pixel_stride, columns_, spare);
  return spare;
}

const Pixel* PixelRows::ReadYuv(int64_t y, Pixel* to) {
  uint8_t* const u = &samples_[width()];
  uint8_t* const v = u + width();
  if (std::exchange(chroma_row_, y / 2) != y / 2) {
    GatherSamples(planes_[1], y, columns_, 1, u);
    GatherSamples(planes_[2], y, columns_, 1, v);
  }
  const uint8_t* luma = samples_.data();
  if (in_place_) {
    luma = planes_[0].data + y * planes_[0].row_stride + columns_[0];
  } else {
    GatherSamples(planes_[0], y, columns_, 0, samples_.data());
  }
  kernels::YuvToRgb(luma, u, v, width(), matrix_, to);
  return to;
}

}  // namespace mrt::image
