// The memory of tensors, as it is lent to and by other libraries.
#pragma once

#include <span>

#include "python/native/values.h"

namespace mrt::python {

struct Memory {
  mrt_dtype dtype;
  std::span<const int64_t> sizes;
  const int64_t* strides;  // In elements. Null means row-major.
  void* data;
  bool writable;
};

// The tensor keeps `owner` alive. A model that writes to read-only memory writes to a copy.
Value BorrowMemory(const Memory& memory, Ref owner);

// It has a view of its own, since a model may point the tensor itself at other memory.
class LentMemory : public Memory {
 public:
  LentMemory(const mrt_value* tensor, bool for_writing);

 private:
  Value view_;
};

}  // namespace mrt::python
