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

}  // namespace

GemmFunction GemmFor(const Context& context, const ProductShape& shape) {
  // Anything thinner spends more on narrowing its operands than it saves.
  constexpr int64_t kLeastSide = 16;
  const bool pays = std::min({shape.rows, shape.columns, shape.depth}) >= kLeastSide;
  return (context.allows_half_precision || context.is_in_half_scope()) && pays ? kernels::HalfGemm
                                                                               : kernels::Gemm;
}

GemmFunction InnerGemmFor(const Context& context, const ProductShape& shape) {
  return context.is_in_half_scope() ? GemmFor(context, shape) : kernels::Gemm;
}

kernels::Product Block::Of(kernels::Product whole) const {
  whole.input.first += row * whole.input.stride;
  whole.input.count = rows;
  whole.columns = columns;
  whole.output += row * whole.output_stride + column;
  whole.bias += column;
  whole.activation = whole.activation.From(column);
  if (whole.residual) whole.residual += row * whole.residual_stride + column;
  return whole;
}

int64_t Blocks::Cut::Start(int64_t piece) const {
  const int64_t longer = steps() % pieces;  // Spread evenly, so that threads get equal shares.
  return std::min(total, (steps() / pieces * piece + longer * piece / pieces) * step);
}

Blocks::Blocks(Context& context, const ProductShape& shape, int64_t max_columns)
    : context_(context),
      matrices_(shape.matrices),
      down_{shape.rows, kernels::kGemmRowStep, DivideRoundingUp(shape.rows, kMaxRows)},
      across_{shape.columns, kColumnStep, DivideRoundingUp(shape.columns, max_columns)} {
  const int64_t threads = context.threads().size();
  const double weights = static_cast<double>(shape.depth) * shape.columns;
  // One row waits for its weights as long as two do.
  parallel_ =
      threads > 1 && weights * std::max<int64_t>(shape.rows, 2) * shape.matrices >= kParallelWork;

  const int64_t shares = parallel_ ? DivideRoundingUp(threads, shape.matrices) : 1;
  const int64_t wanted =
      parallel_ ? DivideRoundingUp(kTasksPerThread * threads, shape.matrices) : 1;
  // A thread that takes rows keeps them from layer to layer, but reads all of the weights.
  if (shape.rows > shape.columns ||
      (weights <= kSmallWeights && shape.rows >= kLeastRows * threads)) {
    const int64_t least = shape.rows < kLeastRows * wanted ? shares : wanted;
    down_.pieces = RoundUp(std::max(down_.pieces, least), shares);
  } else if (down_.pieces * across_.pieces < wanted ||
             down_.pieces * across_.pieces % shares != 0) {
    // Narrower tiles cost less than a thread that waits.
    const bool is_uneven = across_.steps() % shares != 0 && across_.steps() < 4 * wanted;
    if (is_uneven) across_.step = kernels::kPanelWidth;
    across_.pieces = RoundUp(std::max(across_.pieces, is_uneven ? shares : wanted), shares);
  }
  for (Cut* cut : {&down_, &across_}) cut->pieces = std::min(cut->pieces, cut->steps());
}

Block Blocks::At(int64_t task) const {
  const int64_t down = task % down_.pieces, across = task / down_.pieces % across_.pieces;
  const int64_t row = down_.Start(down), column = across_.Start(across);
  return {task / down_.pieces / across_.pieces, row, down_.Start(down + 1) - row, column,
          across_.Start(across + 1) - column};
}

void Blocks::ForEach(Visitor visit) const {
  const auto run = [&](int64_t task, int worker) {
    context_.CheckInterrupt();
    visit(At(task), worker);
  };
  if (parallel_) return context_.threads().ParallelFor(tasks(), run);
  for (int64_t task = 0; task < tasks(); ++task) run(task, 0);
}

void Blocks::ForEachStripFromEnd(Visitor visit) const {
  const int64_t shares = parallel_ ? context_.threads().size() : 1;
  const auto run = [&](int64_t share, int worker) {
    for (int64_t task = tasks() * (share + 1) / shares; task-- > tasks() * share / shares;) {
      context_.CheckInterrupt();
      const Block block = At(task);
      for (int64_t strip = DivideRoundingUp(block.columns, kColumnStep); strip-- > 0;) {
        visit({block.matrix, block.row, block.rows, block.column + strip * kColumnStep,
               std::min(kColumnStep, block.columns - strip * kColumnStep)},
              worker);
      }
    }
  };
  parallel_ ? context_.threads().ParallelFor(shares, run) : run(0, 0);
}

}  // namespace mrt::ops
