// Ends a call or a load early, because it was cancelled or has run out of time.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace mrt {

class Interrupt {
 public:
  using Clock = std::chrono::steady_clock;

  // `work` is what errors call it.
  explicit Interrupt(const char* work) : work_(work) {}

  // Starts afresh. A timeout of zero means none. Whatever ends `outer` ends this work too.
  void Begin(std::chrono::nanoseconds timeout, const Interrupt* outer = nullptr);
  // Until the next Begin, ends work on one thread at its `checks`th check. Unlike a timeout, this
  // happens at the same point on every run.
  void Ration(int64_t checks);
  int64_t checks_left() const { return checks_left_; }

  // Any thread may cancel, and any may check.
  void Cancel() { alerts_.fetch_or(kCancelled, std::memory_order_relaxed); }
  void Check() const {
    if (alerts_.load(std::memory_order_relaxed) != 0) [[unlikely]]
      HandleAlerts();
  }

 private:
  enum Alert : uint8_t { kCancelled = 1, kHasDeadline = 2, kHasOuter = 4, kRationed = 8 };

  void HandleAlerts() const;

  const char* work_;
  std::atomic<uint8_t> alerts_ = 0;
  Clock::time_point deadline_;
  const Interrupt* outer_ = nullptr;
  mutable int64_t checks_left_ = 0;
};

// Readers and passes work for whichever load or call needs them. While a scope lives, Checkpoint
// on its thread obeys its interrupt.
class InterruptScope {
 public:
  explicit InterruptScope(const Interrupt& interrupt);
  InterruptScope(const InterruptScope&) = delete;
  ~InterruptScope();

  // Null outside any scope.
  static const Interrupt* current();

 private:
  const Interrupt* previous_;
};

// Belongs in every loop of a load whose turns a file can multiply.
void Checkpoint();

}  // namespace mrt
