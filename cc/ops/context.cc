#include "cc/ops/context.h"

namespace mrt {
namespace {

// Null unless the offered tensor suits, and no other thread has taken it.
const Tensor* Take(std::atomic<const Tensor*>& offer, DType dtype, const Dims& sizes,
                   const Dims& strides) {
  const Tensor* target = offer.load(std::memory_order_relaxed);
  if (!target || target->dtype() != dtype || target->sizes() != sizes) return nullptr;
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    if (sizes[dim] != 1 && strides[dim] != target->strides()[dim]) return nullptr;
  }
  return offer.exchange(nullptr, std::memory_order_relaxed);
}

}  // namespace

Tensor Context::Empty(DType dtype, const Dims& sizes, MemoryFormat format) {
  return EmptyStrided(dtype, sizes, DenseStrides(sizes, format));
}

Tensor Context::EmptyStrided(DType dtype, const Dims& sizes, const Dims& strides,
                             Ref<const Native> quantizer) {
  const Tensor* target = Take(target_, dtype, sizes, strides);
  if (!target) return Tensor::Allocate(allocator_, dtype, sizes, strides, std::move(quantizer));
  // A storage of its own, since operators take a new tensor to start at offset 0.
  const Bytes memory(target->mutable_bytes(), target->SpanInBytes(), nullptr);
  return {Storage::Writable(memory), dtype, sizes, strides, 0, std::move(quantizer)};
}

Tensor Context::EmptyLike(const Tensor& like, DType dtype) {
  const Dims& sizes = like.sizes();
  return EmptyStrided(dtype, sizes,
                      like.IsDense()
                          ? like.strides()
                          : DenseStridesInOrder(sizes, MemoryOrder(sizes, like.strides())),
                      IsQuantized(dtype) ? like.attachment() : nullptr);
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

Tensor Context::EmptyForMap(DType dtype, const Dims& sizes, const Dims& strides) {
  if (const Tensor* target = Take(map_target_, dtype, sizes, strides)) return *target;
  for (Tensor& spare : spares_) {
    if (spare.defined() && spare.dtype() == dtype && spare.sizes() == sizes &&
        spare.strides() == strides)
      return std::exchange(spare, {});
  }
  spares_[0] = std::exchange(spares_[1], {});  // What is never asked for must not stay for ever.
  return EmptyStrided(dtype, sizes, strides);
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
