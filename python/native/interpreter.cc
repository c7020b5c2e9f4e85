#include "python/native/interpreter.h"

namespace mrt::python {

Helpers helpers;

Ref Decode(std::string_view text) {
  return Own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

Ref Encode(PyObject* text) {
  if (!PyUnicode_Check(text)) Raise(PyExc_TypeError, "expected a str, not %R", Py_TYPE(text));
  return Own(PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape"));
}

std::string_view ViewOf(PyObject* bytes) {
  char* data;
  Py_ssize_t size;
  if (PyBytes_AsStringAndSize(bytes, &data, &size) < 0) throw Raised();
  return {data, static_cast<size_t>(size)};
}

void Check(mrt_status status) {
  if (PyErr_Occurred()) throw Raised();
  if (status == MRT_OK) return;
  const Ref message = Decode(mrt_last_error());
  if (status == MRT_ERROR_CANCELLED && MayTakeGil(PyErr_CheckSignals) < 0) throw Raised();
  const Ref type = Own(PyObject_GetItem(helpers.errors, ToPython(status).get()));
  Raise(type.get(), "%U", message.get());
}

void ReleaseObject(void* object) {
  if (!Py_IsInitialized()) return;  // The process is about to end.
  const Gil gil;
  Py_DECREF(static_cast<PyObject*>(object));
}

}  // namespace mrt::python
