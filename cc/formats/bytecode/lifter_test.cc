#include "cc/formats/bytecode/program.h"
#include "cc/ir/printer.h"
#include "cc/testing/operators.h"

namespace mrt::bytecode {
namespace {

using enum Opcode;

// The function takes two arguments, into registers 1 and 2.
std::string Lifted(std::vector<Instruction> body, std::vector<OperatorUse> uses = {},
                   int operator_version = 10) {
  body.insert(body.begin(), {kStoreN, 1, 2});
  body.push_back({kReturn});
  OperatorSet operators(LinkedOperators());
  Program program(operators);
  program.facts.operator_version = operator_version;
  program.Add({.name = "f",
               .instructions = std::move(body),
               .operators = std::move(uses),
               .constants = {0, true}});
  return ir::Print(*program.FindFunction("f"));
}

TEST(Lifter, PutsDefaultsBeforeOutArguments) {
  EXPECT_EQ(Lifted({{kLoad, 1}, {kLoad, 1}, {kLoad, 2}, {kOperator}}, {{"aten::add.out", 3}}),
            "f(%0, %1):\n  %3 = aten::add.out(%0, %0, 1, %1)\n  -> %3\n");
}

TEST(Lifter, GivesAnOldFileTheOldSignature) {
  EXPECT_EQ(
      Lifted({{kLoad, 1}, {kLoad, 2}, {kOperator}, {kTupleConstruct, 2}}, {{"aten::gelu"}}, 9),
      "f(%0, %1):\n  %2 = aten::gelu(%1)\n  %3 = tuple(%0, %2)\n  -> %3\n");
}

// A value waits on the stack under the arguments, so its depth does not give their number.
TEST(Lifter, FindsTheCountsOfTheReleaseThatWroteTheCode) {
  const auto call = [](const char* name, int pushed) {
    std::vector<Instruction> body(1 + pushed, {kLoad, 2});
    body[0] = {kLoad, 1};
    body.insert(body.end(), {{kOperator}, {kTupleConstruct, 2}});
    const std::string text = Lifted(body, {{name}});
    EXPECT_NE(text.find("tuple(%0, "), std::string::npos) << text;
    return text.substr(text.find("aten::"), text.find(")\n") + 1 - text.find("aten::"));
  };
  EXPECT_EQ(call("aten::nansum", 2), "aten::nansum(%1, None, False, %1)");
  EXPECT_EQ(call("aten::nansum", 4), "aten::nansum(%1, %1, %1, %1)");
  EXPECT_EQ(call("aten::nansum.dim_IntList", 4), "aten::nansum(%1, %1, %1, %1)");
  EXPECT_EQ(call("aten::stft", 7), "aten::stft(%1, %1, %1, %1, %1, %1, %1, None, None)");
  EXPECT_EQ(call("aten::stft", 8), "aten::stft(%1, %1, %1, %1, %1, %1, %1, %1, None)");
  EXPECT_TRUE(call("aten::_convolution", 12).starts_with("aten::_convolution.deprecated("));
  EXPECT_ERROR(call("aten::nansum", 3), kMalformedFile, "");
}

TEST(Lifter, ChecksEveryIndexCountAndJump) {
  EXPECT_ERROR(Lifted({{kLoad, 3}}), kMalformedFile, "outside its table");
  EXPECT_ERROR(Lifted({{kLoad, 0}}), kMalformedFile, "not defined");
  EXPECT_ERROR(Lifted({{kLoadConstant, 2}}), kMalformedFile, "outside its table");
  EXPECT_ERROR(Lifted({{kOperator, 0}}), kMalformedFile, "outside its table");
  EXPECT_ERROR(Lifted({{kListConstruct, 0, 0}}), kMalformedFile, "outside its table");
  EXPECT_ERROR(Lifted({{kTupleConstruct, 1}}), kMalformedFile, "more values than the stack holds");
  EXPECT_ERROR(Lifted({{kLoad, 1}, {kLoad, 1}}), kMalformedFile, "does not match");
  EXPECT_ERROR(Lifted({{kLoad, 1}, {kStore, 2}}), kMalformedFile, "stored twice");
  EXPECT_ERROR(Lifted({{kLoad, 1}, {kJumpIfFalse, 99}}), kMalformedFile, "not closed");
  EXPECT_ERROR(Lifted({{kLoad, 1}, {kJumpIfFalse, 2}, {kJump, -2}}), kMalformedFile,
               "leaves its block");
  EXPECT_ERROR(Lifted({{kJump, 0}}), kMalformedFile, "out of place");
  // A value of a branch, used after it.
  EXPECT_ERROR(Lifted({{kLoad, 1},
                       {kJumpIfFalse, 4},
                       {kTupleConstruct, 0},
                       {kStore, 3},
                       {kJump, 1},
                       {kLoad, 3}}),
               kMalformedFile, "not defined");
}

}  // namespace
}  // namespace mrt::bytecode
