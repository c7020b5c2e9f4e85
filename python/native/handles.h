// Python objects that own the handles of mrt.h. There is no way to release one early, so none can
// be used after that.
#pragma once

#include "python/native/interpreter.h"

namespace mrt::python {

struct HandleType {
  PyTypeObject* type;
  void (*release)(void*);
};

template <typename Handle>
inline HandleType handle_type;

PyTypeObject* AddHandleType(PyObject* module, const char* name);

template <typename Handle, void (*kRelease)(Handle*)>
void AddHandleType(PyObject* module, const char* name) {
  handle_type<Handle> = {AddHandleType(module, name),
                         [](void* handle) { kRelease(static_cast<Handle*>(handle)); }};
}

// Takes the handle, even if it fails.
Ref Wrap(const HandleType& type, void* handle);

// None is null.
void* Unwrap(const HandleType& type, PyObject* object);

template <typename Handle>
Handle* Unwrap(PyObject* object) {
  return static_cast<Handle*>(Unwrap(handle_type<Handle>, object));
}

// The object owns the callbacks of its handle, and mrt borrows them, so that the garbage collector
// sees the cycle in a callback that refers to its own model.
void KeepCallback(PyObject* object, PyObject* callback);
void InheritCallbacks(PyObject* heir, PyObject* object);

}  // namespace mrt::python
