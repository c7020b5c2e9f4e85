// Recurrent layers with float weights, and packed sequences.
#include <algorithm>

#include "cc/ops/define.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/matmul/packed_linear.h"
#include "cc/ops/nn/recurrence.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using enum CellKind;
using Values = std::vector<Value>;

// A weight that is applied at more steps than this repays being packed first.
constexpr int64_t kFewSteps = 4;

// Null if the weight is better used as it is. A pass may put a Layer for it, whose own bias is not
// used.
Ref<Layer> LayerOf(Context& context, const Value& weight, const OptionalTensor& bias,
                   int64_t uses) {
  if (weight.is(Value::kObject)) {
    const Layer& layer = Layer::OfFloats(weight.AsObject());
    const bool is_ready = bias && bias->dtype() == DType::kFloat32 && bias->IsContiguous();
    return Make<Layer>(
        layer.filter, layer.weights,
        is_ready ? *bias : CopyOfVector(context, bias, layer.filter.outputs, "bias"));
  }
  const Tensor& matrix = weight.AsTensor();
  if (LayerDType(matrix) != DType::kFloat32 || uses <= kFewSteps || matrix.numel() == 0)
    return nullptr;
  return Layer::Pack(context, Filter::OfMatrix(matrix.sizes()),
                     ToDType(context, matrix, DType::kFloat32), bias);
}

// `packed` gets the layer that the map holds, if any.
LinearMap MapOf(Context& context, const Value& stored_weight, OptionalTensor bias, int64_t uses = 1,
                const Layer** packed = nullptr) {
  if (const Ref<Layer> layer = LayerOf(context, stored_weight, bias, uses)) {
    if (packed) *packed = layer.get();
    // A step of a few rows waits for its weights. Every other step reads them from the end, and so
    // starts with those that are still in the cache.
    return [layer, from_end = true](Context& worker, const Tensor& rows) mutable {
      return RunLinearLayer(worker, *layer, rows, {}, from_end = !from_end);
    };
  }
  const DType dtype = LayerDType(stored_weight.AsTensor());
  const Tensor weight = ToDType(context, stored_weight.AsTensor(), dtype);
  MRT_CHECK(weight.rank() == 2, "expected a matrix of weights, but got ", weight);
  if (bias) bias = ToDType(context, *bias, dtype);
  return [weight, bias](Context& worker, const Tensor& rows) {
    return Linear(worker, rows, weight, bias);
  };
}

RecurrentResult Run(Context& context, CellKind kind, const Tensor& input, const Value& hx,
                    const Values& parameters, bool has_biases, const RecurrentOptions& options) {
  const RecurrentState state = StateFrom(kind, hx);
  const bool projects = kind == kLstm && state.hidden.size(-1) != state.memory.size(-1);
  const size_t per_cell = 2 + (has_biases ? 2 : 0) + (projects ? 1 : 0);
  MRT_CHECK(parameters.size() % per_cell == 0, parameters.size(),
            " parameters do not divide into groups of ", per_cell);
  const int64_t steps =
      options.batch_sizes ? options.batch_sizes->numel() : input.size(options.batch_first ? 1 : 0);
  std::vector<Cell> cells;
  for (size_t first = 0; first < parameters.size(); first += per_cell) {
    const Value* own = &parameters[first];
    const auto bias = [&](int index) {
      return has_biases ? OptionalTensor(own[index].AsTensor()) : std::nullopt;
    };
    Cell& cell = cells.emplace_back();
    cell.from_input = MapOf(context, own[0], bias(2));
    cell.from_hidden = MapOf(context, own[1], bias(3), steps, &cell.packed_hidden);
    if (projects) cell.projection = MapOf(context, own[per_cell - 1], {}, steps);
    // Weights that are not packed, and half precision, choose their kernel by the number of rows.
    cell.keeps_rows_apart = own[1].is(Value::kObject) && !context.allows_half_precision;
  }
  return RunRecurrence(context, kind, cells, input, state, options);
}

template <CellKind kKind>
auto AsResults(const RecurrentResult& result) {
  if constexpr (kKind == kLstm) {
    return std::tuple(result.output, result.state.hidden, result.state.memory);
  } else {
    return std::tuple(result.output, result.state.hidden);
  }
}

template <CellKind kKind>
auto OverPadded(Context& context, const Tensor& input, const Value& hx, const Values& parameters,
                bool has_biases, int64_t layers, double dropout, bool training, bool bidirectional,
                bool batch_first) {
  return AsResults<kKind>(Run(context, kKind, input, hx, parameters, has_biases,
                              {layers, dropout, training, bidirectional, batch_first}));
}

template <CellKind kKind>
auto OverPacked(Context& context, const Tensor& data, const Tensor& batch_sizes, const Value& hx,
                const Values& parameters, bool has_biases, int64_t layers, double dropout,
                bool training, bool bidirectional) {
  return AsResults<kKind>(Run(context, kKind, data, hx, parameters, has_biases,
                              {layers, dropout, training, bidirectional, false, batch_sizes}));
}

