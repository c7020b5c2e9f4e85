#include "python/native/module.h"

#include "python/native/arrays.h"
#include "python/native/dlpack.h"
#include "python/native/parameters.h"

namespace mrt::python {
namespace {

Ref Connect(PyObject* const* given) {
  helpers = {Py_NewRef(given[0]), Py_NewRef(given[1]), Py_NewRef(given[2]),
             Py_NewRef(given[3]), Py_NewRef(given[4]), In<unsigned long>(given[5]).get()};
  return Results();
}

Ref PackHandle(PyObject* const* given) { return Wrap(Pack(given[0])); }

Ref UnpackHandle(PyObject* const* given) {
  return Unpack(Unwrap<mrt_value>(given[0]), In<bool>(given[1]).get());
}

Ref HandleFromDlpack(PyObject* const* given) { return Wrap(FromDlpack(given[0])); }
Ref HandleToDlpack(PyObject* const* given) { return ToDlpack(Unwrap<mrt_value>(given[0])); }

Ref NewModule() {
  static PyMethodDef functions[] = {
      Define<Connect, 6>("connect"),          Define<PackHandle, 1>("pack"),
      Define<UnpackHandle, 2>("unpack"),      Define<HandleFromDlpack, 1>("from_dlpack"),
      Define<HandleToDlpack, 1>("to_dlpack"), {}};
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "mrt._native", nullptr, -1, functions};
  Ref module = Own(PyModule_Create(&definition));
  PrepareArrays();
  AddGenerated(module.get());
  return module;
}

}  // namespace
}  // namespace mrt::python

extern "C" MRT_API PyObject* PyInit__native() {
  mrt::python::Ref module;
  mrt::python::Try([&] { module = mrt::python::NewModule(); });
  return module.release();
}
