// The schema numbers its enums in its own way. These give the numbers that operators take.
#pragma once

#include "cc/core/dtype.h"
#include "cc/core/shape.h"
#include "cc/formats/pt2/json.h"

namespace mrt::pt2 {

DType ReadDType(Json code);
MemoryFormat ReadMemoryFormat(Json code);
int64_t ReadLayout(Json code);  // Throws for all but the strided one.

}  // namespace mrt::pt2
