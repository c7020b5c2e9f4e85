#pragma once

#include <string_view>

namespace mrt::media {

// What makes a picture upright: a clockwise turn, and then a swap of left and right.
struct Orientation {
  int degrees = 0;
  bool mirror = false;

  bool operator==(const Orientation&) const = default;
};

// Cameras store pixels as the sensor lay, and note the turn in a JPEG's or a PNG's Exif record.
// One that is absent or damaged means no turn.
Orientation ReadOrientation(std::string_view file);

}  // namespace mrt::media
