#include "cc/passes/inference.h"

#include <algorithm>

#include "cc/base/limits.h"

namespace mrt::passes {
namespace {

using ir::Node;
using ir::Var;

// What holds for both.
Facts Joined(const Facts& a, const Facts& b) {
  Facts joined = {
      .dtype = a.dtype == b.dtype && a.is_number == b.is_number ? a.dtype : std::nullopt,
      .row_major = a.row_major && b.row_major,
      .is_number = a.is_number && b.is_number,
      .value = a.value == b.value ? a.value : kUnknown};
  // Without its items, a list would pass for one of ints.
  if (a.rank != b.rank || !a.items.empty() || !b.items.empty()) return joined;
  joined.rank = a.rank;
  for (size_t i = 0; i < a.sizes.size(); ++i)
    joined.sizes.push_back(a.sizes[i] == b.sizes[i] ? a.sizes[i] : kUnknown);
  return joined;
}

// Both hold. A newer symbol tells more, since it has come from an operand.
void Refine(Facts& facts, const Facts& older) {
  const auto refine = [](Size& size, Size old) {
    if (size == kUnknown || (IsNumber(old) && !IsNumber(size))) size = old;
  };
  if (!facts.dtype) facts.dtype = older.dtype;
  facts.row_major |= older.row_major;
  refine(facts.value, older.value);
  if (!facts.has_rank()) {
    refine(facts.rank, older.rank);
    facts.sizes = older.sizes;
  }
  for (size_t i = 0; facts.rank == older.rank && i < facts.sizes.size(); ++i)
    refine(facts.sizes[i], older.sizes[i]);
}

std::optional<DType> DTypeOfNumber(const Type& type) {
  if (type.kind == Type::kInt) return DType::kInt64;
  if (type.kind == Type::kFloat) return DType::kFloat64;
  return type.kind == Type::kBool ? std::optional(DType::kBool) : std::nullopt;
}

}  // namespace

const Value* Inference::Stable(Var var) const {
  const Value* constant = function_.constant(var);
  return constant && mutability_.IsStable(*constant) ? constant : nullptr;
}

Size Inference::Resolved(Size size) const {
  const auto found = IsSymbol(size) ? numbers_.find(size) : numbers_.end();
  return found == numbers_.end() ? size : found->second;
}

Facts Inference::Of(Var var) const {
  if (const Value* constant = function_.constant(var)) {
    const bool holds = constant->is(Value::kTensor) ? mutability_.KeepsShape(constant->AsTensor())
                                                    : Stable(var) != nullptr;
    return holds ? Facts::Of(*constant) : Facts();
  }
  Facts facts = function_.facts(var);
  facts.value = Resolved(facts.value);
  for (Size& size : facts.sizes) size = Resolved(size);
  if (const Size rank = Resolved(facts.rank); rank != facts.rank && rank <= kMaxRank) {
    facts.rank = rank;
    facts.sizes.resize(rank, kUnknown);
  }
  return facts;
}

std::optional<Value> Inference::Proven(Var var) const {
  const Facts facts = Of(var);
  if (facts.is_number && IsNumber(facts.value))
    return facts.dtype == DType::kBool ? Value(facts.value != 0) : Value(facts.value);
  const Type* type = TypeOf(var);
  if (type && type->kind == Type::kList && facts.has_rank() && facts.items.empty() &&
      !facts.sizes.empty() && std::ranges::all_of(facts.sizes, IsNumber))
    return Value::NewIntList(facts.sizes);
  return std::nullopt;
}

void Inference::NoteType(Var var, const Type* type) {
  types_.resize(function_.variables.size());
  if (!types_[var] && type && type->kind != Type::kAny && type->kind != Type::kVariable)
    types_[var] = type;
}

Var Inference::RankSource(Size rank) const {
  const auto found = rank_sources_.find(rank);
  return found == rank_sources_.end() ? ir::kNoVar : found->second;
}

void Inference::Learn(Var var, Facts facts, const Type* type) {
  NoteType(var, type);
  Refine(facts, function_.facts(var));
  if (const std::optional<DType> dtype = type ? DTypeOfNumber(*type) : std::nullopt)
    facts = {.dtype = dtype, .is_number = true, .value = facts.value};
  if (type && type->kind == Type::kTensor) {
    const auto name = [&](Size& size) {
      if (size == kUnknown || (IsNumber(size) && size < 0))
        size = kUnknown - ++function_.symbol_count;
    };
    name(facts.rank);
    std::ranges::for_each(facts.sizes, name);
    if (IsSymbol(facts.rank)) rank_sources_.emplace(facts.rank, var);
  }
  if (facts != function_.facts(var))
    function_.variables[var].facts = std::make_shared<Facts>(std::move(facts));
}

Facts Inference::ByRule(const Node& node) const {
  const Operator& op = *node.op;
  const bool is_in_place =
      op.signature.base_name().ends_with('_') && op.signature.WritesArguments();
  const bool is_like_first = op.form == Form::kInPlaceAvoided || is_in_place ||
                             (op.form == Form::kOnCopy && !op.signature.WritesArguments());
  if (is_like_first && !op.signature.reshapes && !op.signature.strides &&
      op.signature.results[0]->kind == Type::kTensor)
    return Of(node.inputs[0]).OnlySizes();
  if (!op.type_rule) return {};
  Inputs inputs(op.signature);
  for (const Var input : node.inputs) inputs.Add(Of(input), Stable(input));
  try {
    return op.type_rule(inputs);
  } catch (const Error&) {
    return {};  // The call will say what is wrong, if anything is.
  }
}

Facts Inference::OfResult(const Node& node, size_t output) const {
  switch (node.kind) {
    case Node::kOperator: {
      Facts facts = output == 0 ? ByRule(node) : Facts();
      facts.row_major |= node.op->signature.blind && !node.op->signature.WritesArguments();
      return std::ssize(facts.sizes) <= kMaxRank ? facts : Facts();
    }
    case Node::kIf:
      return Joined(Of(node.blocks[0].results[output]), Of(node.blocks[1].results[output]));
    case Node::kNewList: {
      Facts list = Facts::OfTensor({}, {});
      for (const Var input : node.inputs) list.items.push_back(Of(input));
      list.rank = std::ssize(list.items);
      bool is_of_ints = true;
      for (Facts& item : list.items) {
        item.items.clear();
        list.sizes.push_back(item.value);
        is_of_ints &= item.is_number && item.dtype == DType::kInt64;
      }
      if (is_of_ints) list.items.clear();
      if (is_of_ints && list.rank > kMaxRank) return {};
      return list;
    }
    case Node::kUnpack: {
      const Facts list = Of(node.inputs[0]);
      if (list.items.size() == node.outputs.size()) return list.items[output];
      const bool is_of_ints = list.items.empty() && list.sizes.size() == node.outputs.size();
      return is_of_ints ? Facts::OfInt(list.sizes[output]) : Facts();
    }
    default:
      return {};
  }
}

void Inference::AddTest(const Node& node) {
  const auto [symbol, number] = std::minmax({Of(node.inputs[0]).value, Of(node.inputs[1]).value});
  if (IsSymbol(symbol) && number >= 0)
    tests_[node.outputs[0]] = {symbol, number, node.Is("aten::eq.int")};
}

void Inference::Add(const Node& node, FunctionRef<Writes(size_t output)> may_change) {
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const Var output = node.outputs[i];
    const Type* type = node.op                       ? node.op->signature.results[i].get()
                       : node.kind == Node::kNewList ? list_type_.get()
                                                     : nullptr;
    const bool is_list = type && type->kind == Type::kList;
    const Writes spoiling = kReshapes | (is_list || node.kind == Node::kIf ? kContainerWrites : 0);
    if ((may_change(i) & spoiling) != 0 && !(type && type->IsImmutable())) {
      NoteType(output, type);
    } else {
      Learn(output, OfResult(node, i), type);
    }
  }
  const auto widens_further = [&](Var input) {
    return widened_.contains(input) && KeepsElements(node, input);
  };
  if (node.op && node.outputs.size() == 1 &&
      std::ranges::all_of(node.inputs, [&](Var input) { return IsFixed(input); }) &&
      (node.op->signature.widens || node.op->signature.view || SmallSource(node) != ir::kNoVar ||
       std::ranges::any_of(node.inputs, widens_further)) &&
      IsPure(function_, node) && may_change(0) == 0)
    widened_.insert(node.outputs[0]);
  if (node.Is("aten::eq.int") || node.Is("aten::ne.int")) AddTest(node);
}

