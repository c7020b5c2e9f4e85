#include "cc/fuzz/target.h"
#include "cc/image/transform.h"
#include "tools/mrt/media/bitmap.h"
#include "tools/mrt/media/exif.h"
#include "tools/mrt/media/wav.h"

namespace mrt::fuzz {
namespace {

template <typename Enum>
Enum ReadEnum(ByteReader& reader) {
  return static_cast<Enum>(reader.Read<uint8_t>() % static_cast<int>(Enum::kCount));
}

// Mostly small, so that things fit, but sometimes near the type's limit.
template <typename T>
T ReadNumber(ByteReader& reader) {
  const uint8_t byte = reader.Read<uint8_t>();
  return byte < 240 ? byte : std::numeric_limits<T>::max() / (1 + byte % 4) - byte / 4 % 4;
}

}  // namespace

void RunWav(std::string_view input) { media::DecodeWav(Bytes::CopyOf(input).view()); }

void RunExif(std::string_view input) { media::ReadOrientation(Bytes::CopyOf(input).view()); }

void RunBmp(std::string_view input) {
  MRT_CHECK(input.starts_with("BM"), "the input is not a BMP");
  media::DecodePicture(Bytes::CopyOf(input).view(), 3);
}

void RunImage(std::string_view input) {
  ByteReader reader(input, "the input");
  const auto byte = [&] { return reader.Read<uint8_t>(); };
  const auto number = [&] { return ReadNumber<int32_t>(reader); };
  image::Image image = {.format = ReadEnum<image::Format>(reader),
                        .width = number(),
                        .height = number(),
                        .encoding = ReadEnum<image::YuvEncoding>(reader),
                        .quarter_turns = byte() % 4,
                        .mirror = byte() % 2 != 0};
  std::vector<uint8_t> planes[3];
  for (int i = 0; i < 3; ++i) {
    planes[i].resize(reader.Read<uint16_t>());
    image.planes[i] = {planes[i].data(), planes[i].size(), ReadNumber<size_t>(reader),
                       ReadNumber<size_t>(reader)};
  }
  const Dims sizes = {byte() % 4, byte(), byte()};
  image::Transform transform = {.fit = ReadEnum<image::Fit>(reader),
                                .filter = ReadEnum<image::Filter>(reader)};
  if (byte() % 2 != 0) transform.region = {number(), number(), number(), number()};
  if (byte() % 2 != 0) transform.box = {int64_t{number()} << byte() % 16, number()};
  Allocator allocator;
  ToTensor(image, transform,
           Tensor::Allocate(allocator, DType::kFloat32, sizes, DenseStrides(sizes)));
}

std::vector<std::string> ImageSeeds() {
  std::vector<std::string> seeds;
  for (char i = 0; i < static_cast<char>(image::Format::kCount); ++i) {
    const std::string plane = {0, 8, 0, 0};
    seeds.push_back(Concat(std::string{i, 21, 14, i, i, i}, plane, plane, plane,
                           std::string{3, 9, 6, i, i, 1, 1, 2, 11, 12, 1, 8, 0, 5}));
  }
  return seeds;
}

}  // namespace mrt::fuzz
