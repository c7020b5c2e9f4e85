#include "cc/ops/engine/operand.h"

#include "cc/ops/copy/copy.h"

namespace mrt::ops {

DType Operand::dtype() const {
  if (is_tensor()) return tensor_->dtype();
  if (number_.is_integral()) return number_.dtype();
  return IsComplex(number_.dtype()) ? DType::kComplex64 : DType::kFloat32;
}

DType CommonDType(Operands operands) {
  const DType first = operands.begin()->dtype();
  if (std::ranges::all_of(operands, [&](const Operand& other) { return other.dtype() == first; })) {
    return first;
  }
  // Bool stands for "none so far": it yields to every other dtype.
  DType by_rank[3] = {DType::kBool, DType::kBool, DType::kBool};
  for (const Operand& operand : operands) {
    DType& dtype = by_rank[!operand.is_tensor() ? 0 : operand.tensor().rank() == 0 ? 1 : 2];
    dtype = dtype == DType::kBool ? operand.dtype() : PromoteTypes(dtype, operand.dtype());
  }
  DType common = DType::kBool;
  for (const DType higher : by_rank) {
    if (Category(higher) >= Category(common) || IsQuantized(higher)) {
      common = higher;
    } else if (IsFloating(higher)) {
      common = ComplexDType(higher);
    }
  }
  return common;
}

Tensor ToTensor(Context& context, const Operand& operand, DType dtype) {
  return operand.is_tensor() ? ToDType(context, operand.tensor(), dtype)
                             : Full(context, dtype, {}, operand.number());
}

}  // namespace mrt::ops
