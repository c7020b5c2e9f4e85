#include "cc/formats/megengine/element_type.h"

#include <cmath>

namespace mrt::megengine {
namespace {

using wire::TypeCode;

struct Encoding {
  TypeCode code;
  DType stored;
  bool is_quantized = false;
};

constexpr Encoding kEncodings[] = {
    {TypeCode::Float32, DType::kFloat32},
    {TypeCode::Float16, DType::kFloat16},
    {TypeCode::BFloat16, DType::kBFloat16},
    {TypeCode::Uint8, DType::kUInt8},
    {TypeCode::Int8, DType::kInt8},
    {TypeCode::Int16, DType::kInt16},
    {TypeCode::Int32, DType::kInt32},
    {TypeCode::Bool, DType::kBool},
    {TypeCode::Quantized8Asymm, DType::kUInt8, true},
    {TypeCode::QuantizedS8, DType::kInt8, true},
    {TypeCode::QuantizedS32, DType::kInt32, true},
};

}  // namespace

ElementType ElementType::From(const wire::DataTypeT& type) {
  for (const auto [code, stored, is_quantized] : kEncodings) {
    if (code != type.code) continue;
    if (!is_quantized) return {stored};
    const wire::ScaleT* scale = type.quantization.AsScale();
    MRT_CHECK_FILE(scale && scale->scale > 0 && std::isfinite(scale->scale), "a ",
                   wire::EnumNameTypeCode(code), " type lacks a positive scale");
    return {stored, scale->scale, stored == DType::kUInt8 ? scale->zero_point : uint8_t{0}};
  }
  Fail(ErrorCode::kUnsupported, "mrt lacks MegEngine's data type ", static_cast<int>(type.code),
       " ", wire::EnumNameTypeCode(type.code));
}

wire::DataTypeT ElementType::ToWire() const {
  for (const Encoding& encoding : kEncodings) {
    if (encoding.stored != stored || encoding.is_quantized != is_quantized()) continue;
    wire::DataTypeT type;
    type.code = encoding.code;
    if (is_quantized()) type.quantization.Set(wire::ScaleT{{}, scale, zero_point});
    return type;
  }
  Fail(ErrorCode::kUnsupported, "MegEngine has no ", stored, " tensors");
}

}  // namespace mrt::megengine
