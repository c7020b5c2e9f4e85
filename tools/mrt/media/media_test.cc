#include "cc/testing/errors.h"
#include "tools/mrt/media/bitmap.h"
#include "tools/mrt/media/exif.h"
#include "tools/mrt/media/wav.h"

namespace mrt::media {
namespace {

using namespace std::string_literals;

template <typename... Numbers>
std::string Pack(Numbers... numbers) {
  std::string bytes;
  (AppendLittleEndian(bytes, numbers), ...);
  return bytes;
}

std::string Chunk(const char* name, const std::string& contents) {
  return name + Pack<uint32_t>(contents.size()) + contents + std::string(contents.size() % 2, 0);
}

std::string Format(uint16_t tag, uint16_t channels, uint16_t bits, const std::string& more = "") {
  return Chunk("fmt ", Pack(tag, channels, 8000, 0, uint16_t(channels * bits / 8), bits) + more);
}

std::string Wav(const std::string& chunks) { return Chunk("RIFF", "WAVE" + chunks); }

std::vector<float> Samples(const std::string& format, const std::string& data) {
  return DecodeWav(Wav(Chunk("JUNK", "odd") + format + Chunk("data", data) + Chunk("LIST", "tail")))
      .samples;
}

TEST(Wav, ReadsEveryEncoding) {
  const std::vector<float> expected = {-1, 0, 0.5};
  const std::string three_bytes = "\0\0\x80\0\0\0\0\0\x40"s;
  const auto extension = [](uint16_t tag) {
    return Pack(uint16_t{22}, uint16_t{20}, 4, tag) + std::string(14, 0);
  };
  EXPECT_EQ(Samples(Format(1, 1, 8), "\0\x80\xc0"s), expected);
  EXPECT_EQ(Samples(Format(1, 1, 16), "\0\x80\0\0\0\x40"s), expected);
  EXPECT_EQ(Samples(Format(1, 1, 24), three_bytes), expected);
  EXPECT_EQ(Samples(Format(1, 1, 32), Pack(INT32_MIN, 0, 1 << 30)), expected);
  EXPECT_EQ(Samples(Format(3, 1, 32), Pack(-1.0F, 0.0F, 0.5F)), expected);
  EXPECT_EQ(Samples(Format(3, 1, 64), Pack(-1.0, 0.0, 0.5)), expected);
  EXPECT_EQ(Samples(Format(0xfffe, 1, 24, extension(1)), three_bytes), expected);
  EXPECT_EQ(Samples(Format(0xfffe, 1, 32, extension(3)), Pack(-1.0F, 0.0F, 0.5F)), expected);
  EXPECT_EQ(Samples(Format(3, 2, 32), Pack(1.0F, 2.0F, 3.0F, 4.0F)),
            (std::vector<float>{1, 3, 2, 4}));
  EXPECT_EQ(Samples(Format(1, 1, 16), ""), std::vector<float>());
}

TEST(Wav, ReadsAStreamToItsEnd) {
  for (const uint32_t size : {0U, 0x7ffff000U, 0x7fffffffU, 0x80000000U, 0xffffffffU}) {
    const std::string header =
        "RIFF" + Pack(size) + "WAVE" + Format(1, 1, 16) + "data" + Pack(size);
    EXPECT_EQ(DecodeWav(header + "\0\x40\0\xc0\1"s).samples, (std::vector<float>{0.5, -0.5}));
  }
  const std::string wide = "RF64" + Pack(-1) + "WAVE" + Chunk("ds64", Pack<int64_t, int64_t>(0, 1));
  EXPECT_EQ(DecodeWav(wide + Format(1, 1, 8) + "data" + Pack(-1) + "\xc0tail").frames, 1);
}

TEST(Wav, NamesWhatItRefuses) {
  const std::string whole = Wav(Format(1, 1, 16) + Chunk("data", "1234"));
  EXPECT_ERROR(DecodeWav(whole.substr(0, whole.size() - 2)), kMalformedFile, "cut short");
  EXPECT_ERROR(Samples(Format(7, 1, 8), "1"), kUnsupported, "compressed");
  EXPECT_ERROR(Samples(Format(1, 0, 8), "1"), kMalformedFile, "0 samples");
  EXPECT_ERROR(Samples(Format(3, 1, 16), "12"), kUnsupported, "16 bits");
}

TEST(Exif, IsFoundByTheFilesStructure) {
  const std::string big = "MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0"s;
  const std::string little = "II*\0\x08\0\0\0\1\0\x12\x01\4\0\1\0\0\0\7\0\0\0"s;
  const std::string png = "\x89PNG\r\n\x1a\n\0\0\0\1IDATxsum."s;
  EXPECT_EQ(ReadOrientation(png + "\0\0\0\x16"s + "eXIf" + big), (Orientation{90, false}));
  EXPECT_EQ(ReadOrientation(png + "\0\0\0\x1ctEXtExif\0\0"s + big), Orientation());
  const std::string profile = "\xff\xe2\xff\xff" + std::string(0xfffd, 'x');
  EXPECT_EQ(ReadOrientation("\xff\xd8" + profile + "\xff\xff\xe1\0\x1e"s + "Exif\0\0"s + little),
            (Orientation{270, true}));
}

TEST(Bmp, ReadsRowsInEitherOrderAndMissesNone) {
  const auto bmp = [](int32_t height) {
    return "BM" + Pack(62, 0, 54, 40, 1, height, uint16_t{1}, uint16_t{24}, 0, 0, 0, 0, 0, 0) +
           "abc.def.";
  };
  EXPECT_EQ(DecodePicture(bmp(2), 3).pixels.view(), "fedcba");
  EXPECT_EQ(DecodePicture(bmp(-2), 3).pixels.view(), "cbafed");
  EXPECT_ERROR(DecodePicture(bmp(3), 3), kMalformedFile, "cut short");
  EXPECT_ERROR(DecodePicture(bmp(INT32_MIN), 3), kLimitExceeded, "limit");
}

}  // namespace
}  // namespace mrt::media
