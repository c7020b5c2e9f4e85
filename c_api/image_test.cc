#include <array>

#include "c_api/testing.h"

namespace mrt::testing {
namespace {

// Red, green and blue above white, grey and black, as BGRA with a gap after the first row.
constexpr uint8_t kPixels[] = {0, 0,   255, 9,   0, 255, 0,  9,  255, 0, 0, 9, 7,
                               7, 255, 255, 255, 9, 51,  51, 51, 9,   0, 0, 0, 9};

class ImageTest : public ::testing::Test {
 protected:
  ImageTest() { EXPECT_OK(mrt_image_set_plane(image_.get(), 0, kPixels, sizeof kPixels, 14, 0)); }

  std::vector<float> Convert(std::vector<int64_t> sizes) {
    const Value tensor = New(mrt_tensor_new, MRT_FLOAT32, sizes.data(), sizes.size(), nullptr, 0);
    EXPECT_OK(mrt_image_to_tensor(image_.get(), transform_.get(), tensor.get()));
    return Floats(tensor);
  }

  const std::shared_ptr<mrt_image> image_ =
      Own(mrt_image_release, mrt_image_new, MRT_PIXELS_BGRA, 3, 2);
  const std::shared_ptr<mrt_transform> transform_ = Own(mrt_transform_release, mrt_transform_new);
};

TEST_F(ImageTest, GivesRgbPlanesByDefault) {
  EXPECT_EQ(Convert({1, 3, 2, 3}),
            (std::vector<float>{1, 0, 0, 1, 0.2, 0, 0, 1, 0, 1, 0.2, 0, 0, 0, 1, 1, 0.2, 0}));
}

TEST_F(ImageTest, FollowsEverySetter) {
  // Upright, it is red and white, above green and grey, above blue and black.
  EXPECT_OK(mrt_image_set_orientation(image_.get(), -270, true));
  EXPECT_OK(mrt_transform_set_region(transform_.get(), 0, 0, 1, 2));
  EXPECT_OK(mrt_transform_set_fit(transform_.get(), MRT_FIT_LETTERBOX, 0, 0));
  EXPECT_OK(mrt_transform_set_filter(transform_.get(), MRT_FILTER_NEAREST));
  EXPECT_OK(mrt_transform_set_padding(transform_.get(), 0x00ffff));
  EXPECT_OK(mrt_transform_set_channels(transform_.get(), true, true));
  const float means[] = {0.5, 0, 0};
  const float deviations[] = {0.5, 0.5, 1};
  EXPECT_OK(mrt_transform_set_normalization(transform_.get(), means, deviations, 3));
  EXPECT_EQ(Convert({2, 2, 3}), (std::vector<float>{-1, 0, 1, 1, 2, 0, -1, 2, 0, 1, 2, 0}));

  std::array<int64_t, 4> place;
  EXPECT_OK(mrt_image_placement(image_.get(), transform_.get(), 100, 60, place.data(), &place[1],
                                &place[2], &place[3]));
  EXPECT_EQ(place, (std::array<int64_t, 4>{35, 0, 30, 60}));
}

TEST_F(ImageTest, RefusesBadSettingsAndLeavesTheTensor) {
  const float zero = 0;
  mrt_image* other;
  for (const mrt_status status : {
           mrt_image_new(static_cast<mrt_pixel_format>(256), 1, 1, &other),
           mrt_image_new(MRT_PIXELS_RGB, 0, 1, &other),
           mrt_image_set_plane(image_.get(), 1, kPixels, 1, 0, 0),
           mrt_image_set_orientation(image_.get(), 45, false),
           mrt_image_set_yuv_encoding(image_.get(), static_cast<mrt_yuv_encoding>(-1)),
           mrt_transform_set_normalization(transform_.get(), &zero, &zero, 1),
           mrt_transform_set_filter(nullptr, MRT_FILTER_NEAREST),
       }) {
    EXPECT_EQ(status, MRT_ERROR_INVALID_ARGUMENT);
  }
  const Value tensor = Picture(0);
  EXPECT_OK(mrt_image_set_plane(image_.get(), 0, kPixels, sizeof kPixels - 1, 14, 0));
  EXPECT_EQ(mrt_image_to_tensor(image_.get(), nullptr, tensor.get()), MRT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(Floats(tensor), Floats(Picture(0)));
}

}  // namespace
}  // namespace mrt::testing
