#include <cmath>

#include "cc/testing/operators.h"

namespace mrt {
namespace {

Value ListOf(std::vector<Value> items) { return Value::NewList(std::move(items)); }

#define EXPECT_CALL_GIVES(name, expected, ...) \
  EXPECT_TRUE(Matches(CallOperator(name, {__VA_ARGS__}), expected))

TEST(Numbers, FollowPython) {
  EXPECT_CALL_GIVES("aten::floordiv.int", -4, -7, 2);
  EXPECT_CALL_GIVES("aten::remainder.float_int", -2.0, 1.0, -3);
  EXPECT_CALL_GIVES("aten::div.int", 3.5, 7, 2);
  EXPECT_CALL_GIVES("aten::add", 3, 1, 2);
  EXPECT_CALL_GIVES("prim::max.int_float", 3.0, 3, 2.5);
  EXPECT_CALL_GIVES("aten::round.float", 2.0, 2.5);
  EXPECT_CALL_GIVES("aten::sqrt.complex", (ComplexNumber{0, 2}), ComplexNumber{-4, 0});
  EXPECT_CALL_GIVES("aten::ge.float", false, std::nan(""), 0.0);
}

TEST(Numbers, StayDefinedAtTheExtremes) {
  EXPECT_CALL_GIVES("aten::add.int", INT64_MIN, INT64_MAX, 1);
  EXPECT_CALL_GIVES("aten::__range_length", 2, INT64_MAX, INT64_MIN, INT64_MIN);
  EXPECT_CALL_GIVES("aten::factorial.int", 0, INT64_MAX);
  EXPECT_ERROR(CallOperator("aten::remainder.int", {1, 0}), kInvalidArgument, "by zero");
  EXPECT_ERROR(CallOperator("aten::floor.float", {1e30}), kInvalidArgument, "cannot convert");
}

TEST(Lists, SliceSortAndExtendThemselves) {
  const Value list = ListOf({3, 1, 2});
  EXPECT_CALL_GIVES("aten::slice.t", ListOf({2, 3}), list, Value(), Value(), -2);
  EXPECT_CALL_GIVES("aten::add_.t", ListOf({3, 1, 2, 3, 1, 2}), list, list);
  CallOperator("aten::sort.int", {list, true});
  EXPECT_CALL_GIVES("aten::index.list_int", 4, list, 1);
  EXPECT_ERROR(CallOperator("aten::__getitem__.t", {list, -7}), kInvalidArgument, "out of range");
  EXPECT_ERROR(CallOperator("aten::mul.left_t", {list, INT64_MAX}), kLimitExceeded, "overflows");
}

TEST(Dicts, KeepInsertionOrder) {
  const Value dict = CallOperator("aten::dict", {});
  for (const char* key : {"b", "a", "c"}) CallOperator("aten::_set_item.str", {dict, key, 1});
  EXPECT_CALL_GIVES("aten::pop.Dict_str", 1, dict, "a");
  EXPECT_CALL_GIVES("aten::keys.str", ListOf({"b", "c"}), dict);
  EXPECT_CALL_GIVES("aten::get.default_str", 7, dict, "a", 7);
  EXPECT_ERROR(CallOperator("aten::__getitem__.Dict_str", {dict, "a"}), kInvalidArgument, "no key");
}

TEST(Strings, SplitSearchAndReplace) {
  EXPECT_CALL_GIVES("aten::split.str", ListOf({"a", "b"}), " a \t b\n");
  EXPECT_CALL_GIVES("aten::rsplit", ListOf({"a,b", "c"}), "a,b,c", ",", 1);
  EXPECT_CALL_GIVES("aten::rfind", 3, "abcabc", "a");
  EXPECT_CALL_GIVES("aten::count", 3, "ab", "");
  EXPECT_CALL_GIVES("aten::replace", "-a-b-", "ab", "", "-");
  EXPECT_CALL_GIVES("aten::center", "**ab*", "ab", 5, "*");
  EXPECT_CALL_GIVES("aten::strip", "a b", " a b\n");
}

TEST(Formatting, WritesValuesAsTorchScriptDoes) {
  EXPECT_CALL_GIVES("aten::format", "[1., 0.10000000000000001] (a,)", "{} {}", ListOf({1.0, 0.1}),
                    Value::NewTuple({"a"}));
  EXPECT_CALL_GIVES("aten::percentFormat", "65% A 2.500000", "%d%% %c %f", 65, 65, 2.5);
  EXPECT_CALL_GIVES("aten::str", " 1.5000\n 2.0000\n[ CPUFloatType{2} ]", TensorOf({2}, {1.5, 2}));
  EXPECT_CALL_GIVES("aten::hex", "-0xa", -10);
  Value nested = ListOf({});
  for (int i = 0; i < 1000; ++i) nested = ListOf({nested});
  EXPECT_ERROR(CallOperator("aten::str", {nested}), kLimitExceeded, "nested");
}

TEST(Conversions, GoBetweenListsAndTensors) {
  const Value rows = ListOf({ListOf({1, 2}), ListOf({3, 4})});
  const Tensor tensor = TensorOf({2, 2}, {1, 2, 3, 4}, DType::kInt64);
  EXPECT_CALL_GIVES("aten::tensor", tensor, rows);
  EXPECT_CALL_GIVES("prim::tolist", rows, tensor, 2, 0);
  EXPECT_CALL_GIVES("aten::tensor.float", TensorOf({}, {1.5}), 1.5);
  EXPECT_ERROR(CallOperator("prim::tolist", {tensor, 1, 0}), kInvalidArgument, "declares");
  EXPECT_ERROR(CallOperator("aten::tensor", {ListOf({ListOf({1}), ListOf({2, 3})})}),
               kInvalidArgument, "expected a list of 1");
}

TEST(Exceptions, NameTheirClass) {
  EXPECT_ERROR(CallOperator("prim::RaiseException", {"too small", "builtins.ValueError"}),
               kModelRaised, "builtins.ValueError: too small");
}

}  // namespace
}  // namespace mrt
