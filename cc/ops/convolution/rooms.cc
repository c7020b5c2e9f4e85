// Joining images along their channels without a copy: convolutions make their results side by side
// in one room. Nothing here trusts that they fit, since a part that does not is simply not there.
#include "cc/ops/convolution/channels_last.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/layer/layer.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

Tensor Room(Context& context, const Tensor& image, int64_t channels, Arguments layers) {
  Dims sizes = image.sizes();
  for (size_t i = 0; i < layers.size(); ++i) {
    const Filter& filter = layers[i].AsObject().native_as<Layer>().filter;
    if (std::ssize(sizes) == filter.sliding.rank() + 1) sizes.insert(sizes.begin(), 1);
    sizes = filter.OutputSizes(filter.Over(sizes));
  }
  MRT_CHECK(sizes.size() > 2, image, " is no image");
  sizes[1] = channels;
  return EmptyChannelsLast(context, DType::kFloat32, sizes);
}

Tensor MoveInto(Context& context, const Tensor& part, const Tensor& place) {
  if (part.dtype() != place.dtype() || part.sizes() != place.sizes()) return part;
  Copy(context, part, place);
  return place;
}

Tensor JoinInRoom(Context& context, const std::vector<Tensor>& parts, const Tensor& whole) {
  int64_t channels = 0;
  for (const Tensor& part : parts) {
    if (part.rank() < 2 || part.size(1) > whole.size(1) - channels ||
        !IsSameView(part, Narrow(whole, 1, channels, part.size(1))))
      return Cat(context, parts, 1);
    channels += part.size(1);
  }
  return Narrow(whole, 1, 0, channels);
}

}  // namespace

// An image with so many channels, and the pixels that the packed layers make of the given one.
MRT_OPERATOR("mrt::room(image: Tensor, channels: int, ...) -> Tensor", Room);
// The place with a copy of the part, or the part itself if it does not fit.
MRT_OPERATOR("mrt::move_into(part: Tensor&, place: Tensor&) -> Tensor", MoveInto);
// cat(parts, 1), which is `whole` if they lie there.
MRT_OPERATOR("mrt::join(parts: List[Tensor], whole: Tensor&) -> Tensor", JoinInRoom);
MRT_BECOMES("aten::cat -> mrt::{room,move_into,join} aten::narrow");

}  // namespace mrt::ops
