#include "cc/base/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace mrt {
namespace {

// Long enough to bridge the serial operators between two parallel ones.
constexpr std::chrono::microseconds kSpinTime{500};

// Spins until `done` or for a few microseconds, and then lets a thread that lacks a core have ours.
bool SpinBriefly(FunctionRef<bool()> done) {
  for (int turn = 0; turn < 128; ++turn) {
    if (done()) return true;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__) || defined(__arm__)
    asm volatile("yield");
#endif
  }
  std::this_thread::yield();
  return false;
}

class Loop {
 public:
  Loop(int64_t count, ThreadPool::Task task) : count_(count), task_(task) {}

  void Drain(int worker) noexcept {
    try {
      for (int64_t index; (index = next_.fetch_add(1)) < count_;) task_(index, worker);
    } catch (...) {
      next_ = count_;
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const int64_t count_;
  const ThreadPool::Task task_;
  std::atomic<int64_t> next_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

// The caller never waits for a worker to arrive, only for those inside the loop to leave, so a
// worker that is asleep or has lost its core costs nothing.
class ThreadPool::Workers {
 public:
  ~Workers() {
    stopping_ = true;
    Announce();
    for (std::thread& thread : threads_) thread.join();
  }

  void Start(int count) {
    for (int id = threads_.size() + 1; id <= count; ++id) {
      threads_.emplace_back([this, id] { Work(id); });
    }
  }

  void Run(Loop& loop) {
    resting_.store(false, std::memory_order_relaxed);
    loop_ = &loop;
    Announce();
    loop.Drain(0);
    loop_ = nullptr;
    while (!SpinBriefly([&] { return visitors_ == 0; })) {
    }
  }

  void Rest() { resting_.store(true, std::memory_order_relaxed); }

 private:
  void Announce() {
    ++epoch_;
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    wake_.notify_all();
  }

  void AwaitNews(uint32_t seen) {
    const auto has_news = [&] { return epoch_ != seen; };
    const auto give_up = std::chrono::steady_clock::now() + kSpinTime;
    while (!resting_.load(std::memory_order_relaxed) &&
           std::chrono::steady_clock::now() < give_up) {
      if (SpinBriefly(has_news)) return;
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, has_news);
    --sleepers_;
  }

  void Work(int id) {
    for (uint32_t seen = epoch_; !stopping_; seen = epoch_) {
      ++visitors_;
      if (Loop* loop = loop_) loop->Drain(id);
      --visitors_;
      AwaitNews(seen);
    }
  }

  std::atomic<Loop*> loop_ = nullptr;
  std::atomic<uint32_t> epoch_ = 0;
  std::atomic<int> visitors_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> resting_ = false;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> threads_;
};

ThreadPool::ThreadPool(int size) : size_(std::max(size, 1)) {}
ThreadPool::~ThreadPool() = default;

void ThreadPool::ParallelFor(int64_t count, Task task) {
  if (size_ == 1 || count <= 1) {
    for (int64_t index = 0; index < count; ++index) task(index, 0);
    return;
  }
  if (!workers_) workers_ = std::make_unique<Workers>();
  workers_->Start(size_ - 1);
  Loop loop(count, task);
  workers_->Run(loop);
  loop.RethrowFailure();
}

void ThreadPool::ParallelRanges(int64_t count, int64_t grain, Range range) {
  if (count <= 0) return;
  if (size_ == 1 || count / 2 < grain) return range(0, count);
  // A few pieces a thread even out cores of unequal speed.
  const int64_t pieces = std::min<int64_t>(count / std::max<int64_t>(grain, 1), 4 * size_);
  const auto start = [&](int64_t i) { return i * (count / pieces) + std::min(i, count % pieces); };
  ParallelFor(pieces, [&](int64_t piece, int) { range(start(piece), start(piece + 1)); });
}

void ThreadPool::Rest() {
  if (workers_) workers_->Rest();
}

}  // namespace mrt
