#include "cc/formats/megengine/type_hash.h"

#include <bit>

#include "cc/base/bytes.h"

namespace mrt::megengine {
namespace {

constexpr uint64_t kSeed = 20160701;
constexpr uint64_t kPrime1 = 0x9e3779b185ebca87, kPrime2 = 0xc2b2ae3d27d4eb4f,
                   kPrime3 = 0x165667b19e3779f9, kPrime4 = 0x85ebca77c2b2ae63,
                   kPrime5 = 0x27d4eb2f165667c5;

uint64_t Mix(uint64_t lane, uint64_t word) {
  return std::rotl(lane + word * kPrime2, 31) * kPrime1;
}

uint64_t HashStripes(ByteReader& reader) {
  uint64_t lanes[] = {kSeed + kPrime1 + kPrime2, kSeed + kPrime2, kSeed, kSeed - kPrime1};
  while (reader.rest().size() >= sizeof lanes) {
    for (uint64_t& lane : lanes) lane = Mix(lane, reader.Read<uint64_t>());
  }
  uint64_t hash = std::rotl(lanes[0], 1) + std::rotl(lanes[1], 7) + std::rotl(lanes[2], 12) +
                  std::rotl(lanes[3], 18);
  for (const uint64_t lane : lanes) hash = (hash ^ Mix(0, lane)) * kPrime1 + kPrime4;
  return hash;
}

}  // namespace

uint64_t TypeHash(std::string_view text) {
  ByteReader reader(text, "a name");
  uint64_t hash = (text.size() >= 32 ? HashStripes(reader) : kSeed + kPrime5) + text.size();
  while (reader.rest().size() >= 8)
    hash = std::rotl(hash ^ Mix(0, reader.Read<uint64_t>()), 27) * kPrime1 + kPrime4;
  if (reader.rest().size() >= 4)
    hash = std::rotl(hash ^ reader.Read<uint32_t>() * kPrime1, 23) * kPrime2 + kPrime3;
  for (const uint8_t byte : reader.rest()) hash = std::rotl(hash ^ byte * kPrime5, 11) * kPrime1;
  hash = (hash ^ hash >> 33) * kPrime2;
  hash = (hash ^ hash >> 29) * kPrime3;
  return hash ^ hash >> 32;
}

}  // namespace mrt::megengine