Var Inference::SmallSource(const Node& node) const {
  for (const Var input : node.inputs) {
    const Value* value = Stable(input);
    if (!value || !value->is(Value::kTensor) || !IsSmallWeight(value->AsTensor())) continue;
    const Facts result = ByRule(node);
    if (result.dtype && ElementSize(*result.dtype) > value->AsTensor().element_size() &&
        result.sizes == value->AsTensor().sizes())
      return input;
  }
  return ir::kNoVar;
}

bool Inference::KeepsElements(const Node& node, Var input) const {
  const Signature& signature = node.op->signature;
  const Facts result = Of(node.outputs[0]);
  const bool is_cast = result.dtype != Of(input).dtype;
  return (signature.elementwise || signature.view || signature.view_or_copy || is_cast) &&
         result.IsComplete() &&
         ops::ProductOfSizes(result.sizes) == ops::ProductOfSizes(Of(input).sizes);
}

void Inference::Assume(Var condition, bool value) {
  const auto found = tests_.find(condition);
  if (found == tests_.end() || found->second.true_if_equal != value) return;
  if (numbers_.emplace(found->second.symbol, found->second.number).second)
    assumed_.push_back(found->second.symbol);
}

void Inference::Forget(size_t checkpoint) {
  for (; assumed_.size() > checkpoint; assumed_.pop_back()) numbers_.erase(assumed_.back());
}

}  // namespace mrt::passes
