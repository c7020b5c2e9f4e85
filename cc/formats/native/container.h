// What surrounds the program in a .mrt file. Numbers are little-endian.
//
//   8 bytes   kMagic
//   uint32    the format version
//   uint32    the size of the program
//   uint64    the size of the weights
//   the program, a flatbuffer, and then the weights; each starts at a multiple of kAlignment
//   uint32    the CRC-32 of all that comes before it
#pragma once

#include <span>
#include <string_view>

#include "cc/base/platform.h"

namespace mrt::native {

// As in PNG, a transfer that changes line ends or drops the high bit damages these bytes.
inline constexpr std::string_view kMagic = "\x89MRT\r\n\x1a\n";
inline constexpr uint32_t kFormatVersion = 1;
inline constexpr uint64_t kAlignment = 64;
inline constexpr uint64_t kLargestProgram = 1 << 30;

struct Sections {
  // Reads the header alone. Throws for a file that is cut short, or from a later release.
  static Sections Of(const Bytes& file);

  uint32_t version;
  Bytes program;
  Bytes weights;
};

// Reads the whole file, and throws unless it is as it was written.
void VerifyChecksum(const Bytes& file);

// Reads the file's last bytes, and throws if they were never written.
void CheckComplete(const Bytes& file);

using Progress = FunctionRef<void(int64_t done, int64_t total)>;

// Each piece of the weights starts at the next multiple of kAlignment.
void WriteSections(std::string_view program, std::span<const std::string_view> weights,
                   ByteSink sink, Progress progress);

}  // namespace mrt::native
