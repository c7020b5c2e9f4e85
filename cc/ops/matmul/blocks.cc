#include "cc/ops/matmul/blocks.h"

#include <algorithm>

namespace mrt::ops {
namespace {

// The weights are fetched again for each block of rows, and the rows for each strip of columns.
constexpr int64_t kMaxRows = 204;

// A thread that finishes early can take over a task of another.
constexpr int64_t kTasksPerThread = 2;

// Weights of up to this many elements are cheap for each thread to read in full.
constexpr int64_t kSmallWeights = 1 << 17;
constexpr int64_t kLeastRows = 24;

// The widest register tile.
constexpr int64_t kColumnStep = 4 * kernels::kPanelWidth;

int64_t PieceSize(int64_t total, int64_t pieces, int64_t step) {
  return RoundUp(DivideRoundingUp(total, pieces), step);
}

}  // namespace

GemmFunction GemmFor(const Context& context, const ProductShape& shape) {
  // Anything thinner spends more on narrowing its operands than it saves.
  constexpr int64_t kLeastSide = 16;
  const bool pays = std::min({shape.rows, shape.columns, shape.depth}) >= kLeastSide;
  return context.allows_half_precision && pays ? kernels::HalfGemm : kernels::Gemm;
}

Blocks::Blocks(Context& context, const ProductShape& shape, int64_t max_columns)
    : context_(context), shape_(shape) {
  const int64_t threads = context.threads().size();
  const double weights = static_cast<double>(shape.depth) * shape.columns;
  parallel_ = threads > 1 && weights * shape.rows * shape.matrices >= kParallelWork;

  int64_t down = DivideRoundingUp(shape.rows, kMaxRows);
  int64_t across = DivideRoundingUp(shape.columns, max_columns);
  const int64_t wanted =
      parallel_ ? DivideRoundingUp(kTasksPerThread * threads, shape.matrices) : 1;
  if (down * across < wanted) {
    // A thread that takes rows keeps them from layer to layer, but reads all of the weights.
    if (shape.rows > shape.columns ||
        (weights <= kSmallWeights && shape.rows >= kLeastRows * threads)) {
      down = shape.rows < kLeastRows * wanted ? threads : DivideRoundingUp(wanted, across);
    } else {
      across = DivideRoundingUp(wanted, down);
    }
  }
  const bool is_wide = shape.columns >= threads * kColumnStep;
  rows_ = PieceSize(shape.rows, down, kernels::kGemmRowStep);
  columns_ = PieceSize(shape.columns, across, is_wide ? kColumnStep : kernels::kPanelWidth);
}

void Blocks::ForEach(FunctionRef<void(const Block&, int worker)> visit) const {
  const int64_t down = DivideRoundingUp(shape_.rows, rows_);
  const int64_t across = DivideRoundingUp(shape_.columns, columns_);
  const auto run = [&](int64_t task, int worker) {
    context_.CheckInterrupt();
    const int64_t row = task % down * rows_;
    const int64_t column = task / down % across * columns_;
    visit({task / down / across, row, std::min(rows_, shape_.rows - row), column,
           std::min(columns_, shape_.columns - column)},
          worker);
  };
  const int64_t tasks = shape_.matrices * down * across;
  if (parallel_) return context_.threads().ParallelFor(tasks, run);
  for (int64_t task = 0; task < tasks; ++task) run(task, 0);
}

}  // namespace mrt::ops
