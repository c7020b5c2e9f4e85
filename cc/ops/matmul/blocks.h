// Cutting matrix products into tasks that suit the cache and the thread pool. The depth is never
// cut, so a result does not depend on the number of threads.
#pragma once

#include "cc/kernels/gemm.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// Below this many multiplications, handing work to another thread costs more than it saves.
inline constexpr int64_t kParallelWork = 1 << 17;

struct ProductShape {
  int64_t matrices = 1;
  int64_t rows;
  int64_t columns;
  int64_t depth;
};

// The kernel for a whole layer with packed weights: in half precision, if that is allowed and pays.
using GemmFunction = void (*)(const kernels::Product&);
GemmFunction GemmFor(const Context& context, const ProductShape& shape);
// For a product inside an algorithm that would magnify its rounding. See Context::HalfScope.
GemmFunction InnerGemmFor(const Context& context, const ProductShape& shape);

struct Block {
  // This part of a product that has a bias and no table, but for its panels.
  kernels::Product Of(kernels::Product whole) const;

  int64_t matrix;
  int64_t row;
  int64_t rows;
  int64_t column;  // The first of a panel.
  int64_t columns;
};

class Blocks {
 public:
  static constexpr int64_t kMaxColumns = 1024;

  // The product may not be empty.
  Blocks(Context& context, const ProductShape& shape, int64_t max_columns = kMaxColumns);

  // The size of the largest block.
  int64_t rows() const { return down_.longest(); }
  int64_t columns() const { return across_.longest(); }

  // Blocks that share their columns follow each other.
  using Visitor = FunctionRef<void(const Block&, int worker)>;
  void ForEach(Visitor visit) const;

  // Gives each thread the share that ForEach would, but in narrow strips, and the last first.
  void ForEachStripFromEnd(Visitor visit) const;

 private:
  // One side, in pieces of whole steps that differ by at most one step.
  struct Cut {
    int64_t steps() const { return DivideRoundingUp(total, step); }
    int64_t longest() const { return DivideRoundingUp(steps(), pieces) * step; }
    int64_t Start(int64_t piece) const;

    int64_t total;
    int64_t step;
    int64_t pieces;
  };

  int64_t tasks() const { return matrices_ * down_.pieces * across_.pieces; }
  Block At(int64_t task) const;

  Context& context_;
  int64_t matrices_;
  bool parallel_;
  Cut down_;
  Cut across_;
};

// Working memory with a part for each thread. The parts share no cache line.
template <typename T>
class WorkerScratch {
 public:
  WorkerScratch(Context& context, int64_t count)
      : stride_(RoundUp(count, Allocator::kAlignment)),
        memory_(context.AllocateScratch<T>(CheckedMul(stride_, context.threads().size()))) {}

  T* operator[](int worker) const { return memory_.data() + worker * stride_; }

 private:
  int64_t stride_;
  Scratch<T> memory_;
};

}  // namespace mrt::ops
