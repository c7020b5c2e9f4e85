#include "tools/mrt/media/exif.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

namespace mrt::media {
namespace {

constexpr std::string_view kExifMark("Exif\0\0", 6);

// As much of the range as there is.
std::string_view Part(std::string_view bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
  bytes.remove_prefix(std::min<uint64_t>(offset, bytes.size()));
  return bytes.substr(0, std::min<uint64_t>(size, bytes.size()));
}

uint64_t Number(std::string_view bytes, bool little_endian = false) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    value = value << 8 | static_cast<uint8_t>(bytes[little_endian ? bytes.size() - 1 - i : i]);
  return value;
}

// A segment is 0xff, a marker, a length that counts itself, and the contents.
std::string_view ExifOfJpeg(std::string_view file) {
  constexpr char kApplication1 = '\xe1';
  constexpr char kStartOfScan = '\xda';
  for (file = Part(file, 2); file.size() > 4 && file[0] == '\xff' && file[1] != kStartOfScan;) {
    const uint64_t size = Number(Part(file, 2, 2));
    const std::string_view contents = Part(Part(file, 2, size), 2);
    if (file[1] == kApplication1 && contents.starts_with(kExifMark)) return contents;
    const bool is_filler = file[1] == '\xff';
    file = Part(file, is_filler ? 1 : 2 + size);
  }
  return {};
}

// A chunk is a length, a name, the contents and a checksum. This one may follow the pixels.
std::string_view ExifOfPng(std::string_view file) {
  for (file = Part(file, 8); !file.empty() && Part(file, 4, 4) != "IEND";) {
    const uint64_t size = Number(Part(file, 0, 4));
    if (Part(file, 4, 4) == "eXIf") return Part(file, 8, size);
    file = Part(file, 12 + size);
  }
  return {};
}

// The record is a TIFF file, whose first directory has entries of a tag, a type, a count and a
// value.
uint64_t OrientationTag(std::string_view tiff) {
  constexpr uint64_t kTag = 0x112;
  constexpr uint64_t kLongType = 4;
  const auto read = [&](uint64_t offset, uint64_t size) {
    return Number(Part(tiff, offset, size), tiff.starts_with("II"));
  };
  const uint64_t directory = read(4, 4);
  for (uint64_t entry = 0; entry < read(directory, 2); ++entry) {
    const uint64_t at = directory + 2 + 12 * entry;
    if (read(at, 2) == kTag) return read(at + 8, read(at + 2, 2) == kLongType ? 4 : 2);
  }
  return 0;
}

}  // namespace

Orientation ReadOrientation(std::string_view file) {
  constexpr Orientation kByTag[] = {{},         {},          {0, true},   {180, false}, {180, true},
                                    {90, true}, {90, false}, {270, true}, {270, false}};
  std::string_view exif = file.starts_with("\x89PNG")    ? ExifOfPng(file)
                          : file.starts_with("\xff\xd8") ? ExifOfJpeg(file)
                                                         : "";
  if (exif.starts_with(kExifMark)) exif.remove_prefix(kExifMark.size());
  const uint64_t tag = OrientationTag(exif);
  return kByTag[tag < std::size(kByTag) ? tag : 0];
}

}  // namespace mrt::media
