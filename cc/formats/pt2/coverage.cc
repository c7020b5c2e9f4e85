#include "cc/formats/pt2/coverage.h"

#include <algorithm>

#include "cc/formats/pt2/codes.h"
#include "cc/formats/pt2/numbers.h"

namespace mrt::pt2 {
namespace {

constexpr std::string_view kSymbolStart = "Symbol('";
constexpr const char* kNotCovered = "the export does not cover these arguments: ";

std::vector<std::string_view> SymbolsIn(std::string_view expression) {
  std::vector<std::string_view> names;
  for (size_t at = 0; (at = expression.find(kSymbolStart, at)) != std::string_view::npos;) {
    at += kSymbolStart.size();
    names.push_back(expression.substr(at, expression.find('\'', at) - at));
  }
  return names;
}

const Structure* Follow(const Structure* from, std::span<const Value> path) {
  for (const Value& key : path) from = from ? from->Child(key) : nullptr;
  return from;
}

// Guards name arguments as `forward` declares them, which may be *rest or **keywords. Those of a
// strict export may number the leaves instead.
size_t FindLeaf(const Structure& arguments, std::span<const Value> path) {
  const Structure* found = Follow(&arguments, path);
  if (!found && path.size() >= 2 && path[0].is(Value::kString)) {
    const std::string& first = path[0].AsString();
    if (first == "flat_args" && path.size() == 2 && path[1].is(Value::kInt) &&
        static_cast<uint64_t>(path[1].AsInt()) < arguments.leaf_count) {
      return path[1].AsInt();
    }
    const Value name = path[1].is(Value::kInt) ? Concat(first, "_", path[1]) : path[1];
    found = Follow(arguments.Child(name), path.subspan(2));
  }
  MRT_REQUIRE(found && found->kind == Structure::kLeaf, kUnsupported, "it names no argument");
  return found->first_leaf;
}

}  // namespace

Named Coverage::SizeOf(const Named& tensor, int64_t dim) {
  return {builder_.Call("aten::size.int", {tensor.var, builder_.Constant(dim)}),
          Concat(tensor.name, ".size(", dim, ")")};
}

Var Coverage::ExpectTensor(const Named& given, Json description) {
  ReadLayout(description["layout"]);
  const std::vector<Json> sizes = description["sizes"].Items();
  MRT_CHECK(std::ssize(sizes) <= kMaxRank, given.name, " has ", sizes.size(), " dimensions");
  Dims fixed;
  for (const Json size : sizes) {
    const std::optional<Json> number = size.Find("as_int");
    MRT_CHECK(!number || number->Int() >= 0, given.name, " has a negative size");
    fixed.push_back(number ? number->Int() : -1);
  }
  const Var dtype = builder_.Constant(static_cast<int>(ReadDType(description["dtype"])));
  const Var checked = builder_.Call("pt2::expect", {given.var, builder_.Constant(given.name), dtype,
                                                    builder_.Constant(Value::NewIntList(fixed))});
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    if (fixed[dim] >= 0) continue;
    sizes_.push_back(
        {SizeOf({checked, given.name}, dim), sizes[dim]["as_expr"]["expr_str"].Text()});
  }
  return checked;
}

void Coverage::ExpectInt(const Named& given, Json description) {
  ExpectKind(given, Type::kInt);
  const std::optional<Json> number = description.Find("as_int");
  if (number) return ExpectConstant(given, builder_.Constant(number->Int()));
  sizes_.push_back({given, description["as_expr"]["expr_str"].Text()});
}

void Coverage::ExpectKind(const Named& given, Type::Kind kind) {
  if (builder_.KindOf(given.var) == kind) return;
  const TypeRef type = Type::Of(kind);
  Require(builder_.Make(ir::Node::kIsInstance, {given.var}, type), given, "of type ",
          {builder_.Constant(Concat(type))});
  builder_.Claim(given.var, kind);
}

void Coverage::ExpectConstant(const Named& given, Var constant) {
  builder_.Call("pt2::expect_constant", {given.var, builder_.Constant(given.name), constant});
}

void Coverage::Require(Var condition, const Named& subject, const char* demand, const Vars& rest) {
  Vars inputs = {condition,
                 builder_.Constant(Concat(kNotCovered, subject.name, " must be ", demand))};
  AppendAll(inputs, rest);
  AppendAll(inputs, {builder_.Constant(", but is "), subject.var});
  builder_.Call("pt2::require", inputs);
}

void Coverage::WarnIfUnreadable(const std::string& what, FunctionRef<void()> check) {
  try {
    builder_.Atomically(check);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnsupported) throw;
    warnings_.push_back(Concat("calls are not checked against ", what, ": ", error.what()));
  }
}

