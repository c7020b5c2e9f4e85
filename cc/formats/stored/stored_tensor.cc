#include "cc/formats/stored/stored_tensor.h"

#include <algorithm>

#include "cc/core/scalar.h"

namespace mrt {
namespace {

std::vector<double> Numbers(const Tensor& tensor) {
  MRT_CHECK_FILE(tensor.rank() == 1 && tensor.numel() <= tensor.storage()->size(),
                 "quantization parameters are ", tensor, ", not a stored 1-d tensor");
  std::vector<double> numbers(tensor.numel());
  for (int64_t i = 0; i < tensor.numel(); ++i) {
    const std::byte* element = tensor.bytes() + i * tensor.stride(0) * tensor.element_size();
    numbers[i] = Scalar::Load(tensor.dtype(), element).ToFloat();
  }
  return numbers;
}

}  // namespace

Ref<Storage> StorageFromFile(Bytes bytes, DType dtype) {
  const std::string_view contents = bytes.view();
  if (dtype == DType::kBool && contents.find_first_not_of("\0\1", 0, 2) != std::string_view::npos) {
    char* bools;
    Bytes normalised = Bytes::Allocate(contents.size(), &bools);
    std::transform(contents.begin(), contents.end(), bools, [](char byte) { return byte != 0; });
    return Storage::Writable(std::move(normalised));
  }
  if (reinterpret_cast<uintptr_t>(bytes.data()) % ElementSize(RealDType(dtype)) != 0) {
    return Storage::Writable(Bytes::CopyOf(contents));
  }
  return Storage::CopyOnWrite(std::move(bytes));
}

Ref<Storage> SpreadNibbles(const Storage& pairs) {
  char* values;
  Bytes spread = Bytes::Allocate(2 * pairs.size(), &values);
  for (int64_t i = 0; i < 2 * pairs.size(); ++i)
    values[i] = std::to_integer<int>(pairs.data()[i / 2]) >> (i % 2 * 4) & 15;
  return Storage::Writable(std::move(spread));
}

Ref<const Quantizer> PerChannelQuantizer(const Tensor& scales, const Tensor& zero_points,
                                         int64_t axis) {
  Ref<Quantizer> quantizer = Make<Quantizer>();
  quantizer->scheme = IsFloating(zero_points.dtype()) ? Quantizer::kPerChannelFloatZeroPoints
                                                      : Quantizer::kPerChannel;
  quantizer->axis = axis;
  quantizer->scales = Numbers(scales);
  quantizer->zero_points = Numbers(zero_points);
  return quantizer;
}

}  // namespace mrt
