#include "cc/ops/nn/recurrence.h"

#include <algorithm>
#include <cmath>

#include "cc/kernels/elementwise.h"
#include "cc/ops/copy/convert.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

void SigmoidOf(float* x, int64_t count) { kernels::Sigmoid(x, x, count); }
void SigmoidOf(double* x, int64_t count) {
  for (int64_t i = 0; i < count; ++i) x[i] = 1 / (1 + std::exp(-x[i]));
}

void TanhOf(float* x, int64_t count) { kernels::Tanh(x, x, count); }
void TanhOf(double* x, int64_t count) {
  for (int64_t i = 0; i < count; ++i) x[i] = std::tanh(x[i]);
}

int64_t GateCount(CellKind kind) {
  return kind == CellKind::kLstm ? 4 : kind == CellKind::kGru ? 3 : 1;
}

// One row of one step. `gates` comes in as the map of the hidden state, and is used up. `state` is
// an LSTM's memory, which is updated, or otherwise the previous hidden state.
template <typename T>
void Advance(CellKind kind, int64_t size, const T* from_input, T* gates, T* state, T* hidden) {
  const int64_t summed = kind == CellKind::kGru ? 2 * size : GateCount(kind) * size;
  for (int64_t i = 0; i < summed; ++i) gates[i] += from_input[i];
  switch (kind) {
    case CellKind::kRnnTanh:
      return TanhOf(std::copy_n(gates, size, hidden) - size, size);
    case CellKind::kRnnRelu:
      for (int64_t i = 0; i < size; ++i) hidden[i] = gates[i] < 0 ? 0 : gates[i];
      return;
    case CellKind::kGru: {
      const T *reset = gates, *update = gates + size;
      T* candidate = gates + 2 * size;
      SigmoidOf(gates, 2 * size);
      for (int64_t i = 0; i < size; ++i)
        candidate[i] = from_input[2 * size + i] + reset[i] * candidate[i];
      TanhOf(candidate, size);
      for (int64_t i = 0; i < size; ++i)
        hidden[i] = (state[i] - candidate[i]) * update[i] + candidate[i];
      return;
    }
    case CellKind::kLstm: {
      T *input = gates, *forget = gates + size, *candidate = gates + 2 * size,
        *output = gates + 3 * size;
      SigmoidOf(gates, 2 * size);
      TanhOf(candidate, size);
      SigmoidOf(output, size);
      for (int64_t i = 0; i < size; ++i)
        hidden[i] = state[i] = forget[i] * state[i] + input[i] * candidate[i];
      TanhOf(hidden, size);
      for (int64_t i = 0; i < size; ++i) hidden[i] *= output[i];
      return;
    }
  }
}

// Advances the first rows of the state in place, one for each of `rows` rows of `from_input`, which
// start at `first`. Both are row-major.
void Step(Context& context, CellKind kind, const Cell& cell, const Tensor& from_input,
          int64_t first, int64_t rows, const RecurrentState& state) {
  const Tensor previous =
      rows == state.hidden.size(0) ? state.hidden : Narrow(state.hidden, 0, 0, rows);
  const Tensor& carried = kind == CellKind::kLstm ? state.memory : state.hidden;
  const int64_t size = carried.size(1), width = CheckedMul(GateCount(kind), size);
  const Tensor gates = Contiguous(context, cell.from_hidden(context, previous));
  MRT_CHECK((gates.sizes() == Dims{rows, width}) && from_input.size(1) == width &&
                rows <= carried.size(0),
            "the weights make gates of ", from_input, " and ", gates,
            ", which do not fit a state of ", carried);
  const bool is_in_place = !cell.projection && previous.size(1) == size;
  Tensor hidden = is_in_place ? previous : context.Empty(gates.dtype(), {rows, size});
  DispatchDType<float, double>(gates.dtype(), [&]<typename T>() {
    for (int64_t row = 0; row < rows && size > 0; ++row) {
      Advance(kind, size, from_input.data<T>() + (first + row) * width,
              gates.mutable_data<T>() + row * width, carried.mutable_data<T>() + row * size,
              hidden.mutable_data<T>() + row * size);
    }
  });
  if (is_in_place) return;
  if (cell.projection) hidden = cell.projection(context, hidden);
  MRT_CHECK(hidden.sizes() == previous.sizes(), "a step turns a hidden state of ", previous,
            " into ", hidden);
  Copy(context, hidden, previous);
}

