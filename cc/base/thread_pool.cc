#include "cc/base/thread_pool.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <span>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "cc/base/platform.h"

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

int64_t PieceStart(int64_t count, int64_t pieces, int64_t piece) {
  return piece * (count / pieces) + std::min(piece, count % pieces);
}

// Consecutive tasks that one thread starts on.
struct alignas(64) Share {
  std::atomic<int64_t> next;
  int64_t end;
};

// A thread takes the same part of every loop, and so finds what it wrote for one layer in its own
// cache at the next. When it has finished, it helps the others.
class Loop {
 public:
  Loop(int64_t count, ThreadPool::Task task, std::span<Share> shares)
      : task_(task), shares_(shares) {
    for (int64_t i = 0; i < std::ssize(shares); ++i) {
      shares[i].next.store(PieceStart(count, std::ssize(shares), i), std::memory_order_relaxed);
      shares[i].end = PieceStart(count, std::ssize(shares), i + 1);
    }
  }

  void Drain(int worker) noexcept {
    try {
      for (size_t turn = 0; turn < shares_.size(); ++turn) {
        Share& share = shares_[(worker + turn) % shares_.size()];
        while (share.next.load(std::memory_order_relaxed) < share.end) {
          if (const int64_t index = share.next++; index < share.end) task_(index, worker);
        }
      }
    } catch (...) {
      for (Share& share : shares_) share.next = share.end;
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const ThreadPool::Task task_;
  const std::span<Share> shares_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

// The caller never waits for a worker to arrive, only for those inside the loop to leave, so a
// worker that is asleep or has lost its core costs nothing.
class ThreadPool::Workers {
 public:
  explicit Workers(int threads) : shares_(threads) {}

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

  void Run(int64_t count, Task task) {
    Loop loop(count, task, shares_);
    KeepOffCallersCore();
    resting_.store(false, std::memory_order_relaxed);
    loop_ = &loop;
    Announce();
    loop.Drain(0);
    loop_ = nullptr;
    while (!SpinBriefly([&] { return visitors_ == 0; })) {
    }
    loop.RethrowFailure();
  }

  void Rest() { resting_.store(true, std::memory_order_relaxed); }
  bool is_resting() const { return resting_.load(std::memory_order_relaxed); }

  // A forked child has none of the threads, and its copy of their locks may be held for ever.
  bool were_lost_in_fork() const { return process_ != getpid(); }

 private:
  // Linux often wakes a thread on the core of its waker, and takes longer than a call to move it.
  void KeepOffCallersCore() {
    const int core = CurrentCore();
    if (std::exchange(callers_core_, core) == core) return;
    for (std::thread& thread : threads_) KeepOffCore(thread.native_handle(), core, threads_.size());
  }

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

  const pid_t process_ = getpid();
  std::atomic<Loop*> loop_ = nullptr;
  std::atomic<uint32_t> epoch_ = 0;
  std::atomic<int> visitors_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> resting_ = false;
  std::atomic<bool> stopping_ = false;
  int callers_core_ = -1;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Share> shares_;
  std::vector<std::thread> threads_;
};

ThreadPool::ThreadPool(int size) : size_(std::max(size, 1)) {}
ThreadPool::~ThreadPool() { ForgetLostWorkers(); }

void ThreadPool::ForgetLostWorkers() {
  if (workers_ && workers_->were_lost_in_fork()) std::ignore = workers_.release();
}

void ThreadPool::ParallelFor(int64_t count, Task task) {
  if (size_ == 1 || count <= 1) {
    for (int64_t index = 0; index < count; ++index) task(index, 0);
    return;
  }
  if (workers_ && workers_->is_resting()) ForgetLostWorkers();
  if (!workers_) workers_ = std::make_unique<Workers>(size_);
  workers_->Start(size_ - 1);
  workers_->Run(count, task);
}

void ThreadPool::ParallelRanges(int64_t count, int64_t grain, Range range) {
  if (count <= 0) return;
  if (size_ == 1 || count / 2 < grain) return range(0, count);
  // A few pieces a thread even out cores of unequal speed.
  const int64_t pieces = std::min<int64_t>(count / std::max<int64_t>(grain, 1), 4 * size_);
  const auto start = [&](int64_t piece) { return PieceStart(count, pieces, piece); };
  ParallelFor(pieces, [&](int64_t piece, int) { range(start(piece), start(piece + 1)); });
}

void ThreadPool::Rest() {
  if (workers_) workers_->Rest();
}

}  // namespace mrt
