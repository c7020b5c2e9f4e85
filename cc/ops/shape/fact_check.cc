// What the pass `check_facts` puts after each operator: it holds the compiler to its word.
#include <algorithm>
#include <map>

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"

namespace mrt::ops {
namespace {

class Symbols {
 public:
  bool Agree(Size claimed, int64_t actual) {
    if (!IsSymbol(claimed)) return claimed == kUnknown || claimed == actual;
    return actual >= 0 && numbers_.try_emplace(claimed, actual).first->second == actual;
  }

 private:
  std::map<Size, int64_t> numbers_;
};

bool Holds(const Value& claim, const Value& value, Symbols& symbols) {
  const Facts actual = Facts::Of(value);
  const Dims sizes = claim.ItemAt(2).AsInts();
  // Optional values may be absent, and nothing is known of nested tensors and long lists.
  if (!actual.dtype && !actual.has_rank()) return true;
  const auto agree = [&](Size claimed, int64_t size) { return symbols.Agree(claimed, size); };
  return (claim.ItemAt(0).is_none() || actual.dtype == DTypeFromNumber(claim.ItemAt(0).AsInt())) &&
         agree(claim.ItemAt(1).AsInt(), actual.rank) &&
         (sizes.empty() || std::ranges::equal(sizes, actual.sizes, agree)) &&
         (actual.row_major || !claim.ItemAt(3).AsBool()) &&
         agree(claim.ItemAt(4).AsInt(), actual.value);
}

bool Share(const Value& a, const Value& b) {
  if (a.is(Value::kList))
    return std::ranges::any_of(a.AsSequence(), [&](const Value& item) { return Share(item, b); });
  if (b.is(Value::kList)) return Share(b, a);
  if (!a.is(Value::kTensor) || !b.is(Value::kTensor)) return false;
  // `as_strided` may view another part of the storage.
  const Tensor &x = a.AsTensor(), &y = b.AsTensor();
  if (x.numel() == 0 || y.numel() == 0) return false;
  return x.storage().get() == y.storage().get() || MayOverlap(x, y);
}

// The same tensor may be given twice.
bool MayBeViewed(std::string_view roles, Arguments values, const Value& input) {
  for (size_t i = 0; i < std::min(values.size(), roles.size()); ++i) {
    if (roles[i] != 'i' && roles[i] != 'r' && Share(values[i], input)) return true;
  }
  return false;
}

// There is a claim for each value: (dtype, rank, sizes, row_major, value). A character of `roles`
// says what it is: a result (r), an input that results do not alias (i), that they view (v), or
// any.
void CheckFacts(std::string_view name, std::string_view roles, const Value& claims,
                Arguments values) {
  Symbols symbols;
  for (size_t i = 0; i < std::min(values.size(), roles.size()); ++i) {
    MRT_REQUIRE(Holds(claims.ItemAt(i), values[i], symbols), kInternal, "the facts of ", name,
                " are wrong: operand ", i, " is ", values[i], ", not ",
                Join(claims.ItemAt(i).AsTuple()));
    for (size_t k = 0; k < i && roles[i] == 'r'; ++k) {
      const bool shares = Share(values[k], values[i]);
      const bool is_empty = values[i].is(Value::kTensor) && values[i].AsTensor().numel() == 0;
      MRT_REQUIRE(roles[k] == 'i' ? !shares || MayBeViewed(roles, values, values[k])
                                  : roles[k] != 'v' || shares || is_empty,
                  kInternal, "the facts of ", name,
                  " are wrong about whether it returns a view of operand ", k);
    }
  }
}

}  // namespace

MRT_OPERATOR("mrt::check_facts(name: str, roles: str, claims: Any, ...) -> () #effect", CheckFacts);

}  // namespace mrt::ops
