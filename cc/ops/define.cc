#include "cc/ops/define.h"

namespace mrt::ops {

double UnboxFloat(const Value& value) {
  return value.is(Value::kInt) ? static_cast<double>(value.AsInt()) : value.AsFloat();
}

// Traced models pass some flags as integers.
bool UnboxBool(const Value& value) {
  return value.is(Value::kInt) ? value.AsInt() != 0 : value.AsBool();
}

MemoryFormat UnboxMemoryFormat(const Value& value) {
  const int64_t number = value.AsInt();
  MRT_CHECK(number >= 0 && number <= static_cast<int>(MemoryFormat::kChannelsLast3d),
            "there is no memory format ", number);
  return static_cast<MemoryFormat>(number);
}

TensorOptions UnboxTensorOptions(Arguments arguments) {
  constexpr int64_t kStridedLayout = 0;
  MRT_REQUIRE(arguments[1].is_none() || arguments[1].AsInt() == kStridedLayout, kUnsupported,
              "sparse layouts are not supported");
  return {Unbox<std::optional<DType>>::From(arguments[0])};
}

}  // namespace mrt::ops