RecurrentState Transformed(const RecurrentState& state, FunctionRef<Tensor(const Tensor&)> change) {
  return {change(state.hidden), state.memory.defined() ? change(state.memory) : Tensor()};
}

// A row-major copy to update in place, whose leading sizes must be `leading`.
RecurrentState WorkingState(Context& context, const RecurrentState& state, const Dims& leading,
                            DType dtype) {
  return Transformed(state, [&](const Tensor& part) {
    MRT_CHECK(part.rank() == std::ssize(leading) + 1 &&
                  std::equal(leading.begin(), leading.end(), part.sizes().begin()),
              "the shape of the state ", part, " should begin with ", leading);
    return Clone(context, ToDType(context, part, dtype), MemoryFormat::kRowMajor);
  });
}

RecurrentState Narrowed(Context& context, const RecurrentState& state, DType dtype) {
  return Transformed(state, [&](const Tensor& part) { return ToDType(context, part, dtype); });
}

// Sequences that have ended, or going backward not yet begun, are the last rows of the state, which
// a step leaves alone.
struct Direction {
  // For a batch whose sequences are equally long: only those from `begin` to `end`.
  Direction Part(int64_t begin, int64_t end) const {
    const auto rows = [&](const Tensor& all) { return Slice(all, 0, begin, end); };
    return {cell, is_backward, from_input, Transformed(state, rows), output, begin};
  }

  // `worker` computes, and `call` says when to stop.
  void Run(Context& worker, const Context& call, CellKind kind,
           std::span<const int64_t> batch_sizes) const {
    const int64_t size = output.element_size();
    int64_t done = 0;
    for (size_t step = 0; step < batch_sizes.size(); ++step) {
      call.CheckInterrupt();
      const int64_t all = batch_sizes[is_backward ? batch_sizes.size() - 1 - step : step];
      const int64_t first = first_sequence + (is_backward ? output.size(0) - done - all : done);
      const int64_t rows = std::min(all, state.hidden.size(0));
      Step(worker, kind, cell, from_input, first, rows, state);
      CopyGrid({output.dtype(), state.hidden.mutable_bytes(), output.size(1) * size, size},
               {output.dtype(), output.mutable_bytes() + first * output.stride(0) * size,
                output.stride(0) * size, size},
               rows, output.size(1));
      done += all;
    }
  }

  Cell cell;
  bool is_backward;
  Tensor from_input;
  RecurrentState state;
  Tensor output;
  int64_t first_sequence = 0;
};

}  // namespace

RecurrentState StateFrom(CellKind kind, const Value& hx) {
  if (kind != CellKind::kLstm) return {hx.AsTensor()};
  MRT_CHECK(hx.AsSequence().size() == 2, "an LSTM's state is two tensors, not ", hx);
  return {hx.AsSequence()[0].AsTensor(), hx.AsSequence()[1].AsTensor()};
}

Tensor CheckedBatchSizes(Context& context, const Tensor& batch_sizes, int64_t rows) {
  Tensor dense = AsIndices(context, batch_sizes);
  const std::span sizes(dense.data<int64_t>(), dense.numel());
  int64_t total = 0;
  for (const int64_t size : sizes) total = CheckedAdd(total, size);
  MRT_CHECK(dense.rank() == 1 && !sizes.empty() && sizes.back() > 0 &&
                std::ranges::is_sorted(sizes, std::greater()) && total == rows,
            "the batch sizes of a packed sequence must be positive, never rise, and add up to ",
            rows);
  return dense;
}

