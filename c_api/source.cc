#include <algorithm>
#include <cstring>

#include "c_api/boundary.h"
#include "cc/base/limits.h"
#include "cc/runtime/parts.h"

namespace mrt::c_api {
namespace {

std::string_view ViewOf(const void* data, size_t size) {
  return {SpanOf(static_cast<const char*>(data), size).data(), size};
}

Bytes ReadAll(mrt_read_callback read, void* user_data, size_t size_hint) {
  const auto limit = static_cast<size_t>(std::min<int64_t>(Limits().model_memory, PTRDIFF_MAX / 2));
  char* buffer;
  // One byte more, so that there is room to be told of the end.
  Bytes bytes = Bytes::Allocate(std::clamp<size_t>(size_hint, 1 << 16, limit) + 1, &buffer);
  for (size_t filled = 0;;) {
    if (filled == bytes.size()) {
      MRT_REQUIRE(filled <= limit, kLimitExceeded, "the stream is longer than ", limit, " bytes");
      const Bytes full =
          std::exchange(bytes, Bytes::Allocate(std::min(2 * filled, limit + 1), &buffer));
      std::memcpy(buffer, full.data(), filled);
    }
    size_t size = 0;
    CallUser("the read callback",
             [&] { return read(user_data, buffer + filled, bytes.size() - filled, &size); });
    MRT_CHECK(size <= bytes.size() - filled,
              "the read callback claims more bytes than it had room for");
    if (size == 0) return bytes.Slice(0, filled);
    filled += size;
  }
}

ValueFormat FormatOf(mrt_value_format format) {
  MRT_CHECK(format == MRT_FORMAT_PT || format == MRT_FORMAT_NPY, "there is no value format ",
            int{format});
  return format == MRT_FORMAT_PT ? ValueFormat::kTorch : ValueFormat::kNumpy;
}

}  // namespace

extern "C" {

mrt_status mrt_source_open_path(const char* path, mrt_source** source) {
  return Create(source, [&] { return new mrt_source{{}, MapFile(Need(path)), path}; });
}

mrt_status mrt_source_open_descriptor(int descriptor, uint64_t offset, uint64_t size,
                                      mrt_source** source) {
  return Create(source, [&] { return new mrt_source{{}, MapFileRange(descriptor, offset, size)}; });
}

mrt_status mrt_source_copy_memory(const void* data, size_t size, mrt_source** source) {
  return Create(source, [&] { return new mrt_source{{}, Bytes::CopyOf(ViewOf(data, size))}; });
}

mrt_status mrt_source_borrow_memory(const void* data, size_t size, mrt_release_callback release,
                                    void* user_data, mrt_source** source) {
  return Guard([&] {
    const std::shared_ptr<void> loan = Borrow(release, user_data);
    *Need(source) = nullptr;
    *source = new mrt_source{{}, Bytes(ViewOf(data, size).data(), size, loan)};
  });
}

mrt_status mrt_source_read(mrt_read_callback read, void* user_data, size_t size_hint,
                           mrt_source** source) {
  return Create(source,
                [&] { return new mrt_source{{}, ReadAll(Need(read), user_data, size_hint)}; });
}

void mrt_source_release(mrt_source* source) { Release(source); }

mrt_status mrt_value_load(const mrt_source* source, mrt_value** value) {
  return CreateValue(
      value, [&] { return RequirePart(&Parts::load_value, "value_files")(Open(source).bytes); });
}

mrt_status mrt_value_save(const mrt_value* value, mrt_value_format format, const char* path) {
  return Guard([&] {
    RequirePart(&Parts::write_file, "value_files")(Need(path), [&](ByteSink sink) {
      LinkedParts().save_value(Open(value).value, FormatOf(format), sink);
    });
  });
}

mrt_status mrt_value_write(const mrt_value* value, mrt_value_format format,
                           mrt_write_callback write, void* user_data) {
  return Guard([&] {
    RequirePart(&Parts::save_value, "value_files")(
        Open(value).value, FormatOf(format), [&](std::string_view bytes) {
          CallUser("the write callback",
                   [&] { return Need(write)(user_data, bytes.data(), bytes.size()); });
        });
  });
}

}  // extern "C"
}  // namespace mrt::c_api
