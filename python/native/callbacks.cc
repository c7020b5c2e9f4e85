#include "python/native/callbacks.h"

#include "python/native/parameters.h"

namespace mrt::python {

void RunCallback(PyObject* callable, void* buffer, size_t capacity, size_t* size) {
  const Ref bytes = Call(callable, ToPython(capacity));
  const std::string_view piece = ViewOf(bytes.get());
  if (piece.size() > capacity) Raise(PyExc_ValueError, "read() gave more than it was asked for");
  *size = piece.copy(static_cast<char*>(buffer), capacity);
}

void RunCallback(PyObject* callable, const void* data, size_t size) {
  Call(callable, ToPython(data, size));
}

void RunCallback(PyObject* callable, mrt_value* const* arguments, size_t argument_count,
                 mrt_value** results, size_t result_count) {
  const Ref handles = NewList(
      argument_count, [&](size_t i) { return Wrap(NewValue(mrt_value_share, arguments[i])); });
  const Ref returned = Call(callable, handles);
  if (result_count == 1) results[0] = Pack(returned.get()).release();
  if (result_count <= 1) return;
  if (!PyTuple_Check(returned.get()) ||
      std::cmp_not_equal(PyTuple_Size(returned.get()), result_count))
    Raise(PyExc_TypeError, "the custom operator must return a tuple of %zu", result_count);
  for (size_t i = 0; i < result_count; ++i)
    results[i] = Pack(PyTuple_GetItem(returned.get(), i)).release();
}

void RunCallback(PyObject* callable, const char* name, const mrt_value* weight,
                 mrt_value** replacement) {
  const Ref returned = Call(callable, ToPython(name), ToPython(weight));
  if (returned.get() != Py_None) *replacement = Pack(returned.get()).release();
}

}  // namespace mrt::python
