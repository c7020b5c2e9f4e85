#include "python/native/memory.h"

#include <algorithm>

namespace mrt::python {
namespace {

// From the first element to the end of the last. mrt checks the tensor against it, and so refuses
// sizes and strides that overflow here or are negative.
size_t ByteCount(const Memory& memory) {
  if (std::ranges::count(memory.sizes, 0) > 0) return 0;
  size_t elements = 1;
  for (size_t i = 0; i < memory.sizes.size(); ++i) {
    const size_t size = memory.sizes[i];
    elements = memory.strides ? elements + (size - 1) * memory.strides[i] : elements * size;
  }
  return elements * mrt_dtype_size(memory.dtype);
}

}  // namespace

Value BorrowMemory(const Memory& memory, Ref owner) {
  Value tensor =
      NewValue(mrt_tensor_borrow, memory.dtype, memory.sizes.data(), memory.strides,
               memory.sizes.size(), memory.data, ByteCount(memory), ReleaseObject, owner.release());
  return memory.writable ? std::move(tensor) : NewValue(mrt_tensor_copy_on_write, tensor.get());
}

LentMemory::LentMemory(const mrt_value* tensor, bool for_writing)
    : Memory{.dtype = Get<mrt_dtype>(mrt_tensor_dtype, tensor), .writable = for_writing} {
  size_t rank;
  const int64_t* shape;
  Check(mrt_tensor_shape(tensor, &rank, &shape, &strides));
  view_ = NewValue(mrt_tensor_view, tensor, shape, strides, rank);
  Check(mrt_tensor_shape(view_.get(), &rank, &shape, &strides));
  sizes = {shape, rank};
  Check(writable ? mrt_tensor_mutable_data(view_.get(), &data, nullptr)
                 : mrt_tensor_data(view_.get(), const_cast<const void**>(&data), nullptr));
}

}  // namespace mrt::python
