// Recurrent layers with quantized weights and float32 activations. A CellParamsBase object's slots
// are the linear layers for the input and for the hidden state, which hold the biases too. Its
// saved state is (kind, tensors, floats, ints, linear layers).
#include "cc/ops/define.h"
#include "cc/ops/nn/recurrence.h"
#include "cc/ops/quantized/affine/affine.h"
#include "cc/ops/quantized/linear.h"

namespace mrt::ops {
namespace {

Cell CellOf(const Object& from_input, const Object& from_hidden) {
  return {[&](Context& context, const Tensor& rows) {
            return DynamicLinear(context, rows, from_input);
          },
          [&](Context& context, const Tensor& rows) {
            return DynamicLinear(context, rows, from_hidden);
          }};
}

// The oldest kind keeps plain int8 weights, with their biases, scales and zero points beside them.
Value PackOldWeight(Context& context, const std::vector<Value>& state, size_t index) {
  const std::vector<Value>&tensors = state[1].AsSequence(), &scales = state[2].AsSequence();
  const Dims zero_points = state[3].AsInts();
  MRT_CHECK(tensors.size() >= 4 && scales.size() == 2 && zero_points.size() == 2 &&
                tensors[index].AsTensor().dtype() == DType::kInt8,
            "the state of a quantized recurrent cell is malformed");
  const Affine affine = {scales[index].AsFloat(), zero_points[index]};
  return PrepackLinear(
      context, Reinterpreted(tensors[index].AsTensor(), DType::kQInt8, affine.For(DType::kQInt8)),
      tensors[2 + index].AsTensor());
}

void SetCellState(Context& context, Object& self, const Value& state) {
  const std::vector<Value>& items = state.AsTuple();
  MRT_CHECK(items.size() == 5, "the state of a quantized recurrent cell has 5 items, not ",
            items.size());

  const std::string& kind = items[0].AsString();
  if (kind == "quantized") {
    for (const size_t i : {0, 1}) self.SetSlot(i, PackOldWeight(context, items, i));
    return;
  }
  MRT_REQUIRE(kind == "quantized_dynamic" || kind == "quantized_fp16", kUnsupported,
              "recurrent cells of kind '", kind, "' are unknown");
  const std::vector<Value>& layers = items[4].AsSequence();
  MRT_CHECK(layers.size() == 2, "a quantized recurrent cell has 2 linear layers, not ",
            layers.size());
  for (const size_t i : {0, 1}) self.SetSlot(i, layers[i]);
}

Ref<Object> NewCell(Context& context, const char* kind, std::vector<Value> tensors,
                    const Dims& ints, std::vector<Value> layers) {
  Ref<Object> object = Object::Wrap("__torch__.torch.classes.rnn.CellParamsBase", nullptr);
  SetCellState(context, *object,
               Value::NewTuple({kind, Value::NewList(std::move(tensors)), Value::NewList(),
                                Value::NewIntList(ints), Value::NewList(std::move(layers))}));
  return object;
}

template <CellKind kKind>
auto Recur(Context& context, const Tensor& input, const Value& hx, const List& parameters,
           const RecurrentOptions& options) {
  std::vector<Cell> cells;
  const std::vector<Value>& items = parameters.items();
  for (size_t i = 0; i < items.size(); ++i) {
    const Object& item = items[i].AsObject();
    // Until PyTorch 1.5, the list held each cell's two layers themselves.
    if (item.class_name().ends_with("LinearPackedParamsBase") && i + 1 < items.size()) {
      cells.push_back(CellOf(item, items[++i].AsObject()));
    } else {
      cells.push_back(CellOf(item.slot(0).AsObject(), item.slot(1).AsObject()));
    }
  }
  const auto [output, state] =
      RunRecurrence(context, kKind, cells, input, StateFrom(kKind, hx), options);
  if constexpr (kKind == CellKind::kLstm) {
    return std::tuple(output, state.hidden, state.memory);
  } else {
    return std::tuple(output, state.hidden);
  }
}

// An LSTM has two more arguments, which repeat what its weights say.
template <CellKind kKind, typename... Hints>
auto OverBatch(Context& context, const Tensor& input, const Value& hx, const List& parameters,
               Ignored, int64_t layers, double dropout, bool training, bool bidirectional,
               bool batch_first, Hints...) {
  return Recur<kKind>(context, input, hx, parameters,
                      {layers, dropout, training, bidirectional, batch_first});
}

template <CellKind kKind, typename... Hints>
auto OverPackedSequence(Context& context, const Tensor& data, const Tensor& batch_sizes,
                        const Value& hx, const List& parameters, Ignored, int64_t layers,
                        double dropout, bool training, bool bidirectional, Hints...) {
  return Recur<kKind>(context, data, hx, parameters,
                      {layers, dropout, training, bidirectional, false, batch_sizes});
}

template <CellKind kKind>
auto Step(Context& context, const Tensor& input, const Value& hx, const Object& from_input,
          const Object& from_hidden, Ignored, Ignored) {
  const RecurrentState state =
      RunCell(context, kKind, CellOf(from_input, from_hidden), input, StateFrom(kKind, hx));
  if constexpr (kKind == CellKind::kLstm) {
    return std::tuple(state.hidden, state.memory);
  } else {
    return state.hidden;
  }
}

}  // namespace

MRT_OPERATOR("rnn::CellParamsBase.__setstate__(self: Any!, state: Any^) -> ()", SetCellState);
MRT_OPERATOR("quantized::make_quantized_cell_params_dynamic",
             [](Context& context, const Value& from_input, const Value& from_hidden,
                const Tensor& input_bias, const Tensor& hidden_bias, bool reduce_range) {
               return NewCell(context, "quantized_dynamic", {input_bias, hidden_bias},
                              {reduce_range ? 1 : 0}, {from_input, from_hidden});
             });
MRT_OPERATOR("quantized::make_quantized_cell_params_fp16",
             [](Context& context, const Value& from_input, const Value& from_hidden) {
               return NewCell(context, "quantized_fp16", {}, {}, {from_input, from_hidden});
             });

MRT_OPERATOR("aten::quantized_lstm.input{,_legacy}", OverBatch<CellKind::kLstm, Ignored, Ignored>);
MRT_OPERATOR("aten::quantized_lstm.data{,_legacy}",
             OverPackedSequence<CellKind::kLstm, Ignored, Ignored>);
MRT_OPERATOR("aten::quantized_gru.input", OverBatch<CellKind::kGru>);
MRT_OPERATOR("aten::quantized_gru.data", OverPackedSequence<CellKind::kGru>);
MRT_OPERATOR("quantized::quantized_lstm_cell_dynamic", Step<CellKind::kLstm>);
MRT_OPERATOR("quantized::quantized_gru_cell_dynamic", Step<CellKind::kGru>);
MRT_OPERATOR("quantized::quantized_rnn_tanh_cell_dynamic", Step<CellKind::kRnnTanh>);
MRT_OPERATOR("quantized::quantized_rnn_relu_cell_dynamic", Step<CellKind::kRnnRelu>);

MRT_BECOMES("aten::quantized_{gru,lstm} -> rnn::CellParamsBase.__setstate__");

}  // namespace mrt::ops
