#include "python/native/handles.h"

namespace mrt::python {
namespace {

struct HandleObject {
  PyObject base;
  void* handle;
  void (*release)(void*);
  PyObject* callbacks;  // Null, or a dict from addresses, since callables need not be hashable.
};

HandleObject& FieldsOf(PyObject* object) { return *reinterpret_cast<HandleObject*>(object); }

int VisitHandle(PyObject* object, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(object));
  Py_VISIT(FieldsOf(object).callbacks);
  return 0;
}

void DeleteHandle(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  const HandleObject& fields = FieldsOf(object);
  PyObject_GC_UnTrack(object);
  fields.release(fields.handle);
  Py_XDECREF(fields.callbacks);
  PyObject_GC_Del(object);
  Py_DECREF(type);
}

PyObject* CallbacksOf(PyObject* object) {
  PyObject*& callbacks = FieldsOf(object).callbacks;
  if (!callbacks) callbacks = Own(PyDict_New()).release();
  return callbacks;
}

}  // namespace

PyTypeObject* AddHandleType(PyObject* module, const char* name) {
  PyType_Slot slots[] = {{Py_tp_traverse, reinterpret_cast<void*>(VisitHandle)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(DeleteHandle)},
                         {}};
  PyType_Spec spec = {name, sizeof(HandleObject), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE |
                          Py_TPFLAGS_DISALLOW_INSTANTIATION,
                      slots};
  auto* type = reinterpret_cast<PyTypeObject*>(Own(PyType_FromSpec(&spec)).release());
  if (PyModule_AddType(module, type) < 0) throw Raised();
  return type;
}

Ref Wrap(const HandleType& type, void* handle) {
  std::unique_ptr<void, void (*)(void*)> owned(handle, type.release);
  Ref object = Own(PyType_GenericAlloc(type.type, 0));
  FieldsOf(object.get()).handle = owned.release();
  FieldsOf(object.get()).release = type.release;
  return object;
}

void* Unwrap(const HandleType& type, PyObject* object) {
  if (object == Py_None) return nullptr;
  if (Py_TYPE(object) != type.type)
    Raise(PyExc_TypeError, "expected %R, not %R", type.type, Py_TYPE(object));
  return FieldsOf(object).handle;
}

void KeepCallback(PyObject* object, PyObject* callback) {
  if (object == Py_None) return;
  const Ref address = Own(PyLong_FromVoidPtr(callback));
  if (PyDict_SetItem(CallbacksOf(object), address.get(), callback) < 0) throw Raised();
}

void InheritCallbacks(PyObject* heir, PyObject* object) {
  if (object == Py_None || !FieldsOf(object).callbacks) return;
  if (PyDict_Update(CallbacksOf(heir), FieldsOf(object).callbacks) < 0) throw Raised();
}

}  // namespace mrt::python
