#include <cmath>
#include <cstring>

#include "c_api/boundary.h"
#include "cc/base/arithmetic.h"
#include "cc/runtime/parts.h"
#include "cc/runtime/tensors.h"

namespace mrt::c_api {
namespace {

static_assert(static_cast<int>(DType::kBool) == MRT_BOOL8 && kDTypeCount == MRT_BFLOAT16 + 1);

bool IsKnown(mrt_dtype dtype) { return dtype >= 0 && dtype < kDTypeCount; }

const Tensor& TensorOf(const mrt_value* value) { return Open(value).value.AsTensor(); }

Dims DimsOf(const int64_t* items, size_t count) {
  const std::span<const int64_t> span = SpanOf(items, count);
  return {span.begin(), span.end()};
}

Tensor NewTensor(DType dtype, const Dims& sizes, const void* data, size_t size) {
  const uint64_t needed = CheckedMul(ElementCount(sizes), ElementSize(dtype));
  MRT_CHECK(!data || size == needed, "a ", dtype, " tensor of shape ", sizes, " has ", needed,
            " bytes, not ", size);
  Allocator allocator;
  Tensor tensor = Tensor::Allocate(allocator, dtype, sizes, DenseStrides(sizes));
  std::byte* bytes = tensor.mutable_bytes();
  if (!data) {
    std::memset(bytes, 0, needed);
  } else if (dtype == DType::kBool) {
    for (size_t i = 0; i < size; ++i) bytes[i] = std::byte{static_cast<const char*>(data)[i] != 0};
  } else {
    std::memcpy(bytes, data, size);
  }
  return tensor;
}

DType QuantizedDType(DType stored) {
  for (const DType dtype : {DType::kQUInt8, DType::kQInt8, DType::kQInt32}) {
    if (StoredDType(dtype) == stored) return dtype;
  }
  Fail(ErrorCode::kInvalidArgument, "quantized elements are uint8, int8 or int32, not ", stored);
}

Ref<const Quantizer> NewQuantizer(std::span<const double> scales,
                                  std::span<const double> zero_points, int64_t axis) {
  Ref<Quantizer> quantizer = Make<Quantizer>();
  quantizer->scheme = axis == -1 ? Quantizer::kPerTensor : Quantizer::kPerChannel;
  quantizer->axis = axis == -1 ? 0 : axis;
  quantizer->scales.assign(scales.begin(), scales.end());
  quantizer->zero_points.assign(zero_points.begin(), zero_points.end());
  for (const double zero_point : zero_points) {
    if (zero_point == std::trunc(zero_point)) continue;
    MRT_CHECK(axis != -1, "a tensor's only zero point must be whole, and ", zero_point, " is not");
    quantizer->scheme = Quantizer::kPerChannelFloatZeroPoints;
  }
  return quantizer;
}

}  // namespace

extern "C" {

size_t mrt_dtype_size(mrt_dtype dtype) {
  return IsKnown(dtype) ? ElementSize(static_cast<DType>(dtype)) : 0;
}

const char* mrt_dtype_name(mrt_dtype dtype) {
  return IsKnown(dtype) ? DTypeName(static_cast<DType>(dtype)) : "";
}

mrt_status mrt_tensor_new(mrt_dtype dtype, const int64_t* sizes, size_t rank, const void* data,
                          size_t size, mrt_value** tensor) {
  return CreateValue(
      tensor, [&] { return NewTensor(DTypeFromNumber(dtype), DimsOf(sizes, rank), data, size); });
}

mrt_status mrt_tensor_borrow(mrt_dtype dtype, const int64_t* sizes, const int64_t* strides,
                             size_t rank, void* data, size_t size, mrt_release_callback release,
                             void* user_data, mrt_value** tensor) {
  return Guard([&] {
    const std::shared_ptr<void> loan = Borrow(release, user_data);
    *Need(tensor) = nullptr;
    const Dims shape = DimsOf(sizes, rank);
    const Bytes bytes(SpanOf(static_cast<char*>(data), size).data(), size, loan);
    *tensor = new mrt_value{{},
                            Tensor(Storage::Writable(bytes), DTypeFromNumber(dtype), shape,
                                   strides ? DimsOf(strides, rank) : DenseStrides(shape))};
  });
}

mrt_status mrt_tensor_new_quantized(const mrt_value* integers, const double* scales,
                                    const double* zero_points, size_t count, int64_t axis,
                                    mrt_value** tensor) {
  return CreateValue(tensor, [&] {
    const Tensor& plain = TensorOf(integers);
    return Tensor(plain.storage(), QuantizedDType(plain.dtype()), plain.sizes(), plain.strides(),
                  plain.offset(),
                  NewQuantizer(SpanOf(scales, count), SpanOf(zero_points, count), axis));
  });
}

mrt_status mrt_tensor_view(const mrt_value* tensor, const int64_t* sizes, const int64_t* strides,
                           size_t rank, mrt_value** view) {
  return CreateValue(view, [&] {
    const Dims shape = DimsOf(sizes, rank);
    return TensorOf(tensor).View(shape, strides ? DimsOf(strides, rank) : DenseStrides(shape),
                                 TensorOf(tensor).offset());
  });
}

mrt_status mrt_tensor_copy_on_write(const mrt_value* tensor, mrt_value** copy) {
  return CreateValue(copy, [&] {
    const Tensor& original = TensorOf(tensor);
    const Bytes bytes(original.bytes(), original.SpanInBytes(),
                      std::make_shared<Ref<Storage>>(original.storage()));
    return Tensor(Storage::CopyOnWrite(bytes), original.dtype(), original.sizes(),
                  original.strides(), 0, original.attachment());
  });
}

mrt_status mrt_tensor_dtype(const mrt_value* tensor, mrt_dtype* dtype) {
  return Guard([&] { *Need(dtype) = static_cast<mrt_dtype>(TensorOf(tensor).dtype()); });
}

mrt_status mrt_tensor_shape(const mrt_value* tensor, size_t* rank, const int64_t** sizes,
                            const int64_t** strides) {
  return Guard([&] {
    *Need(rank) = TensorOf(tensor).rank();
    *Need(sizes) = TensorOf(tensor).sizes().data();
    if (strides) *strides = TensorOf(tensor).strides().data();
  });
}

mrt_status mrt_tensor_data(const mrt_value* tensor, const void** data, size_t* size) {
  return Guard([&] {
    *Need(data) = TensorOf(tensor).bytes();
    if (size) *size = TensorOf(tensor).SpanInBytes();
  });
}

mrt_status mrt_tensor_mutable_data(mrt_value* tensor, void** data, size_t* size) {
  return Guard([&] {
    *Need(data) = TensorOf(tensor).mutable_bytes();
    if (size) *size = TensorOf(tensor).SpanInBytes();
  });
}

mrt_status mrt_tensor_quantization(const mrt_value* tensor, const double** scales,
                                   const double** zero_points, size_t* count, int64_t* axis) {
  return Guard([&] {
    const Quantizer& quantizer = TensorOf(tensor).quantizer();
    *Need(scales) = quantizer.scales.data();
    *Need(zero_points) = quantizer.zero_points.data();
    *Need(count) = quantizer.scales.size();
    *Need(axis) = quantizer.scheme == Quantizer::kPerTensor ? -1 : quantizer.axis;
  });
}

mrt_status mrt_tensor_convert(const mrt_value* tensor, mrt_dtype dtype, mrt_value** converted) {
  return CreateValue(converted,
                     [&] { return ConvertTensor(TensorOf(tensor), DTypeFromNumber(dtype)); });
}

mrt_status mrt_call_operator(const char* name, mrt_value* const* arguments, size_t count,
                             uint64_t seed, mrt_value** result) {
  return CreateValue(result, [&] {
    return RequirePart(&Parts::call_operator, "operator_calls")(Need(name),
                                                                ValuesOf(arguments, count), seed);
  });
}

}  // extern "C"
}  // namespace mrt::c_api
