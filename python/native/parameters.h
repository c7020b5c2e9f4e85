// The parameters of mrt.h's functions, as tools/generate/python.py declares them. Each holds what
// its C argument points to, so that the call can run without the GIL.
#pragma once

#include <utility>
#include <vector>

#include "python/native/values.h"

namespace mrt::python {

// A number or an enum.
template <typename T>
class In {
 public:
  explicit In(PyObject* object) : number_(Convert(object)) {
    if (PyErr_Occurred()) throw Raised();
  }
  T get() const { return number_; }

 private:
  static T Convert(PyObject* object) {
    if constexpr (std::is_same_v<T, bool>) {
      return PyObject_IsTrue(object) > 0;
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(PyFloat_AsDouble(object));
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(In<int>(object).get());
    } else if constexpr (std::is_unsigned_v<T>) {
      return Narrow(PyLong_AsUnsignedLongLong(Own(PyNumber_Index(object)).get()));
    } else {
      return Narrow(PyLong_AsLongLong(object));
    }
  }

  static T Narrow(auto number) {
    if (!std::in_range<T>(number))
      Raise(PyExc_OverflowError, "%S is out of range", ToPython(number).get());
    return static_cast<T>(number);
  }

  T number_;
};

template <typename Handle>
class In<Handle*> {
 public:
  explicit In(PyObject* object) : handle_(Unwrap<Handle>(object)) {}
  Handle* get() const { return handle_; }

 private:
  Handle* handle_;
};

template <>
class In<mrt_value*> {
 public:
  explicit In(PyObject* object) : value_(Pack(object)) {}
  mrt_value* get() const { return value_.get(); }

 private:
  Value value_;
};

template <>
class In<const char*> {
 public:
  explicit In(PyObject* object) : bytes_(Encode(object)), text_(ViewOf(bytes_.get())) {
    if (text_.find('\0') != std::string_view::npos)
      Check(mrt_fail(MRT_ERROR_INVALID_ARGUMENT, "a name or a path cannot hold a zero byte"));
  }
  const char* get() const { return text_.data(); }

 private:
  Ref bytes_;
  std::string_view text_;
};

template <typename T>
class Array {
 public:
  explicit Array(PyObject* sequence) {
    const Ref tuple = Own(PySequence_Tuple(sequence));  // A list might change meanwhile.
    const Py_ssize_t count = PyTuple_Size(tuple.get());
    owners_.reserve(count);
    items_.reserve(count);
    for (Py_ssize_t i = 0; i < count; ++i)
      items_.push_back(owners_.emplace_back(PyTuple_GetItem(tuple.get(), i)).get());
  }
  const T* data() const { return items_.data(); }
  size_t size() const { return items_.size(); }

 private:
  std::vector<In<T>> owners_;
  std::vector<T> items_;
};

// The memory of a NumPy array, from its first element to its last.
template <>
class Array<void> {
 public:
  explicit Array(PyObject* array) : tensor_(Pack(array)) {
    Check(mrt_tensor_data(tensor_.get(), &data_, &size_));
  }
  const void* data() const { return data_; }
  size_t size() const { return size_; }

  // For a function that borrows it: the `user_data` that goes with ReleaseLoan.
  mrt_value* Lend() { return tensor_.release(); }

 private:
  Value tensor_;
  const void* data_;
  size_t size_;
};

inline void ReleaseLoan(void* tensor) { mrt_value_release(static_cast<mrt_value*>(tensor)); }

// Of arrays that share one parameter for their length.
size_t Count(const auto& first, const auto&... others) {
  if (((others.size() != first.size()) || ...))
    Check(mrt_fail(MRT_ERROR_INVALID_ARGUMENT, "lists that go together differ in length"));
  return first.size();
}

// A handle that a function makes. A callback's exception may be raised although it succeeded.
template <typename Handle>
class Made {
 public:
  Made() = default;
  Made(const Made&) = delete;
  ~Made() { handle_type<Handle>.release(handle_); }

  Handle** address() { return &handle_; }

  // `parents` are the handles that it is made from.
  Ref Take(std::initializer_list<PyObject*> parents = {}) {
    Ref object = Wrap(handle_type<Handle>, std::exchange(handle_, nullptr));
    for (PyObject* parent : parents) InheritCallbacks(object.get(), parent);
    return object;
  }

 private:
  Handle* handle_ = nullptr;
};

template <typename T>
Ref ToPython(const T* items, size_t count) {
  if constexpr (std::is_void_v<T>) {
    return Own(PyBytes_FromStringAndSize(static_cast<const char*>(items), count));
  } else {
    return NewList(count, [&](size_t i) { return ToPython(items[i]); });
  }
}

// None, the only one, or a tuple.
template <typename... Refs>
Ref Results(Refs... results) {
  if constexpr (sizeof...(results) == 0) {
    return Share(Py_None);
  } else if constexpr (sizeof...(results) == 1) {
    return (std::move(results), ...);
  } else {
    return Own(PyTuple_Pack(sizeof...(results), results.get()...));
  }
}

}  // namespace mrt::python
