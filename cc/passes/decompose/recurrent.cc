// Recurrent layers, unrolled for the example's length.
#include "cc/passes/decompose/parts.h"

namespace mrt::passes {
namespace {

// The hidden state, and for an LSTM the cell state after it.
using RecurrentState = Results;

struct CellWeights {
  Term input, hidden, input_bias, hidden_bias;
  std::optional<Part> projection;
};

// `from_input` is the input times its weight, which a layer computes for all times at once.
RecurrentState Advance(Parts& c, const Part& from_input, const RecurrentState& state,
                       const CellWeights& weights) {
  const auto add = [&](const Part& a, const Part& b) { return c("add.Tensor", {a, b}); };
  const auto mul = [&](const Part& a, const Part& b) { return c("mul.Tensor", {a, b}); };
  const auto sigmoid = [&](const Part& x) { return c("sigmoid", {x}); };
  const auto tanh = [&](const Part& x) { return c("tanh", {x}); };
  const auto gates = [&](const Part& x, int count) {
    Results parts;
    const int64_t width = x.size(-1) / count;
    for (int i = 0; i < count; ++i)
      parts.push_back(c("slice", {x, -1, i * width, (i + 1) * width}));
    return parts;
  };
  const Part from_hidden = c("linear", {state[0], weights.hidden, weights.hidden_bias});

  if (c.name().starts_with("gru")) {
    const Results x = gates(from_input, 3), h = gates(from_hidden, 3);
    const Part reset = sigmoid(add(x[0], h[0])), update = sigmoid(add(x[1], h[1]));
    const Part fresh = tanh(add(x[2], mul(reset, h[2])));
    return {add(fresh, mul(update, c("sub.Tensor", {state[0], fresh})))};
  }
  const Part sum = add(from_input, from_hidden);
  if (c.name().starts_with("rnn_tanh")) return {tanh(sum)};
  if (c.name().starts_with("rnn_relu")) return {c("relu", {sum})};
  const Results gate = gates(sum, 4);
  const Part kept = mul(sigmoid(gate[1]), state[1]), admitted = sigmoid(gate[0]);
  const Part cell = add(kept, mul(admitted, tanh(gate[2]))), shown = sigmoid(gate[3]);
  const Part hidden = mul(shown, tanh(cell));
  return {weights.projection ? c("linear", {hidden, *weights.projection}) : hidden, cell};
}

RecurrentState GivenState(const Parts& c) {
  return c.name().starts_with("lstm") ? c.Items(c["hx"]) : Results{c["hx"]};
}

Results OneCell(Parts& c) {
  const CellWeights weights = {c["w_ih"], c["w_hh"], c["b_ih"], c["b_hh"]};
  return Advance(c, c("linear", {c.input(), weights.input, weights.input_bias}), GivenState(c),
                 weights);
}

// Cells are numbered by layer, and then by direction.
CellWeights WeightsOfCell(const Parts& c, int64_t cell, int64_t cell_count) {
  const Results all = c.Items(c["params"]);
  const size_t count = all.size() / cell_count;
  const auto own = [&](size_t index) { return all[cell * count + index]; };
  CellWeights weights = {own(0), own(1)};
  if (c["has_biases"]->AsBool()) weights = {own(0), own(1), own(2), own(3)};
  if (count % 2 == 1) weights.projection = own(count - 1);
  return weights;
}

// Returns the hidden states of all times, and leaves the last in `state`.
Part Sweep(Parts& c, const Part& x, const CellWeights& weights, bool backwards,
           RecurrentState& state) {
  const int64_t time_axis = c["batch_first"]->AsBool() ? 1 : 0;
  const Part from_input = c("linear", {x, weights.input, weights.input_bias});
  Results times(x.size(time_axis));
  for (size_t i = 0; i < times.size(); ++i) {
    const size_t time = backwards ? times.size() - 1 - i : i;
    state = Advance(c, c("select", {from_input, time_axis, time}), state, weights);
    times[time] = state[0];
  }
  return c("stack", {c.List(times), time_axis});
}

Results StackOfLayers(Parts& c) {
  if (c["train"]->AsBool() && c["dropout"]->AsFloat() > 0) return {};
  const int64_t directions = c["bidirectional"]->AsBool() ? 2 : 1;
  const int64_t cell_count = c["num_layers"]->AsInt() * directions;
  const RecurrentState given = GivenState(c);
  std::vector<Results> last(given.size());
  Part x = c.input();
  for (int64_t first = 0; first < cell_count; first += directions) {
    Results sweeps;
    for (int64_t cell = first; cell < first + directions; ++cell) {
      RecurrentState state;
      for (const Part& all : given) state.push_back(c("select.int", {all, 0, cell}));
      sweeps.emplace_back(Sweep(c, x, WeightsOfCell(c, cell, cell_count), cell > first, state));
      for (size_t i = 0; i < state.size(); ++i) last[i].emplace_back(state[i]);
    }
    x = c("cat", {c.List(sweeps), 2});
  }
  Results results = {x};
  for (const Results& states : last) results.push_back(c("stack", {c.List(states)}));
  return results;
}

constexpr Decomposition kRecurrentDecompositions[] = {
    {"lstm.input gru.input rnn_tanh.input rnn_relu.input ", StackOfLayers},
    {"lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell ", OneCell},
};

}  // namespace

std::span<const Decomposition> RecurrentDecompositions() { return kRecurrentDecompositions; }

}  // namespace mrt::passes