template <CellKind kKind>
auto OneStep(Context& context, const Tensor& input, const Value& hx, const Value& input_weight,
             const Value& hidden_weight, const OptionalTensor& input_bias,
             const OptionalTensor& hidden_bias) {
  const Cell cell = {MapOf(context, input_weight, input_bias),
                     MapOf(context, hidden_weight, hidden_bias)};
  const RecurrentState state = RunCell(context, kKind, cell, input, StateFrom(kKind, hx));
  if constexpr (kKind == kLstm) {
    return std::tuple(state.hidden, state.memory);
  } else {
    return state.hidden;
  }
}

// Falling numbers as the rows of a staircase, counted by its columns instead. That turns lengths
// into batch sizes, and back.
Tensor Conjugate(Context& context, const Tensor& falling) {
  const std::span numbers(falling.data<int64_t>(), falling.numel());
  Tensor counts = context.Empty(DType::kInt64, {numbers[0]});
  int64_t above = std::ssize(numbers);
  for (int64_t level = 0; level < numbers[0]; ++level) {
    while (numbers[above - 1] <= level) --above;
    counts.mutable_data<int64_t>()[level] = above;
  }
  return counts;
}

std::tuple<Tensor, Tensor> PackPadded(Context& context, const Tensor& padded, const Tensor& lengths,
                                      bool batch_first) {
  const Tensor by_time = batch_first ? Transpose(padded, 0, 1) : padded;
  const Tensor dense = AsIndices(context, lengths);
  const std::span numbers(dense.data<int64_t>(), dense.numel());
  MRT_CHECK(dense.sizes() == Dims{by_time.size(1)} && !numbers.empty() && numbers.back() > 0 &&
                numbers.front() <= by_time.size(0) &&
                std::ranges::is_sorted(numbers, std::greater()),
            "each sequence of ", padded,
            " needs a positive length that fits, and the longest come first");
  const Tensor batch_sizes = Conjugate(context, dense);
  std::vector<Tensor> steps = Unbind(context, Narrow(by_time, 0, 0, batch_sizes.numel()), 0);
  for (size_t step = 0; step < steps.size(); ++step) {
    steps[step] = Narrow(steps[step], 0, 0, batch_sizes.data<int64_t>()[step]);
  }
  return {Cat(context, steps, 0), batch_sizes};
}

std::tuple<Tensor, Tensor> PadPacked(Context& context, const Tensor& data,
                                     const Tensor& batch_sizes, bool batch_first,
                                     const Scalar& padding, int64_t total_length) {
  const Tensor dense = CheckedBatchSizes(context, batch_sizes, data.size(0));
  const int64_t* sizes = dense.data<int64_t>();
  const int64_t steps = dense.numel();
  MRT_CHECK(total_length <= 0 || total_length >= steps, "sequences of ", steps,
            " steps do not fit a length of ", total_length);
  Dims shape = data.sizes();
  shape[0] = sizes[0];
  shape.insert(shape.begin(), std::max(steps, total_length));
  const Tensor padded = Full(context, data.dtype(), shape, padding);
  for (int64_t step = 0, first = 0; step < steps; first += sizes[step++]) {
    Copy(context, Narrow(data, 0, first, sizes[step]),
         Narrow(Select(padded, 0, step), 0, 0, sizes[step]));
  }
  return {batch_first ? Transpose(padded, 0, 1) : padded, Conjugate(context, dense)};
}

}  // namespace

MRT_OPERATOR("aten::lstm.input", OverPadded<kLstm>);
MRT_OPERATOR("aten::lstm.data", OverPacked<kLstm>);
MRT_OPERATOR("aten::lstm_cell", OneStep<kLstm>);
MRT_OPERATOR("aten::gru.input", OverPadded<kGru>);
MRT_OPERATOR("aten::gru.data", OverPacked<kGru>);
MRT_OPERATOR("aten::gru_cell", OneStep<kGru>);
MRT_OPERATOR("aten::rnn_tanh.input", OverPadded<kRnnTanh>);
MRT_OPERATOR("aten::rnn_tanh.data", OverPacked<kRnnTanh>);
MRT_OPERATOR("aten::rnn_tanh_cell", OneStep<kRnnTanh>);
MRT_OPERATOR("aten::rnn_relu.input", OverPadded<kRnnRelu>);
MRT_OPERATOR("aten::rnn_relu.data", OverPacked<kRnnRelu>);
MRT_OPERATOR("aten::rnn_relu_cell", OneStep<kRnnRelu>);
MRT_OPERATOR("aten::_pack_padded_sequence", PackPadded);
MRT_OPERATOR("aten::_pad_packed_sequence", PadPacked);

MRT_TRAITS("aten::_pack_padded_sequence input&");
MRT_TRAITS("aten::_pad_packed_sequence data&");
MRT_FACTS("aten::{lstm,gru,rnn_tanh,rnn_relu}.* params%", KeepsRank);
MRT_FACTS("aten::{lstm,gru,rnn_tanh,rnn_relu}_cell w_ih% w_hh%", KeepsDType);
MRT_BECOMES("aten::{lstm,gru,rnn_}* -> mrt::pack_layer");

}  // namespace mrt::ops
