// Stands in for image.cc in a selective build, where even its setters would cost kilobytes. The
// symbols stay, since the bindings link to all of mrt.h.
#include "c_api/mrt.h"

namespace {

mrt_status Lacking() {
  return mrt_fail(MRT_ERROR_UNSUPPORTED,
                  "this selective build of mrt lacks that feature. Set images = True in its "
                  "mrt_selection, and build it again");
}

template <typename Handle>
mrt_status Lacking(Handle** handle) {
  if (handle) *handle = nullptr;
  return Lacking();
}

}  // namespace

mrt_status mrt_image_new(mrt_pixel_format, int32_t, int32_t, mrt_image** image) {
  return Lacking(image);
}
mrt_status mrt_transform_new(mrt_transform** transform) { return Lacking(transform); }
void mrt_image_release(mrt_image*) {}
void mrt_transform_release(mrt_transform*) {}

mrt_status mrt_image_set_plane(mrt_image*, int32_t, const void*, size_t, size_t, size_t) {
  return Lacking();
}
mrt_status mrt_image_set_orientation(mrt_image*, int32_t, bool) { return Lacking(); }
mrt_status mrt_image_set_yuv_encoding(mrt_image*, mrt_yuv_encoding) { return Lacking(); }
mrt_status mrt_transform_set_region(mrt_transform*, int32_t, int32_t, int32_t, int32_t) {
  return Lacking();
}
mrt_status mrt_transform_set_fit(mrt_transform*, mrt_fit, int32_t, int32_t) { return Lacking(); }
mrt_status mrt_transform_set_filter(mrt_transform*, mrt_filter) { return Lacking(); }
mrt_status mrt_transform_set_padding(mrt_transform*, int32_t) { return Lacking(); }
mrt_status mrt_transform_set_normalization(mrt_transform*, const float*, const float*, size_t) {
  return Lacking();
}
mrt_status mrt_transform_set_channels(mrt_transform*, bool, bool) { return Lacking(); }
mrt_status mrt_image_to_tensor(const mrt_image*, const mrt_transform*, mrt_value*) {
  return Lacking();
}
mrt_status mrt_image_placement(const mrt_image*, const mrt_transform*, int32_t, int32_t, int64_t*,
                               int64_t*, int64_t*, int64_t*) {
  return Lacking();
}
