// Recurrent layers, unrolled for the example's length.
#include "cc/runtime/recording/composite.h"

namespace mrt {
namespace {

// The hidden state, and for an LSTM the cell state after it.
using RecurrentState = std::vector<Tensor>;

struct CellWeights {
  Value input, hidden, input_bias, hidden_bias, projection;
};

// `from_input` is the input times its weight, which a layer computes for all times at once.
RecurrentState Advance(Composite& c, const Value& from_input, const RecurrentState& state,
                       const CellWeights& weights) {
  const auto add = [&](const Value& a, const Value& b) { return c("add.Tensor", {a, b}); };
  const auto mul = [&](const Value& a, const Value& b) { return c("mul.Tensor", {a, b}); };
  const auto sigmoid = [&](const Value& x) { return c("sigmoid", {x}); };
  const auto tanh = [&](const Value& x) { return c("tanh", {x}); };
  const auto gates = [&](const Value& x, int count) {
    return c.Step("chunk", {x, count, -1}).AsSequence();
  };
  const Tensor from_hidden = c("linear", {state[0], weights.hidden, weights.hidden_bias});

  if (c.name().starts_with("gru")) {
    const std::vector<Value> x = gates(from_input, 3), h = gates(from_hidden, 3);
    const Tensor reset = sigmoid(add(x[0], h[0])), update = sigmoid(add(x[1], h[1]));
    const Tensor fresh = tanh(add(x[2], mul(reset, h[2])));
    return {add(fresh, mul(update, c("sub.Tensor", {state[0], fresh})))};
  }
  const Tensor sum = add(from_input, from_hidden);
  if (c.name().starts_with("rnn_tanh")) return {tanh(sum)};
  if (c.name().starts_with("rnn_relu")) return {c("relu", {sum})};
  const std::vector<Value> gate = gates(sum, 4);
  const Tensor kept = mul(sigmoid(gate[1]), state[1]), admitted = sigmoid(gate[0]);
  const Tensor cell = add(kept, mul(admitted, tanh(gate[2]))), shown = sigmoid(gate[3]);
  const Tensor hidden = mul(shown, tanh(cell));
  return {weights.projection.is_none() ? hidden : c("linear", {hidden, weights.projection}), cell};
}

RecurrentState GivenState(const Composite& c) {
  const Value& state = c["hx"];
  if (state.is(Value::kTensor)) return {state.AsTensor()};
  return {state.ItemAt(0).AsTensor(), state.ItemAt(1).AsTensor()};
}

std::vector<Tensor> OneCell(Composite& c) {
  const CellWeights weights = {c["w_ih"], c["w_hh"], c["b_ih"], c["b_hh"]};
  return Advance(c, c("linear", {c.input(), weights.input, weights.input_bias}), GivenState(c),
                 weights);
}

// Cells are numbered by layer, and then by direction.
CellWeights WeightsOfCell(const Composite& c, int64_t cell, int64_t cell_count) {
  const Value& all = c["params"];
  const size_t count = all.AsSequence().size() / cell_count;
  const auto own = [&](size_t index) { return all.ItemAt(cell * count + index); };
  CellWeights weights = {own(0), own(1)};
  if (c["has_biases"].AsBool())
    std::tie(weights.input_bias, weights.hidden_bias) = std::pair(own(2), own(3));
  if (count % 2 == 1) weights.projection = own(count - 1);
  return weights;
}

// Returns the hidden states of all times, and leaves the last in `state`.
Tensor Sweep(Composite& c, const Tensor& x, const CellWeights& weights, bool backwards,
             RecurrentState& state) {
  const int64_t time_axis = c["batch_first"].AsBool() ? 1 : 0;
  const Tensor from_input = c("linear", {x, weights.input, weights.input_bias});
  std::vector<Value> times = c.Step("unbind.int", {from_input, time_axis}).AsSequence();
  for (size_t i = 0; i < times.size(); ++i) {
    Value& now = times[backwards ? times.size() - 1 - i : i];
    state = Advance(c, now, state, weights);
    now = state[0];
  }
  return c("stack", {Value::NewList(std::move(times)), time_axis});
}

std::vector<Tensor> StackOfLayers(Composite& c) {
  if (c["train"].AsBool() && c["dropout"].AsFloat() > 0) return {};
  const int64_t directions = c["bidirectional"].AsBool() ? 2 : 1;
  const int64_t cell_count = c["num_layers"].AsInt() * directions;
  const RecurrentState given = GivenState(c);
  std::vector<std::vector<Value>> last(given.size());
  Tensor x = c.input();
  for (int64_t first = 0; first < cell_count; first += directions) {
    std::vector<Value> sweeps;
    for (int64_t cell = first; cell < first + directions; ++cell) {
      RecurrentState state;
      for (const Tensor& all : given) state.push_back(c("select.int", {all, 0, cell}));
      sweeps.emplace_back(Sweep(c, x, WeightsOfCell(c, cell, cell_count), cell > first, state));
      for (size_t i = 0; i < state.size(); ++i) last[i].emplace_back(state[i]);
    }
    x = c("cat", {Value::NewList(std::move(sweeps)), 2});
  }
  std::vector<Tensor> results = {x};
  for (const std::vector<Value>& states : last)
    results.push_back(c("stack", {Value::NewList(states)}));
  return results;
}

constexpr CompositeRule kRecurrentComposites[] = {
    {"lstm.input gru.input rnn_tanh.input rnn_relu.input ", StackOfLayers},
    {"lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell ", OneCell},
};

}  // namespace

std::span<const CompositeRule> RecurrentComposites() { return kRecurrentComposites; }

}  // namespace mrt
