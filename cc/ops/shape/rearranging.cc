// Copies whose elements are repeated or put in another order.
#include <algorithm>

#include "cc/kernels/layout.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor Repeat(Context& context, const Tensor& self, const Dims& repeats) {
  MRT_CHECK(std::ssize(repeats) >= self.rank(), "repeats ", repeats,
            " must cover every dimension of ", self);
  Tensor source = self;
  while (source.rank() < std::ssize(repeats)) source = Unsqueeze(source, 0);
  Dims shape = source.sizes();
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    MRT_CHECK(repeats[dim] >= 0, "repeats ", repeats, " are negative");
    shape[dim] = CheckedMul(shape[dim], repeats[dim]);
  }
  Tensor result = NewEmpty(context, self, shape);
  if (result.numel() == 0) return result;
  // The repetitions become leading dimensions, over which the source broadcasts.
  Tensor tiles = result.View(source.sizes(), result.strides(), 0);
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    if (repeats[dim] == 1) continue;
    Dims sizes = tiles.sizes();
    Dims strides = tiles.strides();
    sizes.insert(sizes.begin(), repeats[dim]);
    strides.insert(strides.begin(), source.sizes()[dim] * result.strides()[dim]);
    tiles = result.View(sizes, strides, 0);
  }
  Copy(context, source, tiles);
  return result;
}

Tensor Tile(Context& context, const Tensor& self, Dims repeats) {
  while (std::ssize(repeats) < self.rank()) repeats.insert(repeats.begin(), 1);
  return Repeat(context, self, repeats);
}

Tensor Rot90(Context& context, const Tensor& self, int64_t turns, const Dims& dims) {
  MRT_CHECK(dims.size() == 2, "a rotation needs two dimensions, not ", dims);
  WrapDistinctDims(dims, self.rank());
  const int64_t quarter = FloorMod(turns, 4);
  if (quarter == 0) return Clone(context, self, MemoryFormat::kRowMajor);
  if (quarter == 2) return Flip(context, self, dims);
  return Transpose(Flip(context, self, {dims[quarter == 1 ? 1 : 0]}), dims[0], dims[1]);
}

// Views [..., C * r * r, H, W] as [..., C, H, r, W, r].
Tensor PixelsInChannels(const Tensor& deep, int64_t factor) {
  const int64_t area = CheckedMul(factor, factor);
  MRT_CHECK(deep.size(-3) % area == 0, "the channels of ", deep, " do not divide by ", area);
  const Tensor split = Unflatten(deep, -3, {deep.size(-3) / area, factor, factor});
  return MoveDim(MoveDim(split, -3, -1), -4, -3);
}

// Views [..., C, H * r, W * r] likewise.
Tensor PixelsInSpace(const Tensor& wide, int64_t factor) {
  MRT_CHECK(wide.size(-2) % factor == 0 && wide.size(-1) % factor == 0, "the height and width of ",
            wide, " do not divide by ", factor);
  const Tensor rows = Unflatten(wide, -2, {wide.size(-2) / factor, factor});
  return Unflatten(rows, -1, {wide.size(-1) / factor, factor});
}

// PyTorch's kernels for these rearrangements keep an image channels-last, but take no quantized
// one.
MemoryFormat ShuffledFormat(const Tensor& self) {
  return IsQuantized(self.dtype()) ? MemoryFormat::kRowMajor : self.SuggestedFormat();
}

template <bool kToSpace>
Tensor ShufflePixels(Context& context, const Tensor& self, int64_t factor) {
  MRT_CHECK(self.rank() >= 3 && factor > 0, "cannot shuffle the pixels of ", self, " by ", factor);
  const Tensor from = kToSpace ? PixelsInChannels(self, factor) : PixelsInSpace(self, factor);
  Dims shape = self.sizes();
  int64_t* image = shape.end() - 3;
  image[0] = kToSpace ? from.size(-5) : from.size(-5) * factor * factor;
  image[1] = from.size(-4) * (kToSpace ? factor : 1);
  image[2] = from.size(-2) * (kToSpace ? factor : 1);
  Tensor result = NewEmpty(context, self, shape, ShuffledFormat(self));
  Copy(context, from, kToSpace ? PixelsInSpace(result, factor) : PixelsInChannels(result, factor));
  return result;
}

template <bool kNative>
Tensor ShuffleChannels(Context& context, const Tensor& self, int64_t groups) {
  MRT_CHECK(self.rank() > 2 && groups > 0 && self.size(1) % groups == 0, "the channels of ", self,
            " cannot be shuffled in ", groups, " groups");
  const int64_t members = self.size(1) / groups;
  Tensor result = NewEmpty(context, self, self.sizes(),
                           kNative ? ShuffledFormat(self) : self.SuggestedFormat());
  if (self.dtype() == DType::kFloat32 && self.rank() == 4 && self.numel() > 0 &&
      self.IsContiguous(MemoryFormat::kChannelsLast) &&
      result.IsContiguous(MemoryFormat::kChannelsLast)) {
    const int64_t channels = self.size(1);
    const float* const from = self.data<float>();
    float* const to = result.mutable_data<float>();
    const auto shuffle = [=](int64_t begin, int64_t end) {
      for (int64_t i = begin * channels; i < end * channels; i += channels)
        kernels::Transpose(from + i, members, groups, members, to + i, groups);
    };
    context.threads().ParallelRanges(self.numel() / channels, 1 + (1 << 14) / channels, shuffle);
    return result;
  }
  Copy(context, Transpose(Unflatten(self, 1, {groups, members}), 1, 2),
       Unflatten(result, 1, {members, groups}));
  return result;
}

}  // namespace

