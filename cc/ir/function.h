// A function as a graph in single-assignment form, with structured control flow.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <memory>
#include "cc/base/function_ref.h"
#include "cc/ops/facts.h"
#include "cc/ops/operator.h"

namespace mrt::ir {

// An index into Function::variables.
using Var = uint32_t;
using Vars = SmallVector<Var, 4>;
inline constexpr Var kNoVar = UINT32_MAX;

// Where a node came from. Only the Program that made it can read it; unit 0 is nowhere.
struct Location {
  uint32_t unit = 0;
  uint32_t position = 0;
  uint32_t module = 0;  // These two are numbers in its ModuleTable.
  uint32_t fusion = 0;
};

struct Node;

struct Block {
  Vars parameters;
  std::vector<Node> nodes;
  Vars results;
};

struct Node {
  enum Kind : uint8_t {
    kOperator,      // op(inputs), with every default filled in. See also ops/steps.h.
    kIf,            // (condition) -> the results of blocks[0] if it holds, or else of blocks[1].
    kLoop,          // (limit, condition, carried...) -> carried. Each turn, blocks[0] maps
                    // (index, carried...) to (condition, carried...).
    kCall,          // The function `name`.
    kCallMethod,    // The method `name` of whichever class inputs[0] turns out to have.
    kGetAttribute,  // (object) -> its `slot`.
    kSetAttribute,  // (object, value) -> nothing.
    kNewObject,     // Of class `type`, with no slots yet.
    kNewTuple,      // These three take their items, and `type` if it is known.
    kNewList,
    kNewDict,     // Keys and values alternate.
    kUnpack,      // (list or tuple) -> all its items.
    kIsInstance,  // (value) -> whether it is of `type`.
  };

  bool Is(std::string_view operator_name) const { return op && op->name() == operator_name; }
  bool Raises() const { return op && op->signature.raises; }

  Kind kind = kOperator;
  Vars inputs;
  Vars outputs;
  std::vector<Block> blocks;
  const Operator* op = nullptr;
  uint32_t slot = 0;
  TypeRef type;
  std::string name;
  Location location;
};

struct Variable {
  // A constant has no defining node, and is in scope everywhere.
  std::optional<Value> constant;

  // What passes have proved of it where it is defined. Null if nothing.
  std::shared_ptr<const Facts> facts;
  bool any_layout = false;  // Nothing can tell in which order its elements are stored.
  bool is_narrowed =
      false;  // It is a float32 result that was cast only since the model has 16 bits.
};

struct Function {
  Var NewVar();
  Var NewConstant(Value value);

  // Null unless `var` is a constant.
  const Value* constant(Var var) const {
    return variables[var].constant ? &*variables[var].constant : nullptr;
  }

  const Facts& facts(Var var) const;

  // A call of `op`, with new variables for its results. Trailing defaults may be left out.
  Node MakeCall(const Operator& op, Vars inputs, Location location);

  std::string name;                   // Qualified: a method's starts with that of its class.
  std::vector<Parameter> parameters;  // A method's first is its object.
  TypeRef result_type;
  Block body;  // Has one result.
  std::vector<Variable> variables;

  // For the passes.
  int64_t symbol_count = 0;
  bool has_free_result_layouts = false;
  bool misses_facts = false;  // Knowing its arguments' dtypes and ranks might make it faster.
};

// Visits each node, and then those of its blocks.
void ForEachNode(const Block& block, FunctionRef<void(const Node&)> visit);

// Visits each block, after the blocks inside it.
void ForEachBlock(Block& block, FunctionRef<void(Block&)> visit);

// How often each variable is an input or a block's result.
std::vector<uint32_t> CountUses(const Function& function);

}  // namespace mrt::ir
