#include "cc/base/interrupt.h"

#include <utility>

#include "cc/base/error.h"

namespace mrt {
namespace {

thread_local const Interrupt* current_interrupt = nullptr;

}  // namespace

void Interrupt::Begin(std::chrono::nanoseconds timeout, const Interrupt* outer) {
  const bool timed = timeout.count() > 0;
  if (timed) deadline_ = Clock::now() + timeout;
  outer_ = outer;
  alerts_.store((timed ? kHasDeadline : 0) | (outer ? kHasOuter : 0), std::memory_order_relaxed);
}

void Interrupt::Ration(int64_t checks) {
  checks_left_ = checks;
  alerts_.fetch_or(kRationed, std::memory_order_relaxed);
}

void Interrupt::HandleAlerts() const {
  if (outer_) outer_->Check();
  const uint8_t alerts = alerts_.load(std::memory_order_relaxed);
  MRT_REQUIRE((alerts & kCancelled) == 0, kCancelled, work_, " was cancelled");
  const bool is_late = ((alerts & kHasDeadline) != 0 && Clock::now() >= deadline_) ||
                       ((alerts & kRationed) != 0 && --checks_left_ <= 0);
  MRT_REQUIRE(!is_late, kDeadlineExceeded, work_, " ran past its time limit");
}

InterruptScope::InterruptScope(const Interrupt& interrupt)
    : previous_(std::exchange(current_interrupt, &interrupt)) {}

InterruptScope::~InterruptScope() { current_interrupt = previous_; }

const Interrupt* InterruptScope::current() { return current_interrupt; }

void Checkpoint() {
  if (current_interrupt) current_interrupt->Check();
}

}  // namespace mrt
