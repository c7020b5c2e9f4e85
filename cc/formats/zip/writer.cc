#include "cc/formats/zip/writer.h"

#include <algorithm>

#include "cc/formats/stored/checksum.h"
#include "cc/formats/zip/layout.h"

namespace mrt::zip {
namespace {

constexpr uint16_t kVersionWithZip64 = 45;
constexpr uint16_t kUtf8NamesFlag = 0x800;
constexpr uint32_t kFirstOf1980 = 0x00210000;
constexpr uint16_t kPaddingTag = 0x4246;  // "FB", as PyTorch pads.
constexpr size_t kAlignment = 64;

template <typename... Fields>
std::string Pack(Fields... fields) {
  std::string out;
  (AppendLittleEndian(out, fields), ...);
  return out;
}

uint32_t Narrow(uint64_t value) { return std::min<uint64_t>(value, kSeeZip64); }

// The extra field for those of the values that 32 bits cannot hold.
std::string Zip64Field(std::initializer_list<uint64_t> values) {
  std::string wide;
  for (const uint64_t value : values) {
    if (value >= kSeeZip64) AppendLittleEndian(wide, value);
  }
  return wide.empty() ? wide : Pack(kZip64Tag, static_cast<uint16_t>(wide.size())) + wide;
}

}  // namespace

void Writer::Emit(std::string_view bytes) {
  sink_(bytes);
  offset_ += bytes.size();
}

void Writer::Add(std::string_view name, std::string_view contents) {
  const uint64_t size = contents.size();
  const uint32_t checksum = Checksum(contents);
  const std::string common =
      Pack(kVersionWithZip64, kUtf8NamesFlag, kStored, kFirstOf1980, checksum, Narrow(size),
           Narrow(size), static_cast<uint16_t>(name.size()));

  std::string extra = Zip64Field({size, size, offset_});
  directory_ += Concat(Pack(kDirectoryEntrySignature, kVersionWithZip64), common,
                       Pack(static_cast<uint16_t>(extra.size())), std::string(10, '\0'),
                       Pack(Narrow(offset_)), name, extra);
  ++count_;

  extra = Zip64Field({size, size});
  const uint64_t unpadded = offset_ + 4 + common.size() + 2 + name.size() + extra.size() + 4;
  const auto padding = static_cast<uint16_t>(-unpadded % kAlignment);
  extra += Pack(kPaddingTag, padding) + std::string(padding, '\0');
  Emit(Concat(Pack(kLocalHeaderSignature), common, Pack(static_cast<uint16_t>(extra.size())), name,
              extra));
  Emit(contents);
}

void Writer::Finish() {
  const uint64_t start = offset_;
  const uint64_t size = directory_.size();
  const auto count16 = static_cast<uint16_t>(std::min<uint64_t>(count_, UINT16_MAX));
  Emit(directory_);
  Emit(Pack(kEnd64Signature, uint64_t{44}, kVersionWithZip64, kVersionWithZip64, uint64_t{0},
            count_, count_, size, start));
  Emit(Pack(kLocator64Signature, uint32_t{0}, start + size, uint32_t{1}));
  Emit(
      Pack(kEndSignature, uint32_t{0}, count16, count16, Narrow(size), Narrow(start), uint16_t{0}));
}

}  // namespace mrt::zip
