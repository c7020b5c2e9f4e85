#include "tools/mrt/picture.h"

#include <stb/stb_image.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

namespace mrt::cli {
namespace {

constexpr int64_t kMostPixels = int64_t{1} << 28;

struct Size {
  int64_t width;
  int64_t height;
};

struct Picture {
  uint8_t* At(int64_t x, int64_t y) { return &pixels[(y * size.width + x) * channels]; }

  Size size;
  int channels;
  std::vector<uint8_t> pixels;
};

void CheckSize(Size size) {
  MRT_REQUIRE(size.width <= kMostPixels / size.height, kLimitExceeded, "a picture of ", size.width,
              "x", size.height, " has more than the limit of ", kMostPixels, " pixels");
}

Picture Blank(Size size, int channels) {
  CheckSize(size);
  return {size, channels, std::vector<uint8_t>(size.width * size.height * channels)};
}

Picture Decode(std::string_view file, int channels) {
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const int length = std::min<size_t>(file.size(), INT_MAX);
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(bytes, length, &width, &height, nullptr) != 0)
    CheckSize({width, height});
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(bytes, length, &width, &height, nullptr, channels), stbi_image_free);
  MRT_CHECK_FILE(pixels, "the picture is damaged or cut short (", stbi_failure_reason(), ")");
  return {
      {width, height}, channels, {pixels.get(), pixels.get() + int64_t{width} * height * channels}};
}

// Cameras store pixels as the sensor lay, and note the turn in Exif's first directory. 1 is none.
int Orientation(std::string_view file) {
  constexpr std::string_view kExif("Exif\0\0", 6);
  constexpr uint32_t kOrientationTag = 0x112;
  const size_t start = file.substr(0, 1 << 16).find(kExif);
  if (start == std::string_view::npos) return 1;
  const std::string_view tiff = file.substr(start + kExif.size());
  const auto read = [&](uint64_t offset, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size && offset + size <= tiff.size(); ++i) {
      value = value << 8 | static_cast<uint8_t>(tiff[offset + (tiff[0] == 'I' ? size - 1 - i : i)]);
    }
    return value;
  };
  const uint64_t directory = read(4, 4);
  for (uint32_t entry = 0; entry < read(directory, 2); ++entry) {
    const uint64_t at = directory + 2 + 12 * entry;
    if (read(at, 2) == kOrientationTag) return static_cast<int>(read(at + 8, 2));
  }
  return 1;
}

Picture TurnUpright(Picture stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  const bool from_right =
      orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const auto [width, height] = stored.size;
  Picture upright = Blank(transposed ? Size{height, width} : stored.size, stored.channels);
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      std::copy_n(stored.At(from_right ? width - 1 - x : x, from_bottom ? height - 1 - y : y),
                  stored.channels, transposed ? upright.At(y, x) : upright.At(x, y));
    }
  }
  return upright;
}

// "224" or "320x240".
Size ParseSize(const std::string& text) {
  const std::optional<int64_t> width = ParseInteger(text.substr(0, text.find('x')));
  const std::optional<int64_t> height = ParseInteger(text.substr(text.find('x') + 1));
  MRT_CHECK(width > 0 && height > 0, "\"", text, "\" is not a size such as 224 or 320x240");
  CheckSize({*width, *height});
  return {*width, *height};
}

// Scales the rows with a triangle that widens as they shrink, as torchvision does for a PIL image.
// Models are sensitive enough to reorder their best classes under another library's filter.
Picture ResampleAndTranspose(Picture from, int64_t width) {
  Picture to = Blank({from.size.height, width}, from.channels);
  const double scale = static_cast<double>(from.size.width) / width;
  const double reach = std::max(scale, 1.0);
  for (int64_t x = 0; x < width; ++x) {
    const double centre = (x + 0.5) * scale;
    const int64_t first = std::max<int64_t>(std::lround(centre - reach), 0);
    std::vector<double> weights(std::min<int64_t>(std::lround(centre + reach), from.size.width) -
                                first);
    for (size_t i = 0; i < weights.size(); ++i)
      weights[i] = std::max(1 - std::abs(first + i + 0.5 - centre) / reach, 0.0);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (int64_t y = 0; y < from.size.height; ++y) {
      for (int channel = 0; channel < from.channels; ++channel) {
        double sum = 0;
        for (size_t i = 0; i < weights.size(); ++i)
          sum += weights[i] * from.At(first + i, y)[channel];
        to.At(y, x)[channel] = std::lround(sum / total);
      }
    }
  }
  return to;
}

Picture Resize(Picture from, const std::string& request) {
  Size size = ParseSize(request);
  if (request.find('x') == std::string::npos) {  // The shorter side, keeping the proportions.
    const int64_t shorter = std::min(from.size.width, from.size.height);
    size = {size.width * from.size.width / shorter, size.height * from.size.height / shorter};
  }
  return ResampleAndTranspose(ResampleAndTranspose(std::move(from), size.width), size.height);
}

float ForChannel(const std::vector<float>& values, int channel, int channels, float absent,
                 const char* flag) {
  MRT_CHECK(values.size() <= 1 || std::ssize(values) == channels, flag, " has ", values.size(),
            " values for a picture of ", channels, " channels");
  return values.empty() ? absent : values[channel % values.size()];
}

}  // namespace

bool LooksLikePicture(std::string_view file) {
  return file.starts_with("\x89PNG") || file.starts_with("\xff\xd8\xff");
}

Value ReadPicture(std::string_view file, const PictureFlags& flags) {
  Picture picture = TurnUpright(Decode(file, flags.gray ? 1 : 3), Orientation(file));
  if (!flags.resize.empty()) picture = Resize(std::move(picture), flags.resize);
  const auto [width, height] = flags.crop.empty() ? picture.size : ParseSize(flags.crop);
  MRT_CHECK(width <= picture.size.width && height <= picture.size.height, "a picture of ",
            picture.size.width, "x", picture.size.height, " cannot be cropped to ", flags.crop,
            "; use --resize too");
  const int64_t left = std::lrint((picture.size.width - width) / 2.0);
  const int64_t top = std::lrint((picture.size.height - height) / 2.0);

  std::vector<float> elements;
  for (int channel = 0; channel < picture.channels; ++channel) {
    const float mean = ForChannel(flags.mean, channel, picture.channels, 0, "--mean");
    const float deviation = ForChannel(flags.deviation, channel, picture.channels, 1, "--std");
    MRT_CHECK(deviation != 0, "--std cannot be zero");
    for (int64_t y = 0; y < height; ++y) {
      for (int64_t x = 0; x < width; ++x)
        elements.push_back((picture.At(left + x, top + y)[channel] / 255.0F - mean) / deviation);
    }
  }
  return Value::Tensor(MRT_FLOAT32, {1, picture.channels, height, width}, elements);
}

}  // namespace mrt::cli
