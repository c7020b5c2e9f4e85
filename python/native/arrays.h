// NumPy's arrays, through the array interface, which needs none of NumPy's headers and is the same
// in every release. The stable ABI of Python 3.10 has no buffer protocol.
#pragma once

#include "python/native/values.h"

namespace mrt::python {

void PrepareArrays();

// Null for anything but an array that mrt can use in place.
Value BorrowArray(PyObject* object);

// Null if NumPy lacks the dtype.
Ref ToArray(const mrt_value* tensor, bool writable);

}  // namespace mrt::python
