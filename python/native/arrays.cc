#include "python/native/arrays.h"

#include <algorithm>
#include <vector>

#include "python/native/memory.h"

namespace mrt::python {
namespace {

// What the capsule in `__array_struct__` points to.
struct ArrayStruct {
  enum Flag : int { kNativeOrder = 0x200, kWritable = 0x400 };

  int always_two;
  int rank;
  char kind;
  int element_size;
  int flags;
  intptr_t* sizes;
  intptr_t* byte_strides;
  void* data;
  PyObject* fields;
};

struct ArrayDType {
  mrt_dtype dtype;
  char kind;
  int size;
};
constexpr ArrayDType kArrayDTypes[] = {
    {MRT_FLOAT32, 'f', 4}, {MRT_INT64, 'i', 8},     {MRT_UINT8, 'u', 1},      {MRT_INT8, 'i', 1},
    {MRT_INT16, 'i', 2},   {MRT_INT32, 'i', 4},     {MRT_FLOAT16, 'f', 2},    {MRT_FLOAT64, 'f', 8},
    {MRT_BOOL8, 'b', 1},   {MRT_COMPLEX64, 'c', 8}, {MRT_COMPLEX128, 'c', 16}};

struct LentArray {
  LentArray(const mrt_value* tensor, const ArrayDType& type, bool writable)
      : memory(tensor, writable), shape(memory.sizes.begin(), memory.sizes.end()) {
    const int rank = std::ssize(memory.sizes);
    for (int i = 0; i < rank; ++i)
      shape.push_back(static_cast<uint64_t>(memory.strides[i]) * type.size);
    const int flags = ArrayStruct::kNativeOrder | (writable ? ArrayStruct::kWritable : 0);
    description = {2,     rank,         type.kind,           type.size,
                   flags, shape.data(), shape.data() + rank, memory.data};
  }

  LentMemory memory;
  std::vector<intptr_t> shape;  // Sizes, and then strides.
  ArrayStruct description;
};

// The object that an array is made from, and keeps as its base.
struct Lender {
  PyObject base;
  LentArray* array;
};

PyTypeObject* lender_type;
PyObject* array_struct_name;

PyObject* DescribeLender(PyObject* lender, void*) {
  return PyCapsule_New(&reinterpret_cast<Lender*>(lender)->array->description, nullptr, nullptr);
}

void DeleteLender(PyObject* lender) {
  delete reinterpret_cast<Lender*>(lender)->array;
  PyObject_Free(lender);
  Py_DECREF(lender_type);
}

}  // namespace

void PrepareArrays() {
  static PyGetSetDef properties[] = {{"__array_struct__", DescribeLender}, {}};
  PyType_Slot slots[] = {
      {Py_tp_getset, properties}, {Py_tp_dealloc, reinterpret_cast<void*>(DeleteLender)}, {}};
  PyType_Spec spec = {
      "mrt._native.Lender", sizeof(Lender), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  lender_type = reinterpret_cast<PyTypeObject*>(Own(PyType_FromSpec(&spec)).release());
  array_struct_name = Own(PyUnicode_InternFromString(properties[0].name)).release();
}

Value BorrowArray(PyObject* object) {
  if (!PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(helpers.array_type))) return {};
  Ref capsule = Own(PyObject_GetAttr(object, array_struct_name));  // It keeps the array alive.
  const auto* array = static_cast<ArrayStruct*>(PyCapsule_GetPointer(capsule.get(), nullptr));
  if (!array) throw Raised();
  const ArrayDType* type = std::ranges::find_if(kArrayDTypes, [&](const ArrayDType& known) {
    return known.kind == array->kind && known.size == array->element_size;
  });
  if (type == std::end(kArrayDTypes) || (array->flags & ArrayStruct::kNativeOrder) == 0) return {};
  // NumPy's own flag for this asks less of complex numbers than mrt does.
  if (reinterpret_cast<uintptr_t>(array->data) % type->size != 0) return {};

  const size_t rank = array->rank;
  std::vector<int64_t> shape(2 * rank);
  for (size_t i = 0; i < rank; ++i) {
    if (array->byte_strides[i] < 0 || array->byte_strides[i] % type->size != 0) return {};
    shape[i] = array->sizes[i];
    shape[rank + i] = array->byte_strides[i] / type->size;
  }
  const bool writable = (array->flags & ArrayStruct::kWritable) != 0;
  return BorrowMemory(
      {type->dtype, {shape.data(), rank}, shape.data() + rank, array->data, writable},
      std::move(capsule));
}

Ref ToArray(const mrt_value* tensor, bool writable) {
  const ArrayDType* type =
      std::ranges::find(kArrayDTypes, Get<mrt_dtype>(mrt_tensor_dtype, tensor), &ArrayDType::dtype);
  if (type == std::end(kArrayDTypes)) return {};
  const Ref lender = Own(PyType_GenericAlloc(lender_type, 0));
  reinterpret_cast<Lender*>(lender.get())->array = new LentArray(tensor, *type, writable);
  return Call(helpers.as_array, lender);
}

}  // namespace mrt::python
