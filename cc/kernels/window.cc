#include "cc/kernels/window.h"

#include <algorithm>

namespace mrt::kernels {
namespace {

// The input that a tap joins to an output position, or -1.
int64_t Locate(const Axis& axis, bool transposed, int64_t position, int64_t tap) {
  int64_t source = axis.Source(position, tap);
  if (transposed) {
    const int64_t spread = position + axis.padding - tap * axis.dilation;
    source = spread % axis.stride == 0 ? spread / axis.stride : -1;
  }
  return axis.Contains(source) ? source : -1;
}

}  // namespace

bool Window::IsPointwise() const {
  const auto passes = [](const Axis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.padding == 0 && axis.input == axis.output;
  };
  return passes(z) && passes(y) && passes(x);
}

int64_t Window::SourceLine(int64_t line, int64_t z_tap, int64_t y_tap) const {
  const int64_t plane = line / y.output;
  const int64_t source_z = Locate(z, transposed, plane % z.output, z_tap);
  const int64_t source_y = Locate(y, transposed, line % y.output, y_tap);
  if (source_z < 0 || source_y < 0) return -1;
  return (plane / z.output * z.input + source_z) * y.input + source_y;
}

void PointAtTaps(const Window& window, const Pixels& input, int64_t first, int64_t count,
                 const void** table) {
  const Axis x = window.x;
  const bool transposed = window.transposed;
  const auto [origin, stride, padding] = input;
  for (int64_t done = 0; done < count;) {
    const int64_t line = (first + done) / x.output;
    const int64_t start = (first + done) % x.output;
    const int64_t run = std::min(count - done, x.output - start);
    const void** entries = table + done;
    for (int64_t z_tap = 0; z_tap < window.z.kernel; ++z_tap) {
      for (int64_t y_tap = 0; y_tap < window.y.kernel; ++y_tap) {
        const int64_t source_line = window.SourceLine(line, z_tap, y_tap);
        for (int64_t x_tap = 0; x_tap < x.kernel; ++x_tap, entries += count) {
          if (source_line < 0) {
            std::fill_n(entries, run, padding);
            continue;
          }
          const char* pixels = static_cast<const char*>(origin) + source_line * x.input * stride;
          const auto point = [&](int64_t i) {
            const int64_t source = Locate(x, transposed, start + i, x_tap);
            entries[i] = source < 0 ? padding : pixels + source * stride;
            return source >= 0 && !transposed;
          };
          // Between the first and the last pixel inside the line, nothing needs a test.
          int64_t begin = 0, end = run;
          while (begin < end && !point(begin)) ++begin;
          while (begin < end && !point(end - 1)) --end;
          if (begin == end) continue;
          const char* first_pixel = static_cast<const char*>(entries[begin]);
          for (int64_t i = 0; i < end - begin; ++i)
            entries[begin + i] = first_pixel + i * (x.stride * stride);
        }
      }
    }
    done += run;
  }
}

}  // namespace mrt::kernels
