#include "cc/formats/stored/checksum.h"

#include <zlib.h>

#include "cc/base/interrupt.h"

namespace mrt {

// In steps: crc32 counts in 32 bits, and Android has crc32_z only from API 28.
uint32_t Checksum(std::string_view bytes, uint32_t so_far) {
  constexpr size_t kStep = 8 << 20;
  for (size_t start = 0; start < bytes.size(); start += kStep) {
    Checkpoint();
    const std::string_view step = bytes.substr(start, kStep);
    so_far = crc32(so_far, reinterpret_cast<const Bytef*>(step.data()), step.size());
  }
  return so_far;
}

}  // namespace mrt
