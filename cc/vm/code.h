// Register code: what a function is lowered to, and what the interpreter runs. It is immutable, so
// sessions share it. Registers hold Values, and every instruction checks the kinds that it reads.
#pragma once

#include <cstdint>
#include <vector>

#include "cc/ir/function.h"

namespace mrt::vm {

using Register = uint32_t;

// Scalar instructions: the name, the operator that it stands for, and the result for x and y.
#define MRT_INT_INSTRUCTIONS(X)                        \
  X(AddInt, "aten::add.int", WrappingAdd(x, y))        \
  X(SubInt, "aten::sub.int", WrappingSub(x, y))        \
  X(MulInt, "aten::mul.int", WrappingMul(x, y))        \
  X(FloorDivInt, "aten::floordiv.int", FloorDiv(x, y)) \
  X(ModInt, "aten::remainder.int", FloorMod(x, y))     \
  X(AndInt, "aten::__and__.int", x& y)                 \
  X(OrInt, "aten::__or__.int", x | y)                  \
  X(XorInt, "aten::__xor__.int", x ^ y)                \
  X(EqualInt, "aten::eq.int", x == y)                  \
  X(NotEqualInt, "aten::ne.int", x != y)               \
  X(LessInt, "aten::lt.int", x < y)                    \
  X(LessEqualInt, "aten::le.int", x <= y)              \
  X(GreaterInt, "aten::gt.int", x > y)                 \
  X(GreaterEqualInt, "aten::ge.int", x >= y)

#define MRT_FLOAT_INSTRUCTIONS(X)       \
  X(AddFloat, "aten::add.float", x + y) \
  X(SubFloat, "aten::sub.float", x - y) \
  X(MulFloat, "aten::mul.float", x* y)  \
  X(LessFloat, "aten::lt.float", x < y) \
  X(GreaterFloat, "aten::gt.float", x > y)

// The other instructions. One list makes both the enum and the interpreter's jump table.
#define MRT_INSTRUCTIONS(X)                                                                        \
  X(Operator)   /* The operator of sites[a]. */                                                    \
  X(Node)       /* The node of sites[a]: a container, an attribute or a test of type. */           \
  X(Call)       /* The function or method of sites[a]. */                                          \
  X(Return)     /* Register b. */                                                                  \
  X(Copy)       /* a = b */                                                                        \
  X(Move)       /* a = b, which is cleared. */                                                     \
  X(Clear)      /* a = None, which frees what it held. */                                          \
  X(Claim)      /* Counts the memory of a, which is a new container or string. */                  \
  X(Store)      /* Before b, or with c its items, is put into a. Refuses to make a cycle. */       \
  X(Jump)       /* To a. */                                                                        \
  X(JumpUnless) /* To a unless b. */                                                               \
  X(EnterLoop)  /* These two read the registers b (index), b + 1 (limit) and b + 2 (condition). */ \
  X(NextTurn)   /* One goes to a if there is no first turn, the other if there is another. */      \
  MRT_INT_INSTRUCTIONS(X) /* a = b op c */                                                         \
  MRT_FLOAT_INSTRUCTIONS(X)

enum class Opcode : uint32_t {
#define MRT_OPCODE(name, ...) k##name,
  MRT_INSTRUCTIONS(MRT_OPCODE)
#undef MRT_OPCODE
};

struct Instruction {
  Opcode opcode;
  uint32_t a = 0;
  Register b = 0;
  Register c = 0;
};

// A node with any number of operands. Its results go to consecutive registers.
struct Site {
  const Operator* op;
  uint32_t first_argument;  // An index into Code::arguments.
  uint32_t argument_count;
  Register first_result;
};

struct Code {
  Code() = default;
  Code(const Code&) = delete;  // `nodes` points into `function`.

  ir::Function function;
  std::vector<Instruction> instructions;
  std::vector<const ir::Node*> nodes;  // For each instruction, the node that it serves, if any.
  std::vector<Site> sites;
  std::vector<Register> arguments;
  std::vector<std::pair<Register, Value>> constants;
  uint32_t register_count = 0;  // The parameters come first.
};

}  // namespace mrt::vm
