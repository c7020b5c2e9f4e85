// Where a convolution or a pooling reads.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mrt::kernels {

// Tap k of output o reads input o * stride - padding + k * dilation, if that lies inside.
struct Axis {
  int64_t Source(int64_t position, int64_t tap) const {
    return position * stride - padding + tap * dilation;
  }
  bool Contains(int64_t source) const { return source >= 0 && source < input; }

  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;
};

// Always three axes: fewer dimensions leave the first ones at their defaults. Pixels, lines and
// taps are numbered in row-major order, the first two through the whole batch.
struct Window {
  int64_t taps() const { return z.kernel * y.kernel * x.kernel; }
  int64_t input_pixels() const { return batch * z.input * y.input * x.input; }
  int64_t output_lines() const { return batch * z.output * y.output; }
  int64_t output_pixels() const { return output_lines() * x.output; }

  // Whether each output pixel reads the input pixel of its own number and no other.
  bool IsPointwise() const;

  // The input line that an output line reads at a tap of z and y, or -1 in the padding.
  int64_t SourceLine(int64_t line, int64_t z_tap, int64_t y_tap) const;

  int64_t batch = 1;
  Axis z, y, x;

  // Swaps the roles: tap k of input i then adds to output i * stride - padding + k * dilation.
  bool transposed = false;
};

// A channels-last image of any element type.
struct Pixels {
  const void* first;
  int64_t stride;       // In bytes.
  const void* padding;  // The pixel that lies everywhere outside the image.
};

// Sets table[tap * count + i] to the pixel that the tap reads for output pixel `first + i`.
void PointAtTaps(const Window& window, const Pixels& input, int64_t first, int64_t count,
                 const void** table);

// Sets `lines` to the input line, or null, that an output line reads at each tap of z and y.
template <typename T>
void PointAtLines(const Window& window, int64_t line, const T* input, int64_t pixel_stride,
                  const T** lines) {
  for (int64_t z_tap = 0; z_tap < window.z.kernel; ++z_tap) {
    for (int64_t y_tap = 0; y_tap < window.y.kernel; ++y_tap) {
      const int64_t source = window.SourceLine(line, z_tap, y_tap);
      *lines++ = source < 0 ? nullptr : input + source * window.x.input * pixel_stride;
    }
  }
}

}  // namespace mrt::kernels
