// The module mrt._native.
#pragma once

#include "python/native/interpreter.h"

namespace mrt::python {

using Function = Ref (*)(PyObject* const* arguments);

template <Function kFunction, Py_ssize_t kCount>
PyMethodDef Define(const char* name) {
  constexpr auto kEntry = +[](PyObject*, PyObject* const* arguments, Py_ssize_t count) {
    Ref result;
    Try([&] {
      if (count != kCount) Raise(PyExc_TypeError, "expected %zd arguments", kCount);
      result = kFunction(arguments);
    });
    return result.release();
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(kEntry)), METH_FASTCALL};
}

// Adds the handles and the functions of mrt.h. tools/generate/python.py writes it.
void AddGenerated(PyObject* module);

}  // namespace mrt::python
