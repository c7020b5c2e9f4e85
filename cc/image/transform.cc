#include "cc/image/transform.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "cc/base/function_ref.h"
#include "cc/image/pixel_rows.h"
#include "cc/image/taps.h"
#include "cc/kernels/layout.h"

namespace mrt::image {
namespace {

// Beyond this, the weights of a filter that spans a whole side would round to nothing.
constexpr int64_t kLongestSide = 1 << 20;
constexpr int64_t kMostPixels = 1 << 28;

void CheckSides(const char* what, Size size) {
  const auto [shorter, longer] = std::minmax(size.width, size.height);
  MRT_CHECK(shorter > 0 && longer <= kLongestSide, what, " is ", size.width, "x", size.height,
            ", but each side must be from 1 to ", kLongestSide);
}

std::vector<Pixel> NewPixels(Size size, Pixel fill = {}) {
  MRT_REQUIRE(size.width * size.height <= kMostPixels, kLimitExceeded, "scaling the image takes ",
              size.width, "x", size.height, " pixels, more than the limit of ", kMostPixels);
  return std::vector<Pixel>(size.width * size.height, fill);
}

bool IsSideways(const Image& image) { return image.quarter_turns % 2 != 0; }

Rectangle RegionOf(const Image& image, const Transform& transform) {
  CheckSides("the image", {image.width, image.height});
  const int64_t width = IsSideways(image) ? image.height : image.width;
  const int64_t height = IsSideways(image) ? image.width : image.height;
  const Rectangle region = transform.region.value_or(Rectangle{0, 0, width, height});
  CheckSides("the region", {region.width, region.height});
  MRT_CHECK(region.left >= 0 && region.left <= width - region.width && region.top >= 0 &&
                region.top <= height - region.height,
            "the region of ", region.width, "x", region.height, " at (", region.left, ", ",
            region.top, ") is not inside the upright image of ", width, "x", height);
  return region;
}

// The free side rounds down for a crop, as in torchvision, and to the nearest for a letterbox.
Size Scale(Size from, Fit fit, Size box) {
  if (fit == Fit::kStretch) return box;
  const auto in_proportion = [&](int64_t side, int64_t scaled, int64_t original) {
    return std::max<int64_t>((side * scaled + (fit == Fit::kCrop ? 0 : original / 2)) / original,
                             1);
  };
  const bool wider = from.width * box.height > from.height * box.width;
  if (wider == (fit == Fit::kCrop))
    return {in_proportion(from.width, box.height, from.height), box.height};
  return {box.width, in_proportion(from.height, box.width, from.width)};
}

// As torchvision's CenterCrop, which rounds a crop's half pixel to even.
int64_t CentredStart(int64_t length, int64_t room) {
  return length <= room ? (room - length) / 2 : -std::llrint((length - room) / 2.0);
}

// Calls emit(i, pixels) for each output of `across`, with a pixel for each output of `along`.
// Each pass rounds to bytes, so their order shows in the result.
void Resample(const Image& image, Taps along, const Taps& across, bool along_first,
              FunctionRef<void(int64_t, const Pixel*)> emit) {
  const std::vector<int32_t> along_fractions = along.Fractions();
  const std::vector<int32_t> across_fractions = across.Fractions();
  PixelRows source(image, along.Compact(along_fractions.empty() || !PixelRows::IsPacked(image)));
  std::vector<Pixel> wide(source.width());
  std::vector<Pixel> result(along.count());
  const auto blend_along = [&](const Pixel* from, Pixel* to) {
    kernels::BlendAlongRow(from, along.firsts.data(), along.weights.data(), along.width,
                           along.count(), to);
    return to;
  };
  const auto produce = [&](int32_t y, Pixel* to) -> const Pixel* {
    if (!along_first) return source.Read(y, to);
    if (along_fractions.empty()) return blend_along(source.Read(y, wide.data()), to);
    const auto [first, step] = source.ReadLoosely(y, wide.data());
    kernels::InterpolateAlongRow(first, step, along.firsts.data(), along_fractions.data(),
                                 along.count(), to);
    return to;
  };

  // Neighbouring outputs share rows, so the latest are kept in a ring.
  const int32_t taps = across.width;
  const int64_t width = along_first ? along.count() : source.width();
  std::vector<Pixel> ring = NewPixels({width, taps});
  std::vector<std::pair<int32_t, const Pixel*>> kept(taps, {-1, nullptr});
  const auto row_at = [&](int32_t y) {
    auto& [kept_y, row] = kept[y % taps];
    if (std::exchange(kept_y, y) != y) row = produce(y, &ring[y % taps * width]);
    return row;
  };

  std::vector<const Pixel*> rows(taps);
  for (int64_t i = 0; i < across.count(); ++i) {
    for (int32_t tap = 0; tap < taps; ++tap) rows[tap] = row_at(across.firsts[i] + tap);
    Pixel* blended = along_first ? result.data() : wide.data();
    if (across_fractions.empty()) {
      kernels::BlendRows(rows.data(), &across.weights[i * taps], taps, width, blended);
    } else {
      kernels::InterpolateRows(rows[0], rows[1], across_fractions[i], width, blended);
    }
    emit(i, along_first ? blended : blend_along(blended, result.data()));
  }
}

// The picture that the tensor is to hold, with its channels in the order of PixelRows.
std::vector<Pixel> Draw(const Image& image, const Transform& transform, Size size) {
  const Rectangle region = RegionOf(image, transform);
  const Rectangle place = Place(image, transform, size);
  const auto taps = [&](Interval source, Interval scaled, int64_t room) {
    return Taps(transform.filter, source, scaled.length,
                {std::max<int64_t>(-scaled.start, 0), std::min(scaled.length, room)});
  };
  Taps horizontal = taps({region.left, region.width}, {place.left, place.width}, size.width);
  Taps vertical = taps({region.top, region.height}, {place.top, place.height}, size.height);

  // Turning and mirroring only change which stored pixels the taps name.
  const bool sideways = IsSideways(image);
  if ((image.quarter_turns == 1 || image.quarter_turns == 2) != image.mirror)
    horizontal.Reflect(sideways ? image.height : image.width);
  if (image.quarter_turns >= 2) vertical.Reflect(sideways ? image.width : image.height);

  Pixel padding = {{transform.padding[0], transform.padding[1], transform.padding[2]}};
  if (image.format == Format::kBgra) std::swap(padding.channels[0], padding.channels[2]);
  std::vector<Pixel> canvas = NewPixels(size, padding);
  Pixel* const corner =
      &canvas[std::max<int64_t>(place.top, 0) * size.width + std::max<int64_t>(place.left, 0)];
  if (sideways) {
    // It is faster to blend along the stored rows first, but PIL begins with the upright ones.
    const bool along_first = transform.filter != Filter::kAntialiased;
    const int64_t height = vertical.count();
    std::vector<Pixel> columns = NewPixels({height, horizontal.count()});
    Resample(image, vertical, horizontal, along_first, [&](int64_t x, const Pixel* column) {
      std::copy_n(column, height, &columns[x * height]);
    });
    // It only moves the four bytes.
    kernels::Transpose(reinterpret_cast<const float*>(columns.data()), height, horizontal.count(),
                       height, reinterpret_cast<float*>(corner), size.width);
  } else {
    Resample(image, horizontal, vertical, true, [&](int64_t y, const Pixel* row) {
      std::copy_n(row, horizontal.count(), corner + y * size.width);
    });
  }
  return canvas;
}

// Leaves BT.601's luma in each pixel's first channel.
void MakeGray(std::vector<Pixel>& canvas, int red) {
  for (auto& [levels] : canvas)
    levels[0] = (19595 * levels[red] + 38470 * levels[1] + 7471 * levels[2 - red] + 0x8000) >> 16;
}

// A tensor's dimensions, by meaning.
struct Dimensions {
  int64_t channel;
  int64_t y;
  int64_t x;
};

Dimensions CheckedDimensions(const Tensor& tensor, const Transform& transform) {
  const Dimensions dims = transform.channels_last ? Dimensions{-1, -3, -2} : Dimensions{-3, -2, -1};
  MRT_CHECK(
      (tensor.rank() == 3 || (tensor.rank() == 4 && tensor.size(0) == 1)) &&
          (tensor.size(dims.channel) == 1 || tensor.size(dims.channel) == 3),
      "an image needs a tensor of shape ",
      transform.channels_last ? "[1, height, width, channels]" : "[1, channels, height, width]",
      " with 1 or 3 channels, not ", tensor);
  MRT_CHECK(tensor.dtype() == DType::kFloat32 || tensor.dtype() == DType::kUInt8,
            "an image needs a float32 or uint8 tensor, not ", tensor);
  MRT_CHECK(tensor.IsDense(), "an image needs a tensor whose elements have no gaps or overlaps");
  MRT_CHECK(transform.normalized_channels <= tensor.size(dims.channel),
            "there are 3 means and deviations for the 1 channel of ", tensor);
  const Transform plain;
  MRT_CHECK(tensor.dtype() == DType::kFloat32 ||
                (transform.mean == plain.mean && transform.deviation == plain.deviation),
            "a mean and a deviation need a float32 tensor, not ", tensor);
  return dims;
}

// Calls fill(y, row) for each row of a channel. `row` has no gaps, even if the tensor's does.
template <typename T>
void FillChannel(const Tensor& tensor, Dimensions dims, int channel, const auto& fill) {
  T* const plane = tensor.mutable_data<T>() + channel * tensor.stride(dims.channel);
  const int64_t height = tensor.size(dims.y);
  const int64_t row_stride = tensor.stride(dims.y);
  const int64_t step = tensor.stride(dims.x);
  std::vector<T> gapless(step == 1 ? 0 : tensor.size(dims.x));
  for (int64_t y = 0; y < height; ++y) {
    T* const row = plane + y * row_stride;
    fill(y, step == 1 ? row : gapless.data());
    for (int64_t x = 0; const T element : gapless) row[x++ * step] = element;
  }
}

}  // namespace

Rectangle Place(const Image& image, const Transform& transform, Size tensor) {
  const Rectangle region = RegionOf(image, transform);
  const Size box = transform.box.value_or(tensor);
  CheckSides("the tensor", tensor);
  CheckSides("the size to fit the image to", box);
  const auto [width, height] = Scale({region.width, region.height}, transform.fit, box);
  return {CentredStart(width, tensor.width), CentredStart(height, tensor.height), width, height};
}

void ToTensor(const Image& image, const Transform& transform, const Tensor& tensor) {
  const Dimensions dims = CheckedDimensions(tensor, transform);
  const int64_t width = tensor.size(dims.x);
  std::vector<Pixel> canvas = Draw(image, transform, {width, tensor.size(dims.y)});
  const int64_t channels = tensor.size(dims.channel);
  const bool stored_blue_first = image.format == Format::kBgra;
  if (channels == 1) MakeGray(canvas, stored_blue_first ? 2 : 0);
  const bool reversed = channels == 3 && stored_blue_first != transform.blue_first;
  for (int channel = 0; channel < channels; ++channel) {
    const int source = reversed ? 2 - channel : channel;
    const int own = channel % transform.normalized_channels;
    if (tensor.dtype() == DType::kUInt8) {
      FillChannel<uint8_t>(tensor, dims, channel, [&](int64_t y, uint8_t* row) {
        for (const Pixel& pixel : std::span(&canvas[y * width], width))
          *row++ = pixel.channels[source];
      });
    } else {
      FillChannel<float>(tensor, dims, channel, [&](int64_t y, float* row) {
        kernels::NormalizeChannel(&canvas[y * width], width, source, transform.mean[own],
                                  transform.deviation[own], row);
      });
    }
  }
}

}  // namespace mrt::image
