#include "cc/base/bytes.h"

#include <algorithm>
#include <bit>
#include <new>

#include "cc/base/interrupt.h"

namespace mrt {

static_assert(std::endian::native == std::endian::little, "weights are used as files store them");

Bytes Bytes::Allocate(size_t size, char** writable) {
  static constexpr std::align_val_t kAlignment{64};
  *writable = static_cast<char*>(operator new(size, kAlignment));
  return {*writable, size, {*writable, [](char* data) { operator delete(data, kAlignment); }}};
}

Bytes Bytes::CopyOf(std::string_view contents) {
  char* writable;
  Bytes copy = Allocate(contents.size(), &writable);
  constexpr size_t kStep = 8 << 20;
  for (size_t start = 0; start < contents.size(); start += kStep) {
    Checkpoint();
    contents.copy(writable + start, kStep, start);
  }
  return copy;
}

Bytes Bytes::Slice(uint64_t offset, uint64_t size) const {
  MRT_CHECK_FILE(offset <= view_.size() && size <= view_.size() - offset,
                 "the file is cut short: ", size, " bytes at offset ", offset,
                 " lie past its end at ", view_.size());
  return {view_.data() + offset, static_cast<size_t>(size), owner_};
}

}  // namespace mrt
