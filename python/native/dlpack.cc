#include "python/native/dlpack.h"

#include <algorithm>

#include "python/native/memory.h"

namespace mrt::python {
namespace {

// These four are laid out as DLPack specifies.
struct DlType {
  enum Code : uint8_t { kInt = 0, kUnsigned = 1, kFloat = 2, kBrain = 4, kComplex = 5, kBool = 6 };
  bool operator==(const DlType&) const = default;

  uint8_t code;
  uint8_t bits;
  uint16_t lanes = 1;
};

struct DlTensor {
  static constexpr int32_t kCpu = 1;

  void* data;
  int32_t device_type;
  int32_t device_index;
  int32_t rank;
  DlType type;
  const int64_t* sizes;
  const int64_t* strides;
  uint64_t byte_offset;
};

struct DlUnversioned {
  static constexpr const char* kName = "dltensor";

  DlTensor tensor;
  void* owner;
  void (*release)(DlUnversioned*);
};

struct DlVersioned {
  static constexpr const char* kName = "dltensor_versioned";
  static constexpr uint64_t kReadOnly = 1;

  uint32_t major;
  uint32_t minor;
  void* owner;
  void (*release)(DlVersioned*);
  uint64_t flags;
  DlTensor tensor;
};

struct DlDType {
  mrt_dtype dtype;
  DlType type;
};
constexpr DlDType kDlDTypes[] = {
    {MRT_UINT8, {DlType::kUnsigned, 8}},       {MRT_INT8, {DlType::kInt, 8}},
    {MRT_INT16, {DlType::kInt, 16}},           {MRT_INT32, {DlType::kInt, 32}},
    {MRT_INT64, {DlType::kInt, 64}},           {MRT_FLOAT16, {DlType::kFloat, 16}},
    {MRT_FLOAT32, {DlType::kFloat, 32}},       {MRT_FLOAT64, {DlType::kFloat, 64}},
    {MRT_COMPLEX32, {DlType::kComplex, 32}},   {MRT_COMPLEX64, {DlType::kComplex, 64}},
    {MRT_COMPLEX128, {DlType::kComplex, 128}}, {MRT_BOOL8, {DlType::kBool, 8}},
    {MRT_BFLOAT16, {DlType::kBrain, 16}}};

template <typename Managed>
Managed* OpenCapsule(PyObject* capsule) {
  if (!PyCapsule_IsValid(capsule, Managed::kName)) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName));
}

Memory MemoryOf(const DlTensor& tensor, bool writable) {
  if (tensor.device_type != DlTensor::kCpu)
    Raise(PyExc_BufferError, "mrt runs on the CPU, and the tensor is on another device");
  const DlDType* known = std::ranges::find(kDlDTypes, tensor.type, &DlDType::type);
  if (known == std::end(kDlDTypes)) {
    Raise(PyExc_TypeError, "mrt has no dtype for DLPack's type %d of %d bits", tensor.type.code,
          tensor.type.bits);
  }
  return {known->dtype,
          {tensor.sizes, static_cast<size_t>(tensor.rank)},
          tensor.strides,
          static_cast<char*>(tensor.data) + tensor.byte_offset,
          writable};
}

struct LentDlTensor {
  LentMemory memory;
  DlUnversioned managed = {};
};

}  // namespace

Value FromDlpack(PyObject* capsule) {
  if (const auto* managed = OpenCapsule<DlUnversioned>(capsule))
    return BorrowMemory(MemoryOf(managed->tensor, true), Share(capsule));
  const auto* managed = OpenCapsule<DlVersioned>(capsule);
  if (!managed || managed->major != 1)
    Raise(PyExc_BufferError, "__dlpack__ gave %R, which is no unused DLPack 1 capsule", capsule);
  const bool writable = (managed->flags & DlVersioned::kReadOnly) == 0;
  return BorrowMemory(MemoryOf(managed->tensor, writable), Share(capsule));
}

Ref ToDlpack(const mrt_value* tensor) {
  const auto dtype = Get<mrt_dtype>(mrt_tensor_dtype, tensor);
  const DlDType* known = std::ranges::find(kDlDTypes, dtype, &DlDType::dtype);
  if (known == std::end(kDlDTypes))
    Raise(PyExc_BufferError, "DLPack has no %s: convert the tensor first", mrt_dtype_name(dtype));

  auto lent = std::make_unique<LentDlTensor>(LentDlTensor{LentMemory(tensor, true)});
  const Memory& memory = lent->memory;
  lent->managed = {
      .tensor = {memory.data, DlTensor::kCpu, 0, static_cast<int32_t>(memory.sizes.size()),
                 known->type, memory.sizes.data(), memory.strides, 0},
      .owner = lent.get(),
      .release = [](DlUnversioned* self) { delete static_cast<LentDlTensor*>(self->owner); }};
  Ref capsule = Own(PyCapsule_New(&lent->managed, DlUnversioned::kName, [](PyObject* self) {
    // A consumer renames the capsule, and releases the tensor itself.
    if (auto* managed = OpenCapsule<DlUnversioned>(self)) managed->release(managed);
  }));
  std::ignore = lent.release();
  return capsule;
}

}  // namespace mrt::python