Tensor Flip(Context& context, const Tensor& self, const Dims& dims) {
  const Dims flipped = WrapDistinctDims(dims, self.rank());
  if (self.rank() == 0 || self.numel() == 0) return Clone(context, self);
  Tensor result = self.IsDense() ? self : Clone(context, self);
  // A pass for each set of dimensions that are neighbours in memory.
  int64_t count = 1, size = self.element_size();
  const auto reverse = [&] {
    const Tensor from = std::exchange(result, context.EmptyLike(self, self.dtype()));
    const auto* source = reinterpret_cast<const uint8_t*>(from.bytes());
    auto* const target = reinterpret_cast<uint8_t*>(result.mutable_bytes());
    const int64_t run = count * size;
    context.threads().ParallelRanges(
        self.numel() * self.element_size() / run, DivideRoundingUp(1 << 17, run),
        [&](int64_t begin, int64_t end) {
          kernels::ReverseRuns(source + begin * run, target + begin * run, end - begin, count,
                               size);
        });
    size *= std::exchange(count, 1);
  };
  const Dims order = MemoryOrder(result.sizes(), result.strides());
  for (size_t i = order.size(); i-- > 0;) {
    const int64_t length = self.size(order[i]);
    if (length == 1 || std::ranges::count(flipped, order[i]) > 0) {
      count *= length;
      continue;
    }
    if (count > 1) reverse();
    size *= length;
  }
  if (count > 1) reverse();
  return IsSameView(result, self) ? Clone(context, self) : result;
}

Tensor Roll(Context& context, const Tensor& self, const Dims& shifts, const Dims& dims) {
  if (dims.empty() && shifts.size() == 1) {
    return Reshape(context, Roll(context, Flatten(context, self), shifts, {0}), self.sizes());
  }
  MRT_CHECK(!shifts.empty() && shifts.size() == dims.size(), "shifts ", shifts,
            " do not go with dimensions ", dims);
  Tensor rolled = self;
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t size = self.size(dims[i]);
    const int64_t cut = size == 0 ? 0 : size - FloorMod(shifts[i], size);
    rolled =
        Cat(context, {Slice(rolled, dims[i], cut, size), Slice(rolled, dims[i], 0, cut)}, dims[i]);
  }
  return rolled;
}

MRT_OPERATOR("aten::repeat", Repeat);
MRT_OPERATOR("aten::tile", Tile);
MRT_OPERATOR("aten::flip", Flip);
MRT_OPERATOR("aten::roll", Roll);
MRT_OPERATOR("aten::rot90", Rot90);
MRT_OPERATOR("aten::pixel_shuffle", ShufflePixels<true>);
MRT_OPERATOR("aten::pixel_unshuffle", ShufflePixels<false>);
MRT_OPERATOR("aten::channel_shuffle", ShuffleChannels<false>);
MRT_OPERATOR("aten::native_channel_shuffle", ShuffleChannels<true>);

MRT_OPERATOR("aten::fliplr",
             [](Context& context, const Tensor& self) { return Flip(context, self, {1}); });

MRT_OPERATOR("aten::flipud", [](Context& context, const Tensor& self) {
  MRT_CHECK(self.rank() > 0, "a 0-d tensor has no rows to flip");
  return Flip(context, self, {0});
});

MRT_FACTS("aten::{flip,roll,channel_shuffle}", LikeFirst);
MRT_FACTS("aten::pixel_{,un}shuffle", KeepsRank);
MRT_FACTS("aten::{repeat,tile}", KeepsDType);

MRT_IDENTITY(
    "pixel_shuffle(x, n) := reshape(permute(reshape(x, [-1, floordiv(size(x, 1), n * n), n, n, "
    "size(x, 2), size(x, 3)]), [0, 1, 4, 2, 5, 3]), [-1, floordiv(size(x, 1), n * n), size(x, 2) * "
    "n, size(x, 3) * n]) where dim(x) == 4");
MRT_IDENTITY(
    "pixel_unshuffle(x, n) := reshape(permute(reshape(x, [-1, size(x, 1), floordiv(size(x, 2), n), "
    "n, floordiv(size(x, 3), n), n]), [0, 1, 3, 5, 2, 4]), [-1, size(x, 1) * n * n, "
    "floordiv(size(x, 2), n), floordiv(size(x, 3), n)]) where dim(x) == 4");
MRT_IDENTITY(
    "channel_shuffle(x, n) := reshape(transpose(reshape(x, [-1, n, floordiv(size(x, 1), n), "
    "size(x, 2), size(x, 3)]), 1, 2), [-1, size(x, 1), size(x, 2), size(x, 3)]) where dim(x) == 4");
MRT_IDENTITY(
    "{view.default,reshape}(transpose({view.default,reshape}(x, s), 1, 2), t) => "
    "channel_shuffle(x, "
    "s[1]) where len(s) == 5 and len(t) == 4 and dim(x) == 4 and s[1] > 1 and s[0] == size(x, 0) "
    "and "
    "s[3] == size(x, 2) and s[4] == size(x, 3) and t[0] == s[0] and t[2] == s[3] and t[3] == s[4]");

}  // namespace mrt::ops
