#pragma once

#include <cstdint>
#include <memory>

#include "cc/base/function_ref.h"

namespace mrt {

// Runs the tasks of one loop at a time on the calling thread and `size() - 1` workers, which start
// at the first loop that can use them. One thread at a time may call it.
class ThreadPool {
 public:
  // `worker` is below size(), and no two running tasks share one: it can index scratch memory.
  using Task = FunctionRef<void(int64_t task, int worker)>;
  using Range = FunctionRef<void(int64_t begin, int64_t end)>;

  explicit ThreadPool(int size = 1);
  ~ThreadPool();

  int size() const { return size_; }

  // Runs tasks 0 to count - 1, and rethrows the first exception of any. Tasks must not nest loops.
  void ParallelFor(int64_t count, Task task);

  // Covers [0, count) with ranges, splitting it only into pieces of at least `grain`.
  void ParallelRanges(int64_t count, int64_t grain, Range range);

  // Between loops, workers spin briefly, since waking one costs more than a small layer. This sends
  // them to sleep at once: call it when no loop will follow soon.
  void Rest();

 private:
  class Workers;

  void ForgetLostWorkers();

  int size_;
  std::unique_ptr<Workers> workers_;
};

}  // namespace mrt
