// The records that torch.save wrote, as inert data: no class of the file's is needed or run.
#pragma once

#include "cc/base/bytes.h"
#include "cc/core/value.h"

namespace mrt::pt2 {

// A tensor subclass, such as torchao's weights are, comes back as the dict of its fields.
Value ReadSaved(const Bytes& record);

// Those of a dict, or of an object that ReadSaved gave.
const Dict& FieldsOf(const Value& value);

}  // namespace mrt::pt2
