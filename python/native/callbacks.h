// Python's callables as the callbacks of mrt.h.
#pragma once

#include "python/native/values.h"

namespace mrt::python {

// An exception stays in the thread's error indicator, and is raised again when mrt returns.
template <typename Action>
mrt_status InPython(const Action& action) {
  const Gil gil;
  PyObject* earlier[3];
  PyErr_Fetch(&earlier[0], &earlier[1], &earlier[2]);
  const bool succeeded = Try(action);
  if (earlier[0]) PyErr_Restore(earlier[0], earlier[1], earlier[2]);
  return succeeded ? MRT_OK : mrt_fail(MRT_ERROR_MODEL_RAISED, "it raised a Python exception");
}

inline Ref ToPython(const mrt_value* lent) { return Unpack(lent, false); }

template <typename... Arguments>
void RunCallback(PyObject* callable, Arguments... arguments) {
  Call(callable, ToPython(arguments)...);
}

// Those that have arrays or results: to read, to write, an operator's, and for weights.
void RunCallback(PyObject* callable, void* buffer, size_t capacity, size_t* size);
void RunCallback(PyObject* callable, const void* data, size_t size);
void RunCallback(PyObject* callable, mrt_value* const* arguments, size_t argument_count,
                 mrt_value** results, size_t result_count);
void RunCallback(PyObject* callable, const char* name, const mrt_value* weight,
                 mrt_value** replacement);

template <typename Function>
class Callback;

template <typename Result, typename... Arguments>
class Callback<Result (*)(void*, Arguments...)> {
 public:
  explicit Callback(PyObject* callable) : callable_(callable) {
    if (callable != Py_None && !PyCallable_Check(callable))
      Raise(PyExc_TypeError, "a callback must be callable, and %R is not", callable);
  }

  auto get() const { return callable_ == Py_None ? nullptr : Relay; }
  PyObject* user_data() const { return callable_; }

 private:
  static Result Relay(void* callable, Arguments... arguments) {
    return static_cast<Result>(
        InPython([&] { RunCallback(static_cast<PyObject*>(callable), arguments...); }));
  }

  PyObject* callable_;
};

}  // namespace mrt::python
