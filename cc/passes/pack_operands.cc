#include <map>

#include "cc/ops/copy/copy.h"
#include "cc/passes/packed.h"

namespace mrt::passes {
namespace {

using ir::Node;

class OperandPacker {
 public:
  OperandPacker(const Environment& environment, const Operator& packer, ir::Function& function)
      : environment_(environment), packer_(packer), function_(function) {
    ir::ForEachNode(function.body, [&](const Node& node) {
      if (!node.Is(packed::kLinear)) return;
      const Value& layer = *function.constant(node.inputs[packed::kWeights]);
      layers_.emplace(packed::WeightOf(environment, layer).bytes(), layer);
    });
  }

  void Pack(Node& node, size_t input) {
    const Value* constant = function_.constant(node.inputs[input]);
    if (!constant || !environment_.mutability.IsStable(*constant)) return;
    const std::vector<Parameter>& parameters = node.op->signature.parameters;
    Value packed = *constant;
    if (node.Is("aten::embedding")) {
      packed = TiedLayer(packed);
    } else if (input + 1 < parameters.size() && parameters[input + 1].type->kind == Type::kTensor &&
               !parameters[input + 1].packable) {
      // The bias follows, and goes into the layer.
      const Tensor* bias = packed::StableFloats(environment_, function_, node.inputs[input + 1]);
      if (!bias || !IsMatrix(packed) || bias->sizes() != Dims{packed.AsTensor().size(0)}) return;
      packed = environment_.evaluator.Pack(packer_, {packed, *bias});
      node.inputs[input + 1] = function_.NewConstant({});
    } else if (packed.is(Value::kList)) {
      std::vector<Value> items;
      for (const Value& item : packed.AsSequence()) items.push_back(WithoutBias(item));
      packed = Value::NewTuple(std::move(items));
    } else {
      packed = WithoutBias(packed);
    }
    node.inputs[input] = function_.NewConstant(std::move(packed));
  }

 private:
  static bool IsMatrix(const Value& value) {
    return value.is(Value::kTensor) && value.AsTensor().dtype() == DType::kFloat32 &&
           value.AsTensor().rank() == 2 && value.AsTensor().numel() > 0;
  }

  Value WithoutBias(const Value& weight) const {
    return IsMatrix(weight) ? environment_.evaluator.Pack(packer_, {weight, Value()}) : weight;
  }

  // A language model's last layer often has the embedding table for its weight. Reading rows from
  // the packed form is slower, but saves the largest tensor of the model a second time.
  Value TiedLayer(const Value& table) const {
    const auto layer = IsMatrix(table) ? layers_.find(table.AsTensor().bytes()) : layers_.end();
    const bool is_tied =
        layer != layers_.end() &&
        ops::IsSameView(table.AsTensor(), packed::WeightOf(environment_, layer->second));
    return is_tied ? layer->second : table;
  }

  const Environment& environment_;
  const Operator& packer_;
  ir::Function& function_;
  std::map<const std::byte*, Value> layers_;  // By the weight's address.
};

}  // namespace

void PackOperands(const Environment& environment, ir::Function& function) {
  const Operator* packer = environment.operators.FindImplemented(packed::kPacker);
  if (!packer) return;
  OperandPacker operands(environment, *packer, function);
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    for (Node& node : block.nodes) {
      for (size_t i = 0; node.op && i < node.op->signature.parameters.size(); ++i) {
        if (node.op->signature.parameters[i].packable) operands.Pack(node, i);
      }
    }
  });
}

}  // namespace mrt::passes
