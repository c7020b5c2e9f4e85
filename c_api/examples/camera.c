/* Turns a white frame, laid out as an Android camera's, into a classifier's input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mrt.h"

static void check(mrt_status status) {
  if (status == MRT_OK) return;
  puts(mrt_last_error());
  exit(1);
}

int main(void) {
  static uint8_t luma[1920 * 1080], chroma[1920 * 540];
  memset(luma, 235, sizeof luma);
  memset(chroma, 128, sizeof chroma);
  const void* data[] = {luma, chroma, chroma + 1};
  const size_t size[] = {sizeof luma, sizeof chroma - 1, sizeof chroma - 1};
  const size_t row_stride[] = {1920, 1920, 1920}, pixel_stride[] = {1, 2, 2};
  const float means[] = {0.485F, 0.456F, 0.406F}, deviations[] = {0.229F, 0.224F, 0.225F};
  const int64_t shape[] = {1, 3, 224, 224};
  mrt_image* image;
  mrt_transform* transform;
  mrt_value* input;
  check(mrt_tensor_new(MRT_FLOAT32, shape, 4, NULL, 0, &input));

  /* Once. `input` is float32 [1, 3, 224, 224]. */
  check(mrt_image_new(MRT_PIXELS_YUV420, 1920, 1080, &image));
  check(mrt_image_set_orientation(image, 90, false));
  check(mrt_transform_new(&transform));
  check(mrt_transform_set_fit(transform, MRT_FIT_CROP, 256, 256));
  check(mrt_transform_set_filter(transform, MRT_FILTER_ANTIALIASED));
  check(mrt_transform_set_normalization(transform, means, deviations, 3));

  /* For each frame. */
  for (int i = 0; i < 3; ++i)
    check(mrt_image_set_plane(image, i, data[i], size[i], row_stride[i], pixel_stride[i]));
  check(mrt_image_to_tensor(image, transform, input));

  const void* elements;
  check(mrt_tensor_data(input, &elements, NULL));
  printf("%.1f\n", *(const float*)elements);
  mrt_value_release(input);
  mrt_transform_release(transform);
  mrt_image_release(image);
  return 0;
}
