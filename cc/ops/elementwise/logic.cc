#include "cc/ops/elementwise/logic.h"

#include "cc/ops/engine/map.h"

namespace mrt::ops {
namespace {

constexpr auto kAnd = []<typename T>(T a, T b) -> T { return a & b; };
constexpr auto kOr = []<typename T>(T a, T b) -> T { return a | b; };
constexpr auto kXor = []<typename T>(T a, T b) -> T { return a ^ b; };

template <auto kFunction>
Tensor Logical(Context& context, const Tensor& self, const Tensor& other) {
  return MapAs<bool>(context, DType::kBool, kFunction, self, other);
}

template <auto kFunction>
Tensor Bitwise(Context& context, const Operand& self, const Operand& other) {
  return Map<bool, uint8_t, int64_t>(context, kFunction, self, other);
}

template <typename T>
constexpr int kBitsOf = 8 * sizeof(T);

// A count that is negative or too large shifts every bit out.
Tensor ShiftLeft(Context& context, const Operand& self, const Operand& other) {
  const auto shift = []<typename T>(T x, T count) -> T {
    return count >= 0 && count < kBitsOf<T> ? x << count : 0;
  };
  return Map<uint8_t, int64_t>(context, shift, self, other);
}

Tensor ShiftRight(Context& context, const Operand& self, const Operand& other) {
  const auto shift = []<typename T>(T x, T count) -> T {
    return count >= 0 && count < kBitsOf<T> ? x >> count : x < 0 ? -1 : 0;
  };
  return Map<uint8_t, int64_t>(context, shift, self, other);
}

}  // namespace

Tensor LogicalNot(Context& context, const Tensor& self) {
  return MapAs<bool>(context, DType::kBool, [](bool x) { return !x; }, self);
}

Tensor LogicalAnd(Context& context, const Tensor& self, const Tensor& other) {
  return Logical<kAnd>(context, self, other);
}

Tensor LogicalOr(Context& context, const Tensor& self, const Tensor& other) {
  return Logical<kOr>(context, self, other);
}

MRT_OPERATOR("aten::logical_not", LogicalNot);
MRT_OPERATOR("aten::logical_and", LogicalAnd);
MRT_OPERATOR("aten::logical_or", LogicalOr);
MRT_OPERATOR("aten::logical_xor", Logical<kXor>);

MRT_OPERATOR("aten::bitwise_not", [](Context& context, const Tensor& self) {
  if (self.dtype() == DType::kBool) return LogicalNot(context, self);
  return Map<uint8_t, int64_t>(context, []<typename T>(T x) -> T { return ~x; }, self);
});
MRT_OPERATOR("aten::bitwise_and.{Tensor,Scalar,Scalar_Tensor}", Bitwise<kAnd>);
MRT_OPERATOR("aten::bitwise_or.{Tensor,Scalar,Scalar_Tensor}", Bitwise<kOr>);
MRT_OPERATOR("aten::bitwise_xor.{Tensor,Scalar,Scalar_Tensor}", Bitwise<kXor>);
MRT_OPERATOR("aten::bitwise_left_shift.{Tensor,Tensor_Scalar,Scalar_Tensor}", ShiftLeft);
MRT_OPERATOR("aten::bitwise_right_shift.{Tensor,Tensor_Scalar,Scalar_Tensor}", ShiftRight);

MRT_OPERATOR("aten::__and__.{Tensor,Scalar}", Bitwise<kAnd>);
MRT_OPERATOR("aten::__or__.{Tensor,Scalar}", Bitwise<kOr>);
MRT_OPERATOR("aten::__xor__.{Tensor,Scalar}", Bitwise<kXor>);
MRT_OPERATOR("aten::__lshift__.{Tensor,Scalar}", ShiftLeft);
MRT_OPERATOR("aten::__rshift__.{Tensor,Scalar}", ShiftRight);

MRT_FACTS("aten::logical_{not,and,or,xor} #elementwise", Predicate);
MRT_FACTS("aten::{bitwise_{not,and,or,xor},__{and,or,xor}__}.*", Promoted);

}  // namespace mrt::ops
