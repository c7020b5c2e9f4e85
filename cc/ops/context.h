#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include <atomic>
#include "cc/base/arithmetic.h"
#include "cc/base/interrupt.h"
#include "cc/base/log.h"
#include "cc/base/thread_pool.h"
#include "cc/core/tensor.h"

namespace mrt {

// Uninitialised working memory that counts against the budget.
template <typename T>
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(Ref<Storage> storage)
      : storage_(std::move(storage)), data_(reinterpret_cast<T*>(storage_->mutable_data())) {}

  T* data() const { return data_; }
  T& operator[](int64_t index) const { return data_[index]; }

 private:
  Ref<Storage> storage_;
  T* data_ = nullptr;
};

// All that an operator may use besides its arguments. A session has one.
class Context {
 public:
  using Clock = Interrupt::Clock;

  explicit Context(int threads = 1, int64_t memory_budget = INT64_MAX)
      : allocator_(memory_budget), threads_(threads) {}

  Allocator& allocator() { return allocator_; }
  ThreadPool& threads() { return threads_; }

  // A new tensor whose elements are unspecified.
  Tensor Empty(DType dtype, const Dims& sizes, MemoryFormat format = MemoryFormat::kRowMajor);

  // Likewise, with strides that leave no gaps.
  Tensor EmptyStrided(DType dtype, const Dims& sizes, const Dims& strides,
                      Ref<const Native> quantizer = nullptr);
  // Likewise, with the shape of `like` and its order of dimensions in memory.
  Tensor EmptyLike(const Tensor& like, DType dtype);

  // Making a small tensor costs more than computing it. So the interpreter offers each one that it
  // is about to drop, and EmptyForMap hands it out again. Only for the thread of the call.
  void Offer(const Tensor& dying);

  // Lets an operator make its result in the caller's memory. While the scope lives, the first new
  // tensor with the target's dtype, sizes and strides lies there. That may be one that the operator
  // only works with, so the caller must look at what it gets back.
  class Destination {
   public:
    // With `for_map`, only the elementwise engine gets it, and it may then be an operand too.
    Destination(Context& context, const Tensor& target, bool for_map) : context_(context) {
      (for_map ? context.map_target_ : context.target_).store(&target, std::memory_order_relaxed);
    }
    Destination(const Destination&) = delete;
    ~Destination() {
      context_.target_.store(nullptr, std::memory_order_relaxed);
      context_.map_target_.store(nullptr, std::memory_order_relaxed);
    }

   private:
    Context& context_;
  };

  // For the elementwise engine: the target itself if it suits, or else a new tensor.
  Tensor EmptyForMap(DType dtype, const Dims& sizes, const Dims& strides);

  template <typename T>
  Scratch<T> AllocateScratch(int64_t count) {
    return Scratch<T>(allocator_.Allocate(CheckedMul(count, sizeof(T))));
  }

  void Seed(uint64_t seed) { random_state_ = seed; }
  uint64_t RandomBits();

  // Throws if the call was cancelled or is past its deadline. The interpreter asks between
  // operators; an operator asks too if its work is not bounded by the memory that it touches.
  // Any thread may ask.
  void CheckInterrupt() const { interrupt_.Check(); }
  Interrupt& interrupt() { return interrupt_; }

  // Any thread may cancel. It holds until the next BeginCall.
  void Cancel() { interrupt_.Cancel(); }

  // A timeout of zero means none. Whatever ends `outer` ends the call too.
  void BeginCall(std::chrono::nanoseconds timeout, const Interrupt* outer = nullptr) {
    interrupt_.Begin(timeout, outer);
  }

  // Lets the workers sleep, and drops what was kept for reuse.
  void EndCall() noexcept;

  // Whether packed operators may compute in 16-bit floats, where the CPU is faster at that.
  bool allows_half_precision = false;

  // While it lives, so may Winograd's algorithm and attention, whose operands had 16 bits anyway.
  class HalfScope {
   public:
    explicit HalfScope(Context& context) : context_(context) { context.is_in_half_scope_ = true; }
    HalfScope(const HalfScope&) = delete;
    ~HalfScope() { context_.is_in_half_scope_ = false; }

   private:
    Context& context_;
  };
  bool is_in_half_scope() const { return is_in_half_scope_; }

  const Log* log = &Log::OfSystem();

 private:
  Allocator allocator_;
  ThreadPool threads_;
  std::array<Tensor, 2> spares_;
  std::atomic<const Tensor*> target_ = nullptr;
  std::atomic<const Tensor*> map_target_ = nullptr;
  uint64_t random_state_ = 0;
  bool is_in_half_scope_ = false;
  Interrupt interrupt_{"the call"};
};

}  // namespace mrt