// `unknown` stands for the symbol that has no value yet.
Var Coverage::EvaluateSize(const Size& size, Var unknown) {
  const auto symbol = [&](std::string_view name) {
    const auto found = symbols_.find(name);
    MRT_REQUIRE(found != symbols_.end() || unknown != ir::kNoVar, kUnsupported,
                "no argument gives ", name);
    return found == symbols_.end() ? unknown : found->second.value;
  };
  const auto argument = [](std::span<const Value>, std::optional<int64_t>) -> Named {
    Fail(ErrorCode::kUnsupported, "it names an argument");
  };
  return Evaluate(builder_, size.expression, {symbol, argument}).var;
}

// A derived dimension, such as 2 * n + 1, is linear in a symbol that no other size may give.
void Coverage::Relate(const Size& size) {
  constexpr size_t kMostSourcesShown = 200;
  std::string_view unknown;
  std::string sources;
  for (const std::string_view name : SymbolsIn(size.expression)) {
    const auto found = symbols_.find(name);
    if (found == symbols_.end()) {
      MRT_REQUIRE(unknown.empty() || unknown == name, kUnsupported, "no argument gives ", name);
      unknown = name;
    } else if (sources.size() < kMostSourcesShown) {
      sources += Concat(sources.empty() ? " to go with " : " and ", found->second.source.name);
    }
  }
  const Var given = size.given.var;
  if (unknown.empty()) {
    const Var wanted = EvaluateSize(size, ir::kNoVar);
    return Require(Compute(builder_, "eq", {given, wanted}), size.given, "",
                   {wanted, builder_.Constant(sources)});
  }
  const Var offset = EvaluateSize(size, builder_.Constant(0));
  const Var step = Compute(builder_, "sub", {EvaluateSize(size, builder_.Constant(1)), offset});
  const Var value =
      Compute(builder_, "floordiv", {Compute(builder_, "sub", {given, offset}), step});
  Require(Compute(builder_, "eq", {given, EvaluateSize(size, value)}), size.given, "a multiple of ",
          {step, builder_.Constant(" plus "), offset});
  symbols_.emplace(unknown, Symbol{size.given, value, step, offset});
}

void Coverage::CheckBound(const Symbol& symbol, int64_t bound, bool is_upper) {
  const Var limit = builder_.Constant(bound);
  const Var shown = symbol.step == ir::kNoVar
                        ? limit
                        : Compute(builder_, "add",
                                  {Compute(builder_, "mul", {symbol.step, limit}), symbol.offset});
  Require(Compute(builder_, is_upper ? "le" : "ge", {symbol.value, limit}), symbol.source,
          is_upper ? "at most " : "at least ", {shown});
}

void Coverage::CheckSizes(Json ranges) {
  std::vector<const Size*> related;
  for (const Size& size : sizes_) {
    const bool defines =
        size.expression.starts_with(kSymbolStart) &&
        symbols_.emplace(SymbolsIn(size.expression)[0], Symbol{size.given, size.given.var}).second;
    if (!defines) related.push_back(&size);
  }
  for (const Size* size : related)
    WarnIfUnreadable("the form of " + size->given.name, [&] { Relate(*size); });

  // The ranges of expressions follow from those of their symbols.
  for (const auto& [name, range] : ranges.Members()) {
    const auto symbol = symbols_.find(name.Name());
    if (symbol == symbols_.end()) continue;
    // PyTorch writes 2 where its user gave no bound, and runs sizes of 1 all the same.
    if (const std::optional<Json> low = range.Find("min_val"))
      CheckBound(symbol->second, low->Int() == 2 ? 1 : low->Int(), false);
    if (const std::optional<Json> high = range.Find("max_val"))
      CheckBound(symbol->second, high->Int(), true);
  }
}

void Coverage::CheckGuard(const std::string& guard, const Structure& arguments,
                          std::span<const Named> leaves) {
  std::vector<const Named*> mentioned;
  const auto symbol = [](std::string_view) -> Var {
    Fail(ErrorCode::kUnsupported, "it names a symbol");
  };
  const auto argument = [&](std::span<const Value> path, std::optional<int64_t> dim) {
    const Named& leaf = leaves[FindLeaf(arguments, path)];
    if (std::ranges::count(mentioned, &leaf) == 0) mentioned.push_back(&leaf);
    return dim ? SizeOf(leaf, *dim) : leaf;
  };
  WarnIfUnreadable("the guard " + guard, [&] {
    const Named condition = Evaluate(builder_, guard, {symbol, argument});
    Vars inputs = {condition.var,
                   builder_.Constant(Concat(kNotCovered, condition.name, " must hold"))};
    for (const Named* leaf : mentioned) {
      const char* joint = leaf == mentioned[0] ? ", but " : " and ";
      AppendAll(inputs, {builder_.Constant(Concat(joint, leaf->name, " is ")), leaf->var});
    }
    builder_.Call("pt2::require", inputs);
  });
}

}  // namespace mrt::pt2
