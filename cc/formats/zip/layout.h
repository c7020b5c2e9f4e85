// The constants of the zip format that the reader and the writer share.
#pragma once

#include <cstdint>

namespace mrt::zip {

inline constexpr uint32_t kLocalHeaderSignature = 0x04034b50;
inline constexpr uint32_t kDirectoryEntrySignature = 0x02014b50;
inline constexpr uint32_t kEndSignature = 0x06054b50;
inline constexpr uint32_t kEnd64Signature = 0x06064b50;
inline constexpr uint32_t kLocator64Signature = 0x07064b50;

inline constexpr uint16_t kStored = 0;
inline constexpr uint16_t kDeflated = 8;

// In a 32-bit field: the value is in the extra field with the tag below.
inline constexpr uint32_t kSeeZip64 = 0xffffffff;
inline constexpr uint16_t kZip64Tag = 1;

}  // namespace mrt::zip
