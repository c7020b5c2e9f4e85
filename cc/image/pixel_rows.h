#pragma once

#include <vector>

#include "cc/image/image.h"
#include "cc/image/pixels.h"

namespace mrt::image {

using kernels::Pixel;

// Reads some columns of an image as it is stored, in any format. Blue comes first in the pixels of
// a BGRA image, and red in all others.
class PixelRows {
 public:
  // Throws unless the image lies inside its planes.
  PixelRows(const Image& image, std::vector<int32_t> columns);

  // Whether it has colour pixels without gaps, in which a run of any length is read at no cost.
  static bool IsPacked(const Image& image);

  int64_t width() const { return std::ssize(columns_); }

  // Returns the image's own memory if that will do, or else fills `spare`.
  const Pixel* Read(int64_t y, Pixel* spare);

  // As Read, but RGB may stay as it is too. Eight bytes can be read at any pixel but the last.
  struct Run {
    const uint8_t* first;
    int64_t step;
  };
  Run ReadLoosely(int64_t y, Pixel* spare);

 private:
  const Pixel* ReadYuv(int64_t y, Pixel* to);

  Format format_;
  const kernels::YuvMatrix& matrix_;
  int64_t height_;
  std::vector<int32_t> columns_;
  bool in_place_;    // The columns have no gaps between them in the first plane.
  Plane planes_[3];  // With their strides filled in, and U and V apart.

  std::vector<uint8_t> samples_;  // A row each of Y, U and V.
  int64_t chroma_row_ = -1;       // Which U and V those are.
};

}  // namespace mrt::image
