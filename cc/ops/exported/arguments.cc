// The checks on what enters an exported program. `name` is what the caller knows an argument as.
#include <cmath>

#include <algorithm>
#include "cc/ops/define.h"

namespace mrt::ops {
namespace {

// A size of -1 is one that may vary.
Tensor ExpectTensor(const Value& self, const std::string& name, DType dtype, const Dims& sizes) {
  bool fits = self.is(Value::kTensor) && self.AsTensor().dtype() == dtype &&
              self.AsTensor().rank() == std::ssize(sizes);
  for (size_t dim = 0; fits && dim < sizes.size(); ++dim)
    fits = sizes[dim] < 0 || sizes[dim] == self.AsTensor().sizes()[dim];
  if (fits) return self.AsTensor();
  std::vector<std::string> shown;
  for (const int64_t size : sizes) shown.push_back(size < 0 ? "any" : Concat(size));
  Fail(ErrorCode::kInvalidArgument, "the argument ", name, " must be ", dtype, "[", Join(shown),
       "], as it was exported, but is ", self);
}

bool IsSameConstant(const Value& a, const Value& b) {
  if (a.is(Value::kString) && b.is(Value::kString)) return a.AsString() == b.AsString();
  if (!a.is_number() || !b.is_number()) return a.is_none() && b.is_none();
  const Scalar x = Scalar::From(a), y = Scalar::From(b);
  if (x.is_integral() && y.is_integral()) return x.ToInt() == y.ToInt();
  return x.ToComplex() == y.ToComplex() || (std::isnan(x.ToFloat()) && std::isnan(y.ToFloat()));
}

void ExpectConstant(const Value& self, const std::string& name, const Value& constant) {
  MRT_CHECK(IsSameConstant(self, constant), "the argument ", name, " was fixed at ", constant,
            " by the export, but is ", self);
}

Value ExpectItems(const Value& self, const std::string& name, int64_t count) {
  MRT_CHECK(
      (self.is(Value::kList) || self.is(Value::kTuple)) && std::ssize(self.AsSequence()) == count,
      "the argument ", name, " must have ", count, count == 1 ? " item" : " items",
      ", as it was exported, but is ", self);
  return self;
}

// The values of `keys`, in that order. Those of `unset` may be given too, as None.
Value ExpectFields(const Value& self, const std::string& name, const List& keys,
                   const List& unset) {
  MRT_CHECK(self.is(Value::kDict), "the argument ", name, " must be a dict, but is ", self);
  const Dict& dict = self.AsDict();
  std::vector<Value> values;
  for (const Value& key : keys.items()) {
    const Value* value = dict.Find(key);
    MRT_CHECK(value, "the argument ", name, " lacks the key ", key);
    values.push_back(*value);
  }
  size_t known = values.size();
  for (const Value& key : unset.items()) {
    const Value* value = dict.Find(key);
    if (!value) continue;
    ExpectConstant(*value, Concat(name, "[", key, "]"), {});
    ++known;
  }
  MRT_CHECK(known == dict.size(), "the argument ", name, " must have only the keys ",
            Join(keys.items()), ", as it was exported, but is ", self);
  return Value::NewList(std::move(values));
}

void Require(bool condition, Arguments message) {
  if (condition) return;
  std::string text;
  for (size_t i = 0; i < message.size(); ++i)
    text += message[i].is(Value::kString) ? message[i].AsString() : Concat(message[i]);
  Fail(ErrorCode::kInvalidArgument, text);
}

}  // namespace

MRT_OPERATOR(
    "pt2::expect(self: Tensor&, name: str, dtype: int, sizes: List[int]) -> Tensor #effect",
    ExpectTensor);
MRT_OPERATOR("pt2::expect_constant(self: Any, name: str, constant: Any) -> () #effect",
             ExpectConstant);
MRT_OPERATOR("pt2::items(self: Any&, name: str, count: int) -> Any #effect", ExpectItems);
MRT_OPERATOR(
    "pt2::fields(self: Any&, name: str, keys: List[Any], unset: List[Any]) -> List[Any] #effect",
    ExpectFields);
MRT_OPERATOR("pt2::require(condition: bool, ...) -> () #effect", Require);

MRT_FACTS("pt2::expect #outline", [](const Inputs& inputs) {
  Dims sizes = inputs.Ints(3);
  std::ranges::replace(sizes, -1, kUnknown);
  return Facts::OfTensor(inputs.DTypeOr({}), sizes);
});

}  // namespace mrt::ops
