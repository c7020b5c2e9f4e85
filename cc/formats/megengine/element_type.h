#pragma once

#include "cc/core/dtype.h"
#include "parameters_generated.h"

namespace mrt::megengine {

// The type of a variable. A quantized one is held as plain integers, which stand for
// (integer - zero point) * scale, so operators that only move elements need not know of it.
struct ElementType {
  static ElementType From(const wire::DataTypeT& type);  // Throws for those that mrt lacks.
  wire::DataTypeT ToWire() const;

  bool is_quantized() const { return scale != 0; }
  bool operator==(const ElementType&) const = default;

  DType stored = DType::kFloat32;
  float scale = 0;
  uint8_t zero_point = 0;
};

}  // namespace mrt::megengine
