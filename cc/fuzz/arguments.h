#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include "cc/ops/call.h"

namespace mrt::fuzz {

// Makes values of the types that a signature asks for. Most are plausible, so that calls get past
// the first check; the others are empty, huge, overlapping, out of range or not finite.
class ArgumentMaker {
 public:
  ArgumentMaker(std::string_view bytes, OperatorSet& operators, Context& context);

  std::vector<Value> ArgumentsFor(const Operator& op);

  // From 0 to count - 1; 0 once the bytes have run out.
  int Choose(int count) { return bytes_.ConsumeIntegralInRange(0, count - 1); }

 private:
  bool OneIn(int count) { return Choose(count) == count - 1; }

  int64_t MakeInt();
  double MakeFloat();
  Dims MakeSizes();
  Tensor MakeTensor(std::string_view name);
  Tensor MakeStrided(DType dtype, const Dims& sizes);
  Value MakeList(const Type& element, std::string_view name);
  Value MakePacked(std::string_view class_name);
  Value Make(const Type& type, std::string_view name);

  FuzzedDataProvider bytes_;
  OperatorSet& operators_;
  Context& context_;
  const Operator* op_ = nullptr;

  // What most arguments of one call have in common.
  DType dtype_;
  Dims sizes_;
  int list_length_;
};

}  // namespace mrt::fuzz
