// PNG, JPEG and BMP files.
#pragma once

#include "cc/base/bytes.h"

namespace mrt::media {

struct Bitmap {
  int32_t width;
  int32_t height;
  Bytes pixels;  // As they are stored, without gaps.
};

bool LooksLikePicture(std::string_view file);

// Throws for more than 2^28 pixels.
void CheckPictureSize(int64_t width, int64_t height);

// `channels` is 3 for RGB, or 1 for grey.
Bitmap DecodePicture(std::string_view file, int channels);

}  // namespace mrt::media
