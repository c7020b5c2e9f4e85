#include "tools/mrt/media/wav.h"

#include <optional>

#include "cc/base/bytes.h"

namespace mrt::media {
namespace {

struct Encoding {
  bool is_float;
  size_t channels;
  size_t sample_size;
};

Encoding ReadEncoding(std::string_view chunk) {
  enum Tag : uint16_t { kPcm = 1, kFloat = 3, kExtensible = 0xfffe };
  ByteReader reader(chunk, "the WAV file's format");
  uint16_t tag = reader.Read<uint16_t>();
  const size_t channels = reader.Read<uint16_t>();
  reader.Take(8);  // Frames and bytes in a second.
  const size_t frame_size = reader.Read<uint16_t>();
  const size_t bits = reader.Read<uint16_t>();
  if (tag == kExtensible) {
    reader.Take(8);  // Its size, the valid bits and the speakers.
    tag = reader.Read<uint16_t>();
  }
  MRT_REQUIRE(tag == kPcm || tag == kFloat, kUnsupported, "the WAV file is compressed, as format ",
              tag, "; save it as PCM or as floats");
  MRT_CHECK_FILE(
      channels > 0 && frame_size % channels == 0 && bits > 0 && bits <= 8 * frame_size / channels,
      "the WAV file's frames of ", frame_size, " bytes do not hold ", channels, " samples of ",
      bits, " bits");
  const size_t size = frame_size / channels;
  MRT_REQUIRE(tag == kFloat ? size == 4 || size == 8 : size <= 4, kUnsupported, "WAV samples of ",
              8 * size, " bits cannot be read; save it as 16-bit PCM");
  return {tag == kFloat, channels, size};
}

float ReadSample(ByteReader& reader, const Encoding& encoding) {
  if (encoding.is_float)
    return encoding.sample_size == 4 ? reader.Read<float>() : reader.Read<double>();
  uint32_t high_bits = 0;
  for (const uint8_t byte : reader.Take(encoding.sample_size))
    high_bits = high_bits >> 8 | uint32_t{byte} << 24;
  if (encoding.sample_size == 1) high_bits ^= 0x80000000;  // Only these are unsigned.
  return static_cast<int32_t>(high_bits) * 0x1p-31F;
}

Sound ReadFrames(std::string_view data, const Encoding& encoding) {
  const size_t frames = data.size() / (encoding.channels * encoding.sample_size);
  std::vector<float> samples(encoding.channels * frames);
  ByteReader reader(data, "the WAV file");
  for (size_t frame = 0; frame < frames; ++frame) {
    for (size_t channel = 0; channel < encoding.channels; ++channel)
      samples[channel * frames + frame] = ReadSample(reader, encoding);
  }
  return {static_cast<int64_t>(encoding.channels), static_cast<int64_t>(frames),
          std::move(samples)};
}

// A program that writes to a pipe cannot go back to fill the sizes in. It leaves zero, or a number
// near the largest, signed or unsigned.
bool IsPlaceholder(uint64_t size) { return size == 0 || size >= 0x7ff00000; }

}  // namespace

bool LooksLikeWav(std::string_view file) {
  return (file.starts_with("RIFF") || file.starts_with("RF64")) && file.size() >= 12 &&
         file.substr(8, 4) == "WAVE";
}

Sound DecodeWav(std::string_view file) {
  ByteReader reader(file, "the WAV file");
  reader.Take(4);
  const bool finished = reader.Read<uint32_t>() == file.size() - 8;
  reader.Take(4);
  std::optional<Encoding> encoding;
  std::optional<uint64_t> wide_size;  // Of RF64's samples.
  while (true) {
    const std::string_view name = reader.Take(4);
    uint64_t size = reader.Read<uint32_t>();
    if (name == "data") {
      MRT_CHECK_FILE(encoding, "the WAV file has its samples before their format");
      size = wide_size.value_or(size);
      const bool streamed =
          IsPlaceholder(size) && (size == 0 ? !finished : size > reader.rest().size());
      return ReadFrames(streamed ? reader.rest() : reader.Take(size), *encoding);
    }
    const std::string_view chunk = reader.Take(size + size % 2);
    if (name == "fmt ") encoding = ReadEncoding(chunk);
    if (name == "ds64") {
      ByteReader sizes(chunk, "the WAV file");
      sizes.Take(sizeof(uint64_t));
      wide_size = sizes.Read<uint64_t>();
    }
  }
}

}  // namespace mrt::media
