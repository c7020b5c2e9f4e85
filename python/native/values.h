// Python's objects as mrt's values, and back.
#pragma once

#include "python/native/handles.h"

namespace mrt::python {

struct ReleaseValue {
  void operator()(mrt_value* value) const { mrt_value_release(value); }
};
using Value = std::unique_ptr<mrt_value, ReleaseValue>;

// Calls a function of mrt.h, and returns what it stores through its last parameter.
template <typename Result, typename Function, typename... Arguments>
Result Get(Function function, Arguments... arguments) {
  Result result;
  Check(function(arguments..., &result));
  return result;
}

template <typename Function, typename... Arguments>
Value NewValue(Function function, Arguments... arguments) {
  return Value(Get<mrt_value*>(function, arguments...));
}

inline Ref Wrap(Value value) { return Wrap(handle_type<mrt_value>, value.release()); }

// Tensors share their memory in both directions.
Value Pack(PyObject* object);
Ref Unpack(const mrt_value* value, bool writable);

}  // namespace mrt::python
