// References, errors and the GIL, over Python's stable ABI.
#pragma once

#include <Python.h>
#include <unistd.h>

#include <exception>
#include <memory>
#include <string_view>
#include <type_traits>

#include "mrt.h"

namespace mrt::python {

// Thrown once Python's error indicator is set.
struct Raised {};

template <typename... Arguments>
[[noreturn]] void Raise(PyObject* type, const char* format, Arguments... arguments) {
  PyErr_Format(type, format, arguments...);
  throw Raised();
}

// Whether `action` ended without an error. If not, the indicator is set.
template <typename Action>
bool Try(const Action& action) {
  try {
    action();
    return true;
  } catch (const Raised&) {
    return false;
  } catch (const std::exception&) {  // Only the standard containers throw these.
    PyErr_NoMemory();
    return false;
  }
}

// While Python exits, it ends any daemon thread that asks for the GIL, by unwinding its stack. C++
// frames do not survive that, so around whatever may ask, the thread waits for the exit instead.
template <typename Action>
auto MayTakeGil(const Action& action) {
  struct Parking {
    ~Parking() {
      while (is_unwinding) pause();
    }
    bool is_unwinding = true;
  } parking;
  const auto result = action();
  parking.is_unwinding = false;
  return result;
}

struct Decrement {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Ref = std::unique_ptr<PyObject, Decrement>;

// Takes the result of a function that returns a new reference, or null for an error.
inline Ref Own(PyObject* object) {
  if (!object) throw Raised();
  return Ref(object);
}

inline Ref Share(PyObject* object) { return Ref(Py_NewRef(object)); }

template <typename... Refs>
Ref Call(PyObject* callable, const Refs&... arguments) {
  return Own(MayTakeGil(
      [&] { return PyObject_CallFunctionObjArgs(callable, arguments.get()..., nullptr); }));
}

template <typename Maker>
Ref NewList(size_t count, const Maker& make_item) {
  Ref list = Own(PyList_New(0));
  for (size_t i = 0; i < count; ++i) {
    if (PyList_Append(list.get(), make_item(i).get()) < 0) throw Raised();
  }
  return list;
}

// Bytes that are not UTF-8 are lone surrogates in Python, as in the names of files.
Ref Decode(std::string_view text);
Ref Encode(PyObject* text);
std::string_view ViewOf(PyObject* bytes);

inline Ref ToPython(const char* text) { return Decode(text); }

template <typename Number>
  requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
Ref ToPython(Number number) {
  if constexpr (std::is_same_v<Number, bool>) {
    return Own(PyBool_FromLong(number));
  } else if constexpr (std::is_floating_point_v<Number>) {
    return Own(PyFloat_FromDouble(number));
  } else if constexpr (std::is_unsigned_v<Number>) {
    return Own(PyLong_FromUnsignedLongLong(number));
  } else {
    return Own(PyLong_FromLongLong(number));
  }
}

// Raises what a callback has raised, or else the exception for a status other than MRT_OK.
void Check(mrt_status status);

template <typename Function>
void CheckWithoutGil(const Function& function) {
  PyThreadState* thread = PyEval_SaveThread();
  const mrt_status status = function();
  Check(MayTakeGil([&] {
    PyEval_RestoreThread(thread);
    return status;
  }));
}

// Holds the GIL, on a thread that may have it already.
class Gil {
 public:
  Gil() : state_(MayTakeGil(PyGILState_Ensure)) {}
  Gil(const Gil&) = delete;
  ~Gil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

// An mrt_release_callback whose `user_data` is a reference.
void ReleaseObject(void* object);

// What is written in Python. _native.pyi describes each.
struct Helpers {
  PyObject* array_type;
  PyObject* as_array;
  PyObject* simplify;
  PyObject* compose;
  PyObject* errors;
  unsigned long main_thread;
};
extern Helpers helpers;

}  // namespace mrt::python
