#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <charconv>
#include <cmath>
#include <random>
#include <vector>

#include "cc/base/arithmetic.h"
#include "cc/base/platform.h"
#include "cc/base/small_vector.h"
#include "cc/base/thread_pool.h"
#include "cc/testing/errors.h"

namespace mrt {
namespace {

TEST(Text, PrintsFloatsAsPythonDoes) {
  EXPECT_EQ(Concat(1.0, " ", 0.1, " ", 1e-5, " ", 1e16, " ", -INFINITY),
            "1.0 0.1 1e-05 1e+16 -inf");
}

TEST(Text, WritesTheShortestDigitsThatReadBack) {
  EXPECT_EQ(Concat(-0.0, " ", 1e-4, " ", 123456.75, " ", 1e15, " ", 0x1p-44, " ", 5e-324),
            "-0.0 0.0001 123456.75 1000000000000000.0 5.684341886080802e-14 5e-324");
  std::mt19937_64 random(1);
  for (int round = 0; round < 4000; ++round) {
    const double number =
        round < 2000 ? std::ldexp(1, round - 1000) : std::bit_cast<double>(random());
    if (!std::isfinite(number)) continue;
    EXPECT_EQ(ParseFloat(Concat(number)), number);
    if (std::abs(number) >= 1e-4 && std::abs(number) < 1e16) continue;
    char expected[32];
    char* end =
        std::to_chars(expected, std::end(expected), number, std::chars_format::scientific).ptr;
    EXPECT_EQ(Concat(number), std::string(expected, end));
  }
}

TEST(Text, ReadsWholeFloatsOnly) {
  EXPECT_EQ(ParseFloat("-.5E+1"), -5);
  EXPECT_EQ(ParseFloat("2."), 2);
  EXPECT_EQ(ParseFloat("1e99999999999999999999"), INFINITY);
  EXPECT_EQ(ParseFloat("-Infinity"), -INFINITY);
  for (const char* text : {"", ".", "-", "1e", "1,5", " 1", "1 ", "0x10", "--1", "e5"})
    EXPECT_EQ(ParseFloat(text), std::nullopt) << text;
}

TEST(Text, EscapesControlsAndBrokenUtf8) {
  EXPECT_EQ(Printable("caf\xc3\xa9\n\x1b[2J\xff\xc2\x9b\xe2\x82"),
            "caf\xc3\xa9\n\\x1b[2J\\xff\\xc2\\x9b\\xe2\\x82");
}

TEST(Text, EscapesDirectionOverridesButNotRightToLeftLetters) {
  EXPECT_EQ(Printable("\u202e\u05d0\u202c"), "\\xe2\\x80\\xae\u05d0\\xe2\\x80\\xac");
}

TEST(Arithmetic, DividesAsPythonDoes) {
  EXPECT_EQ(FloorDiv(-7, 2), -4);
  EXPECT_EQ(FloorMod(-7, 2), 1);
  EXPECT_EQ(FloorMod(7, -2), -1);
  EXPECT_EQ(FloorDiv(INT64_MIN, -1), INT64_MIN);
  EXPECT_ERROR(FloorDiv(1, 0), kInvalidArgument, "by zero");
  EXPECT_ERROR(CheckedMul(INT64_MAX, 2), kLimitExceeded, "overflows");
}

TEST(SmallVector, BehavesLikeAVectorAcrossItsInlineSize) {
  std::mt19937 random(1);
  SmallVector<int, 3> small;
  std::vector<int> plain;
  for (int step = 0; step < 2000; ++step) {
    const size_t at = random() % (plain.size() + 1);
    if (at < plain.size() && random() % 8 < plain.size()) {
      small.erase(small.begin() + at);
      plain.erase(plain.begin() + at);
    } else {
      small.insert(small.begin() + at, step);
      plain.insert(plain.begin() + at, step);
    }
    SmallVector<int, 3> copy = small;
    small = std::move(copy);
    ASSERT_EQ(std::vector<int>(small.begin(), small.end()), plain);
  }
}

TEST(Files, MapsARangeAtAnyOffset) {
  const std::string path = testing::TempDir() + "range";
  WriteFile(path, [](ByteSink write) { write(std::string(4100, '.') + "model"); });
  const int descriptor = open(path.c_str(), O_RDONLY);
  EXPECT_EQ(MapFileRange(descriptor, 4100, 5).view(), "model");
  EXPECT_ERROR(MapFileRange(descriptor, 4100, 6), kInvalidArgument, "inside the file");
  close(descriptor);
  EXPECT_ERROR(MapFile(testing::TempDir()), kIo, "is a folder");
}

TEST(Files, AFailedWriteLeavesTheOldFile) {
  const std::string path = testing::TempDir() + "kept";
  WriteFile(path, [](ByteSink write) { write("old"); });
  const auto fail_midway = [](ByteSink write) {
    write("new");
    Fail(ErrorCode::kIo, "disk full");
  };
  EXPECT_ERROR(WriteFile(path, fail_midway), kIo, "disk full");
  EXPECT_EQ(MapFile(path).view(), "old");
}

TEST(ThreadPool, CoversEveryIndexOnce) {
  ThreadPool pool(4);
  for (int count = 0; count < 200; ++count) {
    std::vector<int> visits(count);
    pool.ParallelRanges(count, 3, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) ++visits[i];
    });
    ASSERT_EQ(visits, std::vector<int>(count, 1));
    if (count % 10 == 0) pool.Rest();
  }
}

TEST(ThreadPool, SurvivesAThrowingTask) {
  ThreadPool pool(3);
  EXPECT_ERROR(pool.ParallelFor(50, [](int64_t i, int) { MRT_CHECK(i != 20, "task ", i); }),
               kInvalidArgument, "task 20");
  std::atomic<int64_t> sum = 0;
  pool.ParallelFor(10, [&](int64_t i, int) { sum += i; });
  EXPECT_EQ(sum, 45);
}

}  // namespace
}  // namespace mrt
