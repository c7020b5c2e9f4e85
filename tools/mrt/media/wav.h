// WAV files of integers or floats.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace mrt::media {

struct Sound {
  int64_t channels;
  int64_t frames;
  std::vector<float> samples;  // [channels][frames]. Integers are scaled to lie from -1 to 1.
};

bool LooksLikeWav(std::string_view file);

Sound DecodeWav(std::string_view file);

}  // namespace mrt::media
