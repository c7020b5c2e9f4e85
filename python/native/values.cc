#include "python/native/values.h"

#include <vector>

#include "python/native/arrays.h"
#include "python/native/parameters.h"

namespace mrt::python {
namespace {

// Counts the containers that this thread is inside, through calls of the helpers too.
class Nesting {
 public:
  Nesting() {
    if (depth_ == kDeepest) {
      Check(mrt_fail(MRT_ERROR_LIMIT_EXCEEDED, "a value contains itself, or nests over 200 deep"));
    }
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  static constexpr int kDeepest = 200;
  static inline thread_local int depth_ = 0;
};

Value PackString(PyObject* string) {
  const Ref bytes = Encode(string);
  const std::string_view text = ViewOf(bytes.get());
  return NewValue(mrt_value_new_string, text.data(), text.size());
}

template <typename Function>
Value PackSequence(Function make, PyObject* sequence) {
  const Array<mrt_value*> items(sequence);
  return NewValue(make, items.data(), items.size());
}

Value PackDict(PyObject* dict) {
  const Array<mrt_value*> keys(Own(PyMapping_Keys(dict)).get());
  const Array<mrt_value*> items(Own(PyMapping_Values(dict)).get());
  return NewValue(mrt_value_new_dict, keys.data(), items.data(), Count(keys, items));
}

class Unpacker {
 public:
  explicit Unpacker(bool writable) : writable_(writable) {}

  Ref Unpack(const mrt_value* value) {
    switch (KindOf(value)) {
      case MRT_NONE:
        return Share(Py_None);
      case MRT_BOOL:
        return ToPython(Get<bool>(mrt_value_get_bool, value));
      case MRT_INT:
        return ToPython(Get<int64_t>(mrt_value_get_int, value));
      case MRT_FLOAT:
        return ToPython(Get<double>(mrt_value_get_float, value));
      case MRT_COMPLEX:
        return Complex(value);
      case MRT_STRING:
        return String(value);
      case MRT_DEVICE:
        return Compose(value, String(value));
      case MRT_TENSOR:
        if (Ref array = ToArray(value, writable_)) return array;
        return OpaqueTensor(value);
      case MRT_LIST:
        return Items(value);
      case MRT_DICT:
        return Dict(value);
      case MRT_TUPLE:
        if (*Get<const char*>(mrt_value_class_name, value) == '\0')
          return Own(PyList_AsTuple(Items(value).get()));
        [[fallthrough]];
      default:
        return Compose(value, Items(value));
    }
  }

 private:
  static mrt_kind KindOf(const mrt_value* value) { return Get<mrt_kind>(mrt_value_kind, value); }

  static Ref Complex(const mrt_value* value) {
    double real;
    double imaginary;
    Check(mrt_value_get_complex(value, &real, &imaginary));
    return Own(PyComplex_FromDoubles(real, imaginary));
  }

  static Ref String(const mrt_value* value) {
    const char* text;
    size_t size;
    Check(mrt_value_get_string(value, &text, &size));
    return Decode({text, size});
  }

  static Ref Compose(const mrt_value* value, const Ref& contents) {
    return Call(helpers.compose, Wrap(NewValue(mrt_value_share, value)), contents);
  }

  Ref OpaqueTensor(const mrt_value* tensor) const {
    const Value own = NewValue(writable_ ? mrt_value_share : mrt_tensor_copy_on_write, tensor);
    return Compose(own.get(), Share(Py_None));
  }

  Ref Items(const mrt_value* container) {
    const Nesting nesting;
    const auto count = Get<size_t>(mrt_value_count, container);
    // Containers may share their items, so a small value can stand for an enormous tree.
    if (count > items_left_)
      Check(mrt_fail(MRT_ERROR_LIMIT_EXCEEDED, "a value has over 10,000,000 items"));
    items_left_ -= count;
    return NewList(count,
                   [&](size_t i) { return Unpack(NewValue(mrt_value_item, container, i).get()); });
  }

  Ref Dict(const mrt_value* value) {
    const Ref items = Items(value);
    Ref dict = Own(PyDict_New());
    for (Py_ssize_t i = 0; i < PyList_Size(items.get()); ++i) {
      const Value key = NewValue(mrt_value_key, value, i);
      // Arrays cannot be hashed.
      const Ref name =
          KindOf(key.get()) == MRT_TENSOR ? OpaqueTensor(key.get()) : Unpack(key.get());
      if (PyDict_SetItem(dict.get(), name.get(), PyList_GetItem(items.get(), i)) < 0)
        throw Raised();
    }
    return dict;
  }

  const bool writable_;
  size_t items_left_ = 10'000'000;
};

}  // namespace

Value Pack(PyObject* object) {
  if (Value tensor = BorrowArray(object)) return tensor;
  if (object == Py_None) return NewValue(mrt_value_new_none);
  if (PyBool_Check(object)) return NewValue(mrt_value_new_bool, object == Py_True);
  if (PyLong_Check(object)) return NewValue(mrt_value_new_int, In<int64_t>(object).get());
  if (PyFloat_Check(object)) return NewValue(mrt_value_new_float, PyFloat_AsDouble(object));
  if (PyUnicode_Check(object)) return PackString(object);
  if (PyComplex_Check(object)) {
    return NewValue(mrt_value_new_complex, PyComplex_RealAsDouble(object),
                    PyComplex_ImagAsDouble(object));
  }
  if (Py_TYPE(object) == handle_type<mrt_value>.type)
    return NewValue(mrt_value_share, Unwrap<mrt_value>(object));

  const Nesting nesting;
  if (MayTakeGil(PyErr_CheckSignals) < 0) throw Raised();
  if (PyList_Check(object)) return PackSequence(mrt_value_new_list, object);
  if (PyTuple_Check(object)) return PackSequence(mrt_value_new_tuple, object);
  if (PyDict_Check(object)) return PackDict(object);
  return Pack(Call(helpers.simplify, Share(object)).get());
}

Ref Unpack(const mrt_value* value, bool writable) { return Unpacker(writable).Unpack(value); }

}  // namespace mrt::python
