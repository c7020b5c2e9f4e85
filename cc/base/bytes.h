#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "cc/base/error.h"

namespace mrt {

// Read-only bytes that keep their owner, such as a mapping, alive. Slices share the owner.
class Bytes {
 public:
  Bytes() = default;
  Bytes(const void* data, size_t size, std::shared_ptr<const void> owner = nullptr)
      : view_(static_cast<const char*>(data), size), owner_(std::move(owner)) {}

  // Allocates `size` bytes, aligned for any vector, for the caller to fill through `*writable`.
  static Bytes Allocate(size_t size, char** writable);
  static Bytes CopyOf(std::string_view contents);

  const char* data() const { return view_.data(); }
  size_t size() const { return view_.size(); }
  std::string_view view() const { return view_; }

  // Throws if the range is not inside.
  Bytes Slice(uint64_t offset, uint64_t size) const;

 private:
  std::string_view view_;
  std::shared_ptr<const void> owner_;
};

// Reads little-endian fields in order, and refuses to pass the end.
class ByteReader {
 public:
  // `what` names the data in errors, and must outlive the reader.
  ByteReader(std::string_view bytes, std::string_view what) : rest_(bytes), what_(what) {}

  std::string_view rest() const { return rest_; }

  std::string_view Take(uint64_t count) {
    MRT_CHECK_FILE(count <= rest_.size(), what_, " is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <typename T>
  T Read() {
    T value;
    std::memcpy(&value, Take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  std::string_view rest_;
  std::string_view what_;
};

template <typename T>
void AppendLittleEndian(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace mrt
