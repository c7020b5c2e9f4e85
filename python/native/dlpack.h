// Tensors of other libraries, through the capsules of DLPack 1.
#pragma once

#include "python/native/values.h"

namespace mrt::python {

// The tensor keeps the capsule, which nobody else may consume.
Value FromDlpack(PyObject* capsule);

// A capsule without a version, which every consumer takes.
Ref ToDlpack(const mrt_value* tensor);

}  // namespace mrt::python
