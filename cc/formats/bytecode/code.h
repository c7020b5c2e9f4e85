// PyTorch Mobile's stack bytecode, as both the zip and the flatbuffer hold it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cc/ir/program.h"

namespace mrt::bytecode {

inline constexpr int kOldestVersion = 3;
inline constexpr int kNewestVersion = 9;

// The numbers are the flatbuffer's. Those left out are never written to files.
enum class Opcode : uint8_t {
  kOperator = 0,
  kVariadicOperator = 1,
  kLoad = 2,
  kMove = 3,
  kStoreN = 4,
  kStore = 5,
  kDrop = 6,
  kDropRegister = 7,
  kLoadConstant = 8,
  kJumpIfFalse = 9,
  kJump = 10,
  kLoop = 11,
  kReturn = 12,
  kCall = 14,
  kInterfaceCall = 20,
  kGetAttribute = 21,
  kSetAttribute = 22,
  kListUnpack = 23,
  kTupleConstruct = 24,
  kNamedTupleConstruct = 25,
  kListConstruct = 26,
  kDictConstruct = 27,
  kCreateObject = 28,
  kIsInstance = 29,
  kTupleSlice = 30,
  kTupleIndex = 31,
  kRaiseException = 32,
  kDictIndex = 33,
  kUncheckedCast = 34,
  kIs = 35,
  kUninitialized = 36,
  kIsNot = 37,
  kFormat = 38,
  kDevice = 39,
  kDType = 40,
  kDim = 41,
  kNot = 42,
  kToList = 43,
  kNumToTensor = 44,
  kIsCuda = 45,
  kWarn = 47,
};

// Nothing here is trusted: the lifter checks every index, count and jump.
struct Instruction {
  Opcode opcode;
  int32_t x;
  int32_t n;
};

using ir::OperatorUse;

struct Code {
  std::string name;
  std::vector<Instruction> instructions;
  std::vector<OperatorUse> operators;
  std::vector<Value> constants;
  std::vector<TypeRef> types;

  // Early files have no schema.
  std::optional<std::vector<Parameter>> parameters;
  TypeRef result_type;
};

}  // namespace mrt::bytecode
