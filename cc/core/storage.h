#pragma once

#include <cstddef>
#include <cstdint>

#include "cc/base/bytes.h"
#include "cc/core/heap.h"

namespace mrt {

// The bytes behind one or more tensors.
class Storage : public HeapObject {
 public:
  // Points into bytes that are not ours to change, such as a mapped file. The first write, if any,
  // moves the storage to a private copy.
  static Ref<Storage> CopyOnWrite(Bytes bytes);

  // Points into memory that its owner lets us write.
  static Ref<Storage> Writable(Bytes bytes);

  int64_t size() const { return size_; }
  const std::byte* data() const { return data_; }

  // Throws if the storage is frozen.
  std::byte* mutable_data() {
    if (is_frozen() || !writable_) [[unlikely]]
      PrepareWrite();
    return data_;
  }

  // The bytes that it keeps from an Allocator. Zero for the memory of a file or a caller.
  virtual int64_t footprint() const = 0;
  bool is_allocated() const { return footprint() > 0; }

 protected:
  Storage(const void* data, int64_t size, bool writable)
      : writable_(writable), data_(static_cast<std::byte*>(const_cast<void*>(data))), size_(size) {}

  // Returns a writable copy that lives as long as the storage.
  virtual std::byte* Detach() { return data_; }

 private:
  void PrepareWrite();

  bool writable_;
  std::byte* data_;
  int64_t size_;
};

}  // namespace mrt
