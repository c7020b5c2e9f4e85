#include "cc/ops/context.h"

namespace mrt {

Tensor Context::Empty(DType dtype, const Dims& sizes, MemoryFormat format) {
  return Tensor::Allocate(allocator_, dtype, sizes, DenseStrides(sizes, format));
}

Tensor Context::EmptyLike(const Tensor& like, DType dtype) {
  const Dims& sizes = like.sizes();
  Ref<const Native> quantizer = IsQuantized(dtype) ? like.attachment() : nullptr;
  if (like.IsDense()) return Tensor::Allocate(allocator_, dtype, sizes, like.strides(), quantizer);
  const Dims strides = DenseStridesInOrder(sizes, MemoryOrder(sizes, like.strides()));
  return Tensor::Allocate(allocator_, dtype, sizes, strides, quantizer);
}

void Context::Offer(const Tensor& dying) {
  constexpr int64_t kSmallBytes = 4096;
  const Storage& storage = *dying.storage();
  if (storage.size() > kSmallBytes || !dying.identity()->is_unique() || !storage.is_unique() ||
      dying.identity()->is_frozen() || storage.is_frozen() || dying.attachment() ||
      storage.size() != dying.numel() * dying.element_size() || !dying.IsDense() ||
      !storage.is_allocated())
    return;
  spares_[spares_[0].defined() ? 1 : 0] = dying;
}

Tensor Context::ReuseOrEmptyLike(const Tensor& like, DType dtype) {
  for (Tensor& spare : spares_) {
    if (spare.defined() && spare.dtype() == dtype && spare.sizes() == like.sizes() &&
        spare.strides() == like.strides())
      return std::exchange(spare, {});
  }
  spares_[0] = std::exchange(spares_[1], {});  // What is never asked for must not stay for ever.
  return EmptyLike(like, dtype);
}

// SplitMix64: any seed is good, and the state is one word.
uint64_t Context::RandomBits() {
  uint64_t bits = random_state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

void Context::EndCall() noexcept {
  threads_.Rest();
  spares_ = {};
  allocator_.EndRound();
}

}  // namespace mrt