RecurrentState RunCell(Context& context, CellKind kind, const Cell& cell, const Tensor& input,
                       const RecurrentState& state) {
  MRT_CHECK(input.rank() == 2, "expected a batch of features, but got ", input);
  const DType dtype = LayerDType(input);
  const RecurrentState next = WorkingState(context, state, {input.size(0)}, dtype);
  Step(context, kind, cell,
       Contiguous(context, cell.from_input(context, ToDType(context, input, dtype))), 0,
       input.size(0), next);
  return Narrowed(context, next, input.dtype());
}

RecurrentResult RunRecurrence(Context& context, CellKind kind, std::span<const Cell> cells,
                              const Tensor& input, const RecurrentState& state,
                              const RecurrentOptions& options) {
  const int64_t directions = options.bidirectional ? 2 : 1;
  const bool packed = options.batch_sizes.has_value();
  MRT_CHECK(!cells.empty() && std::ssize(cells) == CheckedMul(options.layers, directions),
            "there are weights for ", cells.size(), " layers and directions, not for ",
            options.layers, " by ", directions);
  MRT_CHECK(input.rank() == (packed ? 2 : 3), input, " is not a batch of sequences");
  const DType dtype = LayerDType(input);
  const Tensor by_time = options.batch_first ? Transpose(input, 0, 1) : input;
  MRT_CHECK(by_time.size(0) > 0, "a sequence needs at least one step");
  const Tensor sizes = packed ? CheckedBatchSizes(context, *options.batch_sizes, input.size(0))
                              : Full(context, DType::kInt64, {by_time.size(0)}, by_time.size(1));
  const std::span batch_sizes(sizes.data<int64_t>(), sizes.numel());
  const RecurrentState states =
      WorkingState(context, state, {std::ssize(cells), batch_sizes[0]}, dtype);
  const int64_t width = states.hidden.size(2);

  Tensor data = Flatten(context, RowMajorAs(context, by_time, dtype), 0, -2);
  for (int64_t layer = 0; layer < options.layers; ++layer) {
    if (layer > 0) data = Dropout(context, data, options.dropout, options.training);
    const Tensor output = context.Empty(dtype, {data.size(0), directions * width});
    const auto prepare = [&](int64_t number) {
      const int64_t index = layer * directions + number;
      return Direction{
          cells[index], number == 1, Contiguous(context, cells[index].from_input(context, data)),
          Transformed(states, [&](const Tensor& all) { return Select(all, 0, index); }),
          Narrow(output, 1, number * width, width)};
    };
    // A step is too short to share well, so threads take whole directions, or parts of the batch.
    constexpr int64_t kLeastSequences = 4;
    const int64_t threads = context.threads().size(), batch = batch_sizes[0];
    const bool can_part = !packed && cells[0].keeps_rows_apart;
    const int64_t parts = can_part
                              ? std::clamp<int64_t>(threads / directions, 1,
                                                    std::max<int64_t>(batch / kLeastSequences, 1))
                              : 1;
    if (threads > 1 && directions * parts > 1) {
      std::vector<Direction> tasks;
      for (int64_t number = 0; number < directions; ++number) {
        const Direction whole = prepare(number);
        for (int64_t part = 0; part < parts; ++part)
          tasks.push_back(whole.Part(batch * part / parts, batch * (part + 1) / parts));
      }
      context.threads().ParallelFor(std::ssize(tasks), [&](int64_t task, int) {
        Context worker;
        worker.allows_half_precision = context.allows_half_precision;
        tasks[task].Run(worker, context, kind, batch_sizes);
      });
    } else {
      for (int64_t number = 0; number < directions; ++number)
        prepare(number).Run(context, context, kind, batch_sizes);
    }
    data = output;
  }
  data = ToDType(context, data, input.dtype());
  if (!packed) data = Unflatten(data, 0, {by_time.size(0), by_time.size(1)});
  return {options.batch_first ? Transpose(data, 0, 1) : data,
          Narrowed(context, states, input.dtype())};
}

}  // namespace mrt::ops
