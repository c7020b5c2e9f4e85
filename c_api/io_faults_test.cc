// The linker sends mrt's calls to the file system here, where any of them can be made to fail.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdarg>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>

#include "c_api/testing.h"

namespace {

struct Faults {
  int first = 0, end = 0;  // The calls with these numbers fail.
  int calls = 0;
  bool dribbles = false;  // Writes are interrupted, and take a few bytes, by turns.
} faults;

bool Fails() {
  const int number = faults.calls++;
  if (number < faults.first || number >= faults.end) return false;
  errno = EIO;
  return true;
}

}  // namespace

extern "C" {

decltype(open) __real_open;
decltype(fstat) __real_fstat;
decltype(mmap) __real_mmap;
decltype(write) __real_write;
decltype(fsync) __real_fsync;
decltype(rename) __real_rename;

int __wrap_open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const bool is_optional = std::string_view(path).starts_with("/sys/");  // Facts about the cores.
  return !is_optional && Fails() ? -1 : __real_open(path, flags, mode);
}

int __wrap_fstat(int file, struct stat* status) {
  return Fails() ? -1 : __real_fstat(file, status);
}

void* __wrap_mmap(void* start, size_t size, int rights, int flags, int file, off_t offset) {
  return file >= 0 && Fails() ? MAP_FAILED : __real_mmap(start, size, rights, flags, file, offset);
}

ssize_t __wrap_write(int file, const void* data, size_t size) {
  if (Fails()) return -1;
  if (!faults.dribbles) return __real_write(file, data, size);
  errno = EINTR;
  return faults.calls % 2 == 0 ? -1 : __real_write(file, data, std::min<size_t>(size, 7));
}

int __wrap_fsync(int file) { return Fails() ? -1 : __real_fsync(file); }

int __wrap_rename(const char* from, const char* to) {
  return Fails() ? -1 : __real_rename(from, to);
}

}  // extern "C"

namespace mrt::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* kModel = "testdata/models/convnet.traced.ptl";

std::string ContentsOf(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

auto EntriesIn(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

// Fails each call of `action` in turn, alone and with all that follow it, until it needs no more.
void FailEachCall(const std::function<mrt_status()>& action,
                  const std::function<void()>& after_failure) {
  const auto descriptors = EntriesIn("/proc/self/fd");
  for (int number = 0;; ++number) {
    for (const int end : {number + 1, INT32_MAX}) {
      SCOPED_TRACE(number);
      faults = {.first = number, .end = end};
      const mrt_status status = action();
      const bool failed = std::exchange(faults, {}).calls > number;
      ASSERT_EQ(status, failed ? MRT_ERROR_IO : MRT_OK) << mrt_last_error();
      ASSERT_EQ(EntriesIn("/proc/self/fd"), descriptors);
      if (!failed) {
        EXPECT_GT(number, 1);
        return;
      }
      ASSERT_PRED_FORMAT2(::testing::IsSubstring, std::strerror(EIO), mrt_last_error());
      after_failure();
    }
  }
}

void CheckWriter(const char* name, const std::function<mrt_status(const char*)>& save) {
  const fs::path folder = fs::path(::testing::TempDir()) / name;
  const fs::path path = folder / name;
  fs::remove_all(folder);
  fs::create_directory(folder);
  const auto action = [&] { return save(path.c_str()); };
  FailEachCall(action, [&] { EXPECT_EQ(EntriesIn(folder), 0); });
  const std::string whole = ContentsOf(path);

  std::ofstream(path) << "older";
  FailEachCall(action, [&] {
    EXPECT_EQ(EntriesIn(folder), 1);
    EXPECT_EQ(ContentsOf(path), "older");
  });

  faults = {.dribbles = true};
  EXPECT_OK(action());
  faults = {};
  EXPECT_TRUE(ContentsOf(path) == whole);
}

mrt_status StreamStatus() { return Fails() ? mrt_fail(MRT_ERROR_IO, std::strerror(EIO)) : MRT_OK; }

TEST(IoFaults, AnyCallOfAnOpenMayFail) {
  mrt_source* source = nullptr;
  FailEachCall([&] { return mrt_source_open_path(kModel, &source); },
               [&] { EXPECT_EQ(source, nullptr); });
  EXPECT_TRUE(Load(Source(source, mrt_source_release)));
}

TEST(IoFaults, AnyCallOfAConversionMayFail) {
  const Source source = NewSource(mrt_source_open_path, kModel);
  CheckWriter("model.mrt", [&](const char* path) {
    return mrt_convert(source.get(), nullptr, nullptr, path, nullptr);
  });
}

TEST(IoFaults, AnyCallOfASaveMayFail) {
  const Value value = Picture(0);
  CheckWriter("value.pt",
              [&](const char* path) { return mrt_value_save(value.get(), MRT_FORMAT_PT, path); });
  CheckWriter("value.npy",
              [&](const char* path) { return mrt_value_save(value.get(), MRT_FORMAT_NPY, path); });
}

TEST(IoFaults, AnyReadOfAStreamMayFail) {
  const std::string contents = ContentsOf(kModel);
  const auto read = [](void* user_data, void* buffer, size_t room, size_t* size) {
    auto& rest = *static_cast<std::string_view*>(user_data);
    *size = rest.copy(static_cast<char*>(buffer), std::min<size_t>(room, 1000));
    rest.remove_prefix(*size);
    return StreamStatus();
  };
  mrt_source* source = nullptr;
  FailEachCall(
      [&] {
        std::string_view rest = contents;
        return mrt_source_read(read, &rest, 0, &source);
      },
      [&] { EXPECT_EQ(source, nullptr); });
  EXPECT_TRUE(Load(Source(source, mrt_source_release)));
}

TEST(IoFaults, AnyWriteToAStreamMayFailAndIsTheLast) {
  const Value value = Picture(0);
  const auto write = [](void*, const void*, size_t) {
    EXPECT_LE(faults.calls, faults.first);
    return StreamStatus();
  };
  FailEachCall([&] { return mrt_value_write(value.get(), MRT_FORMAT_PT, write, nullptr); }, [] {});
}

}  // namespace
}  // namespace mrt::testing
