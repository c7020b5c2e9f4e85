// Writes IR for the steps of a graph.
#pragma once

#include <span>

#include "cc/formats/megengine/graph.h"
#include "cc/ir/function.h"

namespace mrt::megengine {

// A value in the function that is being built.
struct Symbol {
  ir::Var var = ir::kNoVar;
};

// A symbol, or a constant.
struct Argument {
  Argument(Symbol given) : symbol(given) {}
  Argument(const Dims& ints) : constant(Value::NewIntList(ints)) {}
  Argument(DType dtype) : constant(static_cast<int>(dtype)) {}
  template <std::convertible_to<Value> T>
  Argument(T value) : constant(std::move(value)) {}

  Symbol symbol;
  Value constant;
};

// A variable of the graph.
struct Variable {
  Symbol symbol;  // None for the results that only training reads.
  ElementType type;
  const StoredTensor* stored = nullptr;  // If it is a constant or a weight.
};
using Variables = std::vector<Variable>;

class Builder {
 public:
  Builder(OperatorSet& operators, ir::Function& function)
      : operators_(operators), function_(function) {}

  // Trailing defaults may be left out.
  const ir::Node& CallForAll(std::string_view name, const std::vector<Argument>& arguments);
  Symbol Call(std::string_view name, const std::vector<Argument>& arguments) {
    return {CallForAll(name, arguments).outputs[0]};
  }

  // For nodes that are not operators.
  ir::Node& Add(ir::Node::Kind kind, const std::vector<Argument>& inputs, size_t output_count = 1);
  Symbol List(const std::vector<Argument>& items) {
    return {Add(ir::Node::kNewList, items).outputs[0]};
  }
  Symbol Constant(Value value) { return {function_.NewConstant(std::move(value))}; }

  Symbol Cast(Symbol tensor, DType dtype) { return Call("aten::to.dtype", {tensor, dtype}); }
  Symbol Int(const Variable& scalar) { return Call("aten::Int.Tensor", {scalar.symbol}); }
  Symbol Ints(const Variable& vector) { return Call("megengine::ints", {vector.symbol}); }
  Symbol Size(Symbol tensor, int64_t axis) { return Call("aten::size.int", {tensor, axis}); }

  // Arithmetic is done on float32, or on integers that are not quantized. Real gives that form,
  // and Store rounds a result back. Steps is Real before the scale is applied.
  Symbol Real(const Variable& variable);
  Symbol Steps(const Variable& variable);
  Variable Store(Symbol real, ElementType type);

  // The call of that operator which gave the symbol, or null. Later calls invalidate it.
  const ir::Node* Definition(Symbol symbol, std::string_view name) const;
  const Value* ConstantOf(Symbol symbol) const { return function_.constant(symbol.var); }

  // Whether the symbol is a constant or a weight.
  bool IsFixed(Symbol symbol) const;

  ir::Location location;

 private:
  ir::Vars VarsOf(const std::vector<Argument>& arguments);
  ir::Node& Append(ir::Node node);
  const ir::Node* Definition(Symbol symbol) const;

  OperatorSet& operators_;
  ir::Function& function_;
  std::map<ir::Var, size_t> definitions_;
};

}  // namespace mrt::megengine
