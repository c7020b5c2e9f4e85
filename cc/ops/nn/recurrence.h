// The one recurrence behind RNN, GRU and LSTM. It leaves the linear maps to its caller, so that
// float and quantized weights share it.
#pragma once

#include <functional>
#include <span>

#include "cc/core/value.h"
#include "cc/ops/layer/layer.h"
#include "cc/ops/nn/nn.h"

namespace mrt::ops {

enum class CellKind : uint8_t { kRnnTanh, kRnnRelu, kGru, kLstm };

// Maps [rows, inputs] to a new tensor of [rows, outputs], bias included. Rows are float32, or
// float64 if the input is. The maps of different cells may run at the same time.
using LinearMap = std::function<Tensor(Context& context, const Tensor& rows)>;

struct Cell {
  LinearMap from_input;  // Called once, on all time steps together.
  LinearMap from_hidden;
  LinearMap projection;           // Empty unless an LSTM projects its hidden state.
  bool keeps_rows_apart = false;  // A row's result does not depend on those that come with it.
  const Layer* packed_hidden = nullptr;  // What `from_hidden` holds and runs, if it is of floats.
};

struct RecurrentState {
  Tensor hidden;
  Tensor memory;  // An LSTM's cell state, and otherwise undefined.
};

struct RecurrentOptions {
  int64_t layers = 1;
  double dropout = 0;  // Between layers, in training.
  bool training = false;
  bool bidirectional = false;
  bool batch_first = false;
  OptionalTensor batch_sizes;  // If given, the input is the data of a packed sequence.
};

struct RecurrentResult {
  Tensor output;
  RecurrentState state;
};

// One step, as lstm_cell and its kin take it. The input and the state are [batch, features].
RecurrentState RunCell(Context& context, CellKind kind, const Cell& cell, const Tensor& input,
                       const RecurrentState& state);

// `cells` has one for each layer and direction, and the state is [cells, batch, features].
RecurrentResult RunRecurrence(Context& context, CellKind kind, std::span<const Cell> cells,
                              const Tensor& input, const RecurrentState& state,
                              const RecurrentOptions& options);

// The state that an operator's `hx` argument holds: a tensor, or for an LSTM a list of two.
RecurrentState StateFrom(CellKind kind, const Value& hx);

// Checks that the numbers are positive, never rise and add up to `rows`, and returns them as
// row-major int64.
Tensor CheckedBatchSizes(Context& context, const Tensor& batch_sizes, int64_t rows);

}  // namespace mrt::ops
