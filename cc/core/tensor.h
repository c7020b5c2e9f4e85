#pragma once

#include <cstddef>
#include <vector>

#include "cc/core/allocator.h"
#include "cc/core/dtype.h"
#include "cc/core/shape.h"
#include "cc/core/storage.h"

namespace mrt {

// How a quantized tensor's integers stand for real numbers: (stored - zero point) * scale.
struct Quantizer final : Native {
  // The numbers are PyTorch's.
  enum Scheme : uint8_t { kPerTensor = 0, kPerChannel = 1, kPerChannelFloatZeroPoints = 4 };

  static Ref<const Quantizer> PerTensor(double scale, int64_t zero_point);

  Scheme scheme = kPerTensor;
  int64_t axis = 0;                 // Of the channels.
  std::vector<double> scales;       // One, or one a channel.
  std::vector<double> zero_points;  // Likewise. Whole numbers, but for kPerChannelFloatZeroPoints.
};

// A strided view of a storage, shared by reference as in PyTorch: `const` protects the handle, not
// the elements. Construction proves that strides are not negative, that the data is aligned and
// that every element lies inside the storage, so code that indexes within sizes() cannot stray.
class Tensor {
 public:
  Tensor() = default;  // Undefined: nothing but defined() may be asked of it.

  // A quantized dtype needs a Quantizer as its attachment.
  Tensor(Ref<Storage> storage, DType dtype, const Dims& sizes, const Dims& strides,
         int64_t offset = 0, Ref<const Native> attachment = nullptr);

  // The elements are unspecified. `strides` must have no gaps.
  static Tensor Allocate(Allocator& allocator, DType dtype, const Dims& sizes, const Dims& strides,
                         Ref<const Native> attachment = nullptr);

  bool defined() const { return static_cast<bool>(impl_); }
  DType dtype() const { return impl().dtype; }
  int64_t element_size() const { return ElementSize(dtype()); }
  int64_t rank() const { return impl().sizes.size(); }
  int64_t numel() const { return impl().numel; }
  int64_t offset() const { return impl().offset; }
  const Dims& sizes() const { return impl().sizes; }
  const Dims& strides() const { return impl().strides; }
  const Ref<Storage>& storage() const { return impl().storage; }

  // The dimension may count from the end, and is checked.
  int64_t size(int64_t dim) const { return sizes()[DimIndex(dim)]; }
  int64_t stride(int64_t dim) const { return strides()[DimIndex(dim)]; }

  // The first element. The typed forms check that the dtype is stored as T; the mutable forms throw
  // for frozen storages.
  const std::byte* bytes() const { return storage()->data() + offset() * element_size(); }
  std::byte* mutable_bytes() const { return storage()->mutable_data() + offset() * element_size(); }
  template <typename T>
  const T* data() const {
    if (dtype() != kDTypeOf<T>) CheckStoredAs(kDTypeOf<T>);
    return reinterpret_cast<const T*>(bytes());
  }
  template <typename T>
  T* mutable_data() const {
    if (dtype() != kDTypeOf<T>) CheckStoredAs(kDTypeOf<T>);
    return reinterpret_cast<T*>(mutable_bytes());
  }

  // From the first element to the end of the last.
  int64_t SpanInBytes() const;

  const Ref<const Native>& attachment() const { return impl().attachment; }
  const Quantizer& quantizer() const;  // Throws unless the dtype is quantized.

  bool IsContiguous() const { return impl().row_major; }
  bool IsContiguous(MemoryFormat format) const;

  // Whether some order of the dimensions is contiguous: the elements are then one run in memory.
  bool IsDense() const { return impl().dense; }

  // The format that PyTorch gives the result of a convolution or a pooling of this tensor.
  MemoryFormat SuggestedFormat() const;

  // Another view of the same storage.
  Tensor View(const Dims& sizes, const Dims& strides, int64_t offset) const;
  Tensor BroadcastTo(const Dims& shape) const;

  // Makes every handle to this tensor see what `other` sees, as unsqueeze_ and resize_ must.
  void Rebind(const Tensor& other) const;

  bool Is(const Tensor& other) const { return impl_.get() == other.impl_.get(); }
  const HeapObject* identity() const { return impl_.get(); }

 private:
  friend class Value;

  struct Description {
    DType dtype;
    bool row_major;
    bool dense;
    Ref<Storage> storage;
    int64_t offset;
    int64_t numel;
    Dims sizes;
    Dims strides;
    Ref<const Native> attachment;
  };
  struct Impl final : HeapObject, Description {
    explicit Impl(Description description) : Description(std::move(description)) {}
  };

  Impl& impl() const { return static_cast<Impl&>(*impl_); }
  size_t DimIndex(int64_t dim) const;
  void CheckStoredAs(DType stored) const;

  Ref<HeapObject> impl_;  // Not Ref<Impl>, so that a Value can lend its own pointer as a Tensor.
};

void AppendText(std::string& out, const Tensor& tensor);  // "float32[1, 3, 224, 224]"

}  // namespace mrt
