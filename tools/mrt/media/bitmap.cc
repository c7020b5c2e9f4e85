#include "tools/mrt/media/bitmap.h"

#include <stb/stb_image.h>

#include <algorithm>
#include <climits>

#include "cc/base/arithmetic.h"

namespace mrt::media {
namespace {

// stb would read what is missing as black, and trusts the header's numbers.
void CheckBmp(std::string_view file) {
  constexpr uint32_t kOs2HeaderSize = 12;
  constexpr size_t kFileHeaderSize = 14;
  ByteReader reader(file, "the picture");
  reader.Take(kFileHeaderSize - sizeof(uint32_t));
  const uint32_t start = reader.Read<uint32_t>();
  const uint32_t header_size = reader.Read<uint32_t>();
  const bool os2 = header_size == kOs2HeaderSize;
  const int64_t width = os2 ? reader.Read<uint16_t>() : reader.Read<int32_t>();
  const int64_t height = std::abs(int64_t{os2 ? reader.Read<uint16_t>() : reader.Read<int32_t>()});
  reader.Read<uint16_t>();  // Planes.
  const int64_t bits = reader.Read<uint16_t>();
  const uint32_t compression = os2 ? 0 : reader.Read<uint32_t>();
  MRT_REQUIRE(compression == 0 || compression == 3, kUnsupported,
              "the BMP is compressed; save it without compression, or as PNG");
  CheckPictureSize(width, height);
  const uint64_t size = RoundUp(width * bits, 32) / 8 * (height - 1) + (width * bits + 7) / 8;
  MRT_CHECK_FILE(
      bits > 0 && start >= uint64_t{kFileHeaderSize} + header_size && start + size <= file.size(),
      "the picture is damaged or cut short");
}

}  // namespace

bool LooksLikePicture(std::string_view file) {
  return file.starts_with("\x89PNG") || file.starts_with("\xff\xd8\xff") || file.starts_with("BM");
}

void CheckPictureSize(int64_t width, int64_t height) {
  constexpr int64_t kMostPixels = int64_t{1} << 28;
  MRT_CHECK(width > 0 && height > 0, "a picture cannot be ", width, "x", height);
  MRT_REQUIRE(width <= kMostPixels / height, kLimitExceeded, "a picture of ", width, "x", height,
              " has more than the limit of ", kMostPixels, " pixels");
}

Bitmap DecodePicture(std::string_view file, int channels) {
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const int length = std::min<size_t>(file.size(), INT_MAX);
  int width = 0;
  int height = 0;
  if (file.starts_with("BM")) {
    CheckBmp(file);
  } else if (stbi_info_from_memory(bytes, length, &width, &height, nullptr) != 0) {
    CheckPictureSize(width, height);
  }
  const std::shared_ptr<stbi_uc> pixels(
      stbi_load_from_memory(bytes, length, &width, &height, nullptr, channels), stbi_image_free);
  MRT_CHECK_FILE(pixels, "the picture is damaged or cut short (", stbi_failure_reason(), ")");
  return {width, height, {pixels.get(), static_cast<size_t>(width) * height * channels, pixels}};
}

}  // namespace mrt::media
