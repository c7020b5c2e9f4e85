#include "cc/formats/native/container.h"

#include "cc/base/arithmetic.h"
#include "cc/formats/stored/checksum.h"

namespace mrt::native {
namespace {

constexpr uint64_t kChecksumSize = sizeof(uint32_t);

uint64_t WeightsOffset(uint64_t program_size) {
  return kAlignment + RoundUp(program_size, kAlignment);
}

}  // namespace

Sections Sections::Of(const Bytes& file) {
  ByteReader header(file.view(), "the file's header");
  MRT_CHECK_FILE(header.Take(kMagic.size()) == kMagic,
                 "the file's first bytes are damaged, as by a transfer in text mode");
  const auto version = header.Read<uint32_t>();
  MRT_CHECK_FILE(version > 0, "the file has no format version");
  MRT_REQUIRE(version <= kFormatVersion, kUnsupported, "the file has format version ", version,
              ", and this release of mrt reads versions up to ", kFormatVersion,
              ". Update mrt, or convert the original model with this release");
  const auto program_size = header.Read<uint32_t>();
  const auto weights_size = header.Read<uint64_t>();
  MRT_CHECK_FILE(program_size <= kLargestProgram && weights_size <= INT64_MAX,
                 "the file's header is damaged");
  const uint64_t end = WeightsOffset(program_size) + weights_size + kChecksumSize;
  MRT_CHECK_FILE(end <= file.size(), "the file is cut short: it has ", file.size(), " of ", end,
                 " bytes");
  return {version, file.Slice(kAlignment, program_size),
          file.Slice(WeightsOffset(program_size), weights_size)};
}

void VerifyChecksum(const Bytes& file) {
  const Bytes weights = Sections::Of(file).weights;
  ByteReader reader(file.view(), "the file");
  const uint32_t found = Checksum(reader.Take(weights.data() - file.data() + weights.size()));
  MRT_CHECK_FILE(found == reader.Read<uint32_t>(),
                 "the file is damaged: its checksum does not match");
}

// A checksum of zero is one in four billion, so zeros there are space that nothing has filled yet.
void CheckComplete(const Bytes& file) {
  const Bytes weights = Sections::Of(file).weights;
  const size_t end = weights.data() - file.data() + weights.size() + kChecksumSize;
  const std::string_view tail = file.view().substr(0, end).substr(end - kAlignment);
  const size_t zeros = tail.size() - (tail.find_last_not_of('\0') + 1);
  MRT_CHECK_FILE(zeros < tail.size(),
                 "the file is incomplete: it ends in zeros, as an interrupted download leaves it");
  if (zeros >= kChecksumSize) VerifyChecksum(file);
}

void WriteSections(std::string_view program, std::span<const std::string_view> weights,
                   ByteSink sink, Progress progress) {
  uint64_t weights_size = 0;
  for (const std::string_view piece : weights) weights_size += RoundUp(piece.size(), kAlignment);
  const int64_t total = WeightsOffset(program.size()) + weights_size;

  int64_t written = 0;
  uint32_t checksum = 0;
  const auto write = [&](std::string_view bytes) {
    constexpr size_t kStep = 8 << 20;
    for (size_t start = 0; start < bytes.size(); start += kStep) {
      const std::string_view step = bytes.substr(start, kStep);
      checksum = Checksum(step, checksum);
      sink(step);
      progress(written += std::ssize(step), total);
    }
  };
  const auto write_aligned = [&](std::string_view bytes) {
    write(bytes);
    write(std::string(RoundUp(written, kAlignment) - written, '\0'));
  };

  std::string header(kMagic);
  AppendLittleEndian(header, kFormatVersion);
  AppendLittleEndian<uint32_t>(header, program.size());
  AppendLittleEndian(header, weights_size);
  write_aligned(header);
  write_aligned(program);
  for (const std::string_view piece : weights) write_aligned(piece);
  std::string trailer;
  AppendLittleEndian(trailer, checksum);
  sink(trailer);
}

}  // namespace mrt::native
