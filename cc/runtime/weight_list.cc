#include "cc/runtime/weight_list.h"

#include <algorithm>
#include <set>

#include "cc/base/limits.h"
#include "cc/ops/small/small_layer.h"
#include "cc/runtime/inspect.h"

namespace mrt {
namespace {

class WeightList {
 public:
  explicit WeightList(Model& model) : model_(model) {}

  void AddOperands(const ir::Function& function, const ir::Node& node) {
    std::vector<std::string> layers = model_.ModulesOf(node.location).layers;
    // A chain takes the weights of its last layer first.
    std::rotate(layers.begin(), layers.end() - 1, layers.end());
    size_t packed = 0;
    for (const ir::Var input : node.inputs) {
      const Value* constant = function.constant(input);
      if (!constant) continue;
      Add(layers[std::min(packed, layers.size() - 1)], *constant);
      packed += constant->is(Value::kObject) ? 1 : 0;
    }
  }

  Value Records() const {
    std::vector<Value> records;
    records.reserve(rows_.size());
    for (const Row& row : rows_) {
      records.push_back(
          MakeRecord({{"layer", row.layer}, {"dtype", row.dtype}, {"bytes", row.bytes}}));
    }
    return Value::NewList(std::move(records));
  }

 private:
  struct Row {
    std::string layer;
    const char* dtype;
    int64_t bytes = 0;
  };

  void Add(const std::string& layer, const Value& value) {
    if (value.is(Value::kTensor)) {
      // State is no weight, and neither is a number in a tensor.
      const Tensor& tensor = value.AsTensor();
      if (tensor.storage()->is_frozen() && tensor.numel() > 1 &&
          seen_.insert(tensor.bytes()).second)
        Count(layer, DTypeName(tensor.dtype()), BytesOf(value));
      return;
    }
    if (!value.is_container() || !seen_.insert(value.identity()).second) return;
    const NestingGuard guard(depth_, "a constant");
    const Native* native = value.is(Value::kObject) ? value.AsObject().native.get() : nullptr;
    if (const auto* packed = dynamic_cast<const ops::Layer*>(native)) {
      for (const Value& part : packed->Save().arguments)
        Count(layer, ops::ElementName(*packed), BytesOf(part));
      return;
    }
    for (const Value& item : value.AsContainer().items()) Add(layer, item);
  }

  static int64_t BytesOf(const Value& value) {
    if (!value.is(Value::kTensor)) return 0;
    const Tensor& tensor = value.AsTensor();
    return std::min(tensor.numel(), tensor.SpanInBytes() / tensor.element_size()) *
           tensor.element_size();
  }

  void Count(const std::string& layer, const char* dtype, int64_t bytes) {
    const auto [place, is_new] = places_.try_emplace(Concat(dtype, " ", layer), rows_.size());
    if (is_new) rows_.push_back({layer, dtype});
    rows_[place->second].bytes += bytes;
  }

  Model& model_;
  std::vector<Row> rows_;
  std::map<std::string, size_t> places_;  // In `rows_`.
  std::set<const void*> seen_;
  int depth_ = 0;
};

}  // namespace

Value ListWeights(Model& model) {
  WeightList list(model);
  for (const std::string& name : model.method_names()) {
    const ir::Function* function = nullptr;
    try {
      function = &model.MethodCode(name).function;
    } catch (const Error&) {
      Checkpoint();
      continue;  // A method that can never run uses no weights.
    }
    ir::ForEachNode(function->body, [&](const ir::Node& node) {
      if (node.op) list.AddOperands(*function, node);
    });
  }
  return list.Records();
}

}  // namespace mrt
