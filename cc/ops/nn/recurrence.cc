#include "cc/ops/nn/recurrence.h"

#include <algorithm>
#include <cmath>

#include "cc/kernels/cells.h"
#include "cc/ops/copy/convert.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/matmul/blocks.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

int64_t GateCount(CellKind kind) {
  return kind == CellKind::kLstm ? 4 : kind == CellKind::kGru ? 3 : 1;
}

void Advance(CellKind kind, const kernels::CellRow<float>& row) {
  if (kind == CellKind::kLstm) return kernels::LstmGates(row);
  if (kind == CellKind::kGru) return kernels::GruGates(row);
  kernels::Add(row.from_input, 1, row.from_hidden, 1, row.hidden, row.size);
  kind == CellKind::kRnnTanh ? kernels::Tanh(row.hidden, row.hidden, row.size)
                             : kernels::Clamp(row.hidden, row.hidden, row.size, 0, INFINITY);
}

void Advance(CellKind kind, const kernels::CellRow<double>& row) {
  for (int64_t i = 0; i < row.size; ++i) {
    const auto sum = [&](int gate) {
      return row.from_input[gate * row.size + i] + row.from_hidden[gate * row.size + i];
    };
    const auto open = [&](int gate) { return 1 / (1 + std::exp(-sum(gate))); };
    if (kind == CellKind::kLstm) {
      row.state[i] = open(1) * row.state[i] + open(0) * std::tanh(sum(2));
      row.hidden[i] = open(3) * std::tanh(row.state[i]);
    } else if (kind == CellKind::kGru) {
      const int64_t third = 2 * row.size + i;
      const double candidate = std::tanh(row.from_input[third] + open(0) * row.from_hidden[third]);
      row.hidden[i] = (row.state[i] - candidate) * open(1) + candidate;
    } else {
      row.hidden[i] = kind == CellKind::kRnnTanh ? std::tanh(sum(0)) : std::max(sum(0), 0.0);
    }
  }
}

// `row` is the first of `count`.
template <typename T>
void AdvanceRows(CellKind kind, kernels::CellRow<T> row, int64_t count) {
  for (const int64_t width = GateCount(kind) * row.size; count > 0 && width > 0; --count) {
    Advance(kind, row);
    row.from_input += width, row.from_hidden += width;
    row.state += row.size, row.hidden += row.size;
  }
}

const Tensor& Carried(CellKind kind, const RecurrentState& state) {
  return kind == CellKind::kLstm ? state.memory : state.hidden;
}

// Advances the first rows of the state in place, one for each of `rows` rows of `from_input`, which
// start at `first`. Both are row-major.
void Step(Context& context, CellKind kind, const Cell& cell, const Tensor& from_input,
          int64_t first, int64_t rows, const RecurrentState& state) {
  const Tensor previous =
      rows == state.hidden.size(0) ? state.hidden : Narrow(state.hidden, 0, 0, rows);
  const Tensor& carried = Carried(kind, state);
  const int64_t size = carried.size(1), width = CheckedMul(GateCount(kind), size);
  const Tensor gates = Contiguous(context, cell.from_hidden(context, previous));
  MRT_CHECK((gates.sizes() == Dims{rows, width}) && from_input.size(1) == width &&
                rows <= carried.size(0),
            "the weights make gates of ", from_input, " and ", gates,
            ", which do not fit a state of ", carried);
  const bool is_in_place = !cell.projection && previous.size(1) == size;
  Tensor hidden = is_in_place ? previous : context.Empty(gates.dtype(), {rows, size});
  DispatchDType<float, double>(gates.dtype(), [&]<typename T>() {
    AdvanceRows<T>(kind,
                   {size, from_input.data<T>() + first * width, gates.data<T>(),
                    carried.mutable_data<T>(), hidden.mutable_data<T>()},
                   rows);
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

  // Whether a step is so short that making its tensors would take as long again.
  bool HasShortSteps(CellKind kind) const {
    const Layer* layer = cell.packed_hidden;
    if (!layer || layer->weights.small || cell.projection) return false;
    const int64_t rows = state.hidden.size(0), size = state.hidden.size(1);
    return output.dtype() == DType::kFloat32 && Carried(kind, state).size(1) == size &&
           layer->weights.sizes == Dims{GateCount(kind) * size, size} &&
           from_input.size(1) == layer->filter.outputs &&
           std::max<int64_t>(rows, 2) <= kParallelWork / (layer->filter.outputs * size + 1);
  }

  // As Step, for those.
  void ShortStep(CellKind kind, int64_t first, int64_t rows, float* gates) const {
    const Layer& layer = *cell.packed_hidden;
    const int64_t size = layer.filter.inputs, width = layer.filter.outputs;
    float* const hidden = state.hidden.mutable_data<float>();
    kernels::Gemm({{rows, size, hidden, size},
                   layer.weights.data.data<float>(),
                   width,
                   gates,
                   width,
                   layer.bias.data<float>()});
    AdvanceRows<float>(kind,
                       {size, from_input.data<float>() + first * width, gates,
                        Carried(kind, state).mutable_data<float>(), hidden},
                       rows);
  }

  // `worker` computes, and `call` says when to stop.
  void Run(Context& worker, const Context& call, CellKind kind,
           std::span<const int64_t> batch_sizes) const {
    const int64_t size = output.element_size();
    const bool is_short = HasShortSteps(kind);
    const Scratch<float> gates =
        worker.AllocateScratch<float>(is_short ? state.hidden.size(0) * from_input.size(1) : 0);
    int64_t done = 0;
    for (size_t step = 0; step < batch_sizes.size(); ++step) {
      call.CheckInterrupt();
      const int64_t all = batch_sizes[is_backward ? batch_sizes.size() - 1 - step : step];
      const int64_t first = first_sequence + (is_backward ? output.size(0) - done - all : done);
      const int64_t rows = std::min(all, state.hidden.size(0));
      is_short ? ShortStep(kind, first, rows, gates.data())
               : Step(worker, kind, cell, from_input, first, rows, state);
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
