#include <cmath>

#include "c_api/boundary.h"
#include "cc/image/transform.h"

struct mrt_image : mrt::c_api::Tagged<'i'> {
  static constexpr const char* kName = "mrt_image";
  mrt::image::Image image;
};

struct mrt_transform : mrt::c_api::Tagged<'t'> {
  static constexpr const char* kName = "mrt_transform";
  mrt::image::Transform transform;
};

namespace mrt::c_api {
namespace {

static_assert(static_cast<int>(image::Format::kYuv420) == MRT_PIXELS_YUV420 &&
              static_cast<int>(image::YuvEncoding::kBt709Full) == MRT_YUV_BT709_FULL &&
              static_cast<int>(image::Fit::kLetterbox) == MRT_FIT_LETTERBOX &&
              static_cast<int>(image::Filter::kNearest) == MRT_FILTER_NEAREST);

template <typename Enum>
Enum Known(int number, const char* what) {
  MRT_CHECK(number >= 0 && number < static_cast<int>(Enum::kCount), "there is no ", what, " ",
            number);
  return static_cast<Enum>(number);
}

image::Transform TransformOf(const mrt_transform* handle) {
  return handle ? Open(handle).transform : image::Transform();
}

}  // namespace

extern "C" {

mrt_status mrt_image_new(mrt_pixel_format format, int32_t width, int32_t height,
                         mrt_image** image) {
  return Create(image, [&] {
    MRT_CHECK(width > 0 && height > 0, "an image cannot be ", width, "x", height);
    return new mrt_image{{}, {Known<image::Format>(format, "pixel format"), width, height}};
  });
}

void mrt_image_release(mrt_image* image) { Release(image); }

mrt_status mrt_image_set_plane(mrt_image* image, int32_t index, const void* data, size_t size,
                               size_t row_stride, size_t pixel_stride) {
  return Guard([&] {
    const int count = PlaneCount(Open(image).image.format);
    MRT_CHECK(index >= 0 && index < count, "the image has ", count,
              " planes, numbered from 0, and no plane ", index);
    image->image.planes[index] = {Need(static_cast<const uint8_t*>(data)), size, row_stride,
                                  pixel_stride};
  });
}

mrt_status mrt_image_set_orientation(mrt_image* image, int32_t degrees, bool mirror) {
  return Guard([&] {
    MRT_CHECK(degrees % 90 == 0, "an image turns by a multiple of 90 degrees, not by ", degrees);
    Open(image).image.quarter_turns = degrees / 90 & 3;
    image->image.mirror = mirror;
  });
}

mrt_status mrt_image_set_yuv_encoding(mrt_image* image, mrt_yuv_encoding encoding) {
  return Guard(
      [&] { Open(image).image.encoding = Known<image::YuvEncoding>(encoding, "YUV encoding"); });
}

mrt_status mrt_transform_new(mrt_transform** transform) {
  return Create(transform, [] { return new mrt_transform; });
}

void mrt_transform_release(mrt_transform* transform) { Release(transform); }

mrt_status mrt_transform_set_region(mrt_transform* transform, int32_t left, int32_t top,
                                    int32_t width, int32_t height) {
  return Guard([&] {
    Open(transform).transform.region.reset();
    if (width != 0 || height != 0) transform->transform.region = {left, top, width, height};
  });
}

mrt_status mrt_transform_set_fit(mrt_transform* transform, mrt_fit fit, int32_t width,
                                 int32_t height) {
  return Guard([&] {
    Open(transform).transform.fit = Known<image::Fit>(fit, "fit");
    transform->transform.box.reset();
    if (width != 0 || height != 0) transform->transform.box = {width, height};
  });
}

mrt_status mrt_transform_set_filter(mrt_transform* transform, mrt_filter filter) {
  return Guard([&] { Open(transform).transform.filter = Known<image::Filter>(filter, "filter"); });
}

mrt_status mrt_transform_set_padding(mrt_transform* transform, int32_t color) {
  return Guard([&] {
    Open(transform).transform.padding = {static_cast<uint8_t>(color >> 16),
                                         static_cast<uint8_t>(color >> 8),
                                         static_cast<uint8_t>(color)};
  });
}

mrt_status mrt_transform_set_normalization(mrt_transform* transform, const float* means,
                                           const float* deviations, size_t count) {
  return Guard([&] {
    image::Transform changed = Open(transform).transform;
    MRT_CHECK(count == 1 || count == 3, "there must be 1 or 3 means and deviations, not ", count);
    changed.normalized_channels = count;
    for (size_t i = 0; i < changed.mean.size(); ++i) {
      const float mean = changed.mean[i] = Need(means)[i % count];
      const float deviation = changed.deviation[i] = Need(deviations)[i % count];
      MRT_CHECK(std::isfinite(mean) && std::isnormal(deviation), "a mean of ", mean,
                " and a deviation of ", deviation, " cannot normalise an image");
    }
    transform->transform = changed;
  });
}

mrt_status mrt_transform_set_channels(mrt_transform* transform, bool blue_first, bool last) {
  return Guard([&] {
    Open(transform).transform.blue_first = blue_first;
    transform->transform.channels_last = last;
  });
}

mrt_status mrt_image_to_tensor(const mrt_image* image, const mrt_transform* transform,
                               mrt_value* tensor) {
  return Guard(
      [&] { ToTensor(Open(image).image, TransformOf(transform), Open(tensor).value.AsTensor()); });
}

mrt_status mrt_image_placement(const mrt_image* image, const mrt_transform* transform,
                               int32_t tensor_width, int32_t tensor_height, int64_t* left,
                               int64_t* top, int64_t* width, int64_t* height) {
  return Guard([&] {
    const image::Rectangle place =
        Place(Open(image).image, TransformOf(transform), {tensor_width, tensor_height});
    *Need(left) = place.left;
    *Need(top) = place.top;
    *Need(width) = place.width;
    *Need(height) = place.height;
  });
}

}  // extern "C"
}  // namespace mrt::c_api
