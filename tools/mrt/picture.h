#pragma once

#include <string_view>

#include "tools/mrt/api.h"
#include "tools/mrt/flags.h"

namespace mrt::cli {

// A PNG, JPEG or BMP as a float32 tensor [1, channels, height, width], as torchvision's Resize,
// CenterCrop, ToTensor and Normalize would give it. A photograph is first turned upright.
Value ReadPicture(std::string_view file, const PictureFlags& flags);

}  // namespace mrt::cli
