#include <map>
#include <span>

#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;

// The inputs that are the weights of linear layers. Each one's bias follows it.
std::span<const size_t> WeightInputs(const Node& node) {
  static constexpr size_t kOfAttention[] = {5, 7};
  static constexpr size_t kOfEncoderLayer[] = {3, 5, 14, 16};
  if (node.Is("aten::_native_multi_head_attention")) return kOfAttention;
  if (node.Is("aten::_transformer_encoder_layer_fwd")) return kOfEncoderLayer;
  return {};
}

// The inputs that are matrices of a recurrent layer, or lists of all its parameters.
Dims RecurrentInputs(const Node& node) {
  for (const char* kind : {"aten::lstm", "aten::gru", "aten::rnn_tanh", "aten::rnn_relu"}) {
    if (!node.op || !node.op->name().starts_with(kind)) continue;
    if (node.Is(Concat(kind, "_cell"))) return {2, 3};
    if (node.Is(Concat(kind, ".input"))) return {2};
    if (node.Is(Concat(kind, ".data"))) return {3};
  }
  return {};
}

bool IsSameView(const Tensor& a, const Tensor& b) {
  return a.bytes() == b.bytes() && a.sizes() == b.sizes() && a.strides() == b.strides();
}

class OperandPacker {
 public:
  OperandPacker(const Environment& environment, const Operator& packer, ir::Function& function)
      : environment_(environment), packer_(packer), function_(function) {
    ir::ForEachNode(function.body, [&](const Node& node) {
      if (!node.Is(packed::kLinear)) return;
      const Value& layer = *function.constant(node.inputs[packed::kWeights]);
      layers_.emplace(layer.ItemAt(packed::kWeight).AsTensor().bytes(), layer);
    });
  }

  void PackLayers(Node& node) {
    for (const size_t input : WeightInputs(node)) {
      const Tensor* weight = StableFloats(node.inputs[input]);
      const Tensor* bias = StableFloats(node.inputs[input + 1]);
      if (!weight || !bias || weight->rank() != 2 || bias->sizes() != Dims{weight->size(0)})
        continue;
      const Value layer = environment_.evaluator.Pack(packer_, {*weight, *bias});
      node.inputs[input] = function_.NewConstant(layer);
      node.inputs[input + 1] = function_.NewConstant({});
    }
  }

  void PackRecurrence(Node& node) {
    for (const int64_t input : RecurrentInputs(node)) {
      const Value* constant = function_.constant(node.inputs[input]);
      if (!constant || !environment_.mutability.IsStable(*constant)) continue;
      const bool is_list = constant->is(Value::kList);
      std::vector<Value> items = is_list ? constant->AsSequence() : std::vector{*constant};
      for (Value& item : items) {
        if (!item.is(Value::kTensor)) continue;
        const Tensor weight = item.AsTensor();
        if (weight.dtype() == DType::kFloat32 && weight.rank() == 2 && weight.numel() > 0)
          item = environment_.evaluator.Pack(packer_, {weight, Value()});
      }
      node.inputs[input] = function_.NewConstant(is_list ? Value::NewTuple(items) : items[0]);
    }
  }

  // A language model's last layer often has the embedding table for its weight. Reading rows from
  // the packed form is slower, but saves the largest tensor of the model a second time.
  void ShareTable(Node& node) {
    const Tensor* table = node.Is("aten::embedding") ? StableFloats(node.inputs[0]) : nullptr;
    const auto layer = table ? layers_.find(table->bytes()) : layers_.end();
    if (layer == layers_.end() ||
        !IsSameView(*table, layer->second.ItemAt(packed::kWeight).AsTensor()))
      return;
    node.inputs[0] =
        function_.NewConstant(environment_.evaluator.Pack(packer_, layer->second.AsTuple()));
  }

 private:
  const Tensor* StableFloats(ir::Var var) const {
    const Tensor* tensor = packed::FloatConstant(function_, var);
    return tensor && tensor->numel() > 0 && environment_.mutability.IsStable(*tensor) ? tensor
                                                                                      : nullptr;
  }

  const Environment& environment_;
  const Operator& packer_;
  ir::Function& function_;
  std::map<const std::byte*, Value> layers_;  // The packer's arguments, by the weight's address.
};

}  // namespace

void PackOperands(const Environment& environment, ir::Function& function) {
  const Operator* packer = environment.operators.FindImplemented(packed::kLinearPacker);
  if (!packer) return;
  OperandPacker operands(environment, *packer, function);
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (Node& node : block.nodes) {
      operands.PackLayers(node);
      operands.PackRecurrence(node);
      operands.ShareTable(node);
    }
  });
}

}  // namespace mrt::passes
