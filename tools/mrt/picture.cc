#include "tools/mrt/picture.h"

#include "tools/mrt/media/bitmap.h"
#include "tools/mrt/media/exif.h"

namespace mrt::cli {
namespace {

using Image = std::unique_ptr<mrt_image, Releaser<mrt_image_release>>;
using Transform = std::unique_ptr<mrt_transform, Releaser<mrt_transform_release>>;

struct Size {
  int64_t width;
  int64_t height;
};

// "224" or "320x240".
Size ParseSize(const std::string& text) {
  const std::optional<int64_t> width = ParseInteger(text.substr(0, text.find('x')));
  const std::optional<int64_t> height = ParseInteger(text.substr(text.find('x') + 1));
  MRT_CHECK(width > 0 && height > 0, "\"", text, "\" is not a size such as 224 or 320x240");
  media::CheckPictureSize(*width, *height);
  return {*width, *height};
}

std::vector<float> ForEachChannel(std::vector<float> values, int channels, float absent,
                                  const char* flag) {
  MRT_CHECK(values.size() <= 1 || std::ssize(values) == channels, flag, " has ", values.size(),
            " values for a picture of ", channels, " channels");
  values.resize(channels, values.empty() ? absent : values[0]);
  return values;
}

Transform MakeTransform(const PictureFlags& flags, int channels, Size upright) {
  mrt_transform* handle;
  Check(mrt_transform_new(&handle));
  Transform transform(handle);
  // Models are sensitive enough to reorder their best classes under another filter.
  Check(mrt_transform_set_filter(handle, MRT_FILTER_ANTIALIASED));
  const Size box = flags.resize.empty() ? upright : ParseSize(flags.resize);
  const bool in_proportion = flags.resize.find('x') == std::string::npos;
  Check(mrt_transform_set_fit(handle, in_proportion ? MRT_FIT_CROP : MRT_FIT_STRETCH, box.width,
                              box.height));
  Check(mrt_transform_set_normalization(
            handle, ForEachChannel(flags.mean, channels, 0, "--mean").data(),
            ForEachChannel(flags.deviation, channels, 1, "--std").data(), channels),
        "--mean and --std");
  return transform;
}

Size ScaledSize(const Image& image, const Transform& transform) {
  int64_t left;
  int64_t top;
  Size size;
  Check(mrt_image_placement(image.get(), transform.get(), 1, 1, &left, &top, &size.width,
                            &size.height));
  return size;
}

}  // namespace

Value ReadPicture(std::string_view file, const PictureFlags& flags) {
  const int channels = flags.gray ? 1 : 3;
  const media::Bitmap bitmap = media::DecodePicture(file, channels);
  const auto [degrees, mirror] = media::ReadOrientation(file);
  mrt_image* handle;
  Check(mrt_image_new(flags.gray ? MRT_PIXELS_GRAY : MRT_PIXELS_RGB, bitmap.width, bitmap.height,
                      &handle));
  const Image image(handle);
  Check(mrt_image_set_plane(handle, 0, bitmap.pixels.data(), bitmap.pixels.size(), 0, 0));
  Check(mrt_image_set_orientation(handle, degrees, mirror));

  Size upright = {bitmap.width, bitmap.height};
  if (degrees % 180 != 0) std::swap(upright.width, upright.height);
  const Transform transform = MakeTransform(flags, channels, upright);
  const Size scaled = ScaledSize(image, transform);
  const auto [width, height] = flags.crop.empty() ? scaled : ParseSize(flags.crop);
  MRT_CHECK(width <= scaled.width && height <= scaled.height, "a picture of ", scaled.width, "x",
            scaled.height, " cannot be cropped to ", flags.crop, "; use --resize too");
  media::CheckPictureSize(width, height);

  const int64_t sizes[] = {1, channels, height, width};
  Value tensor = Value::From(mrt_tensor_new, MRT_FLOAT32, sizes, std::size(sizes), nullptr, 0);
  Check(mrt_image_to_tensor(handle, transform.get(), tensor.get()));
  return tensor;
}

}  // namespace mrt::cli
