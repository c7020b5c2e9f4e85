#include "cc/formats/pickle/writer.h"

#include <bit>
#include <unordered_map>

#include "cc/base/arithmetic.h"
#include "cc/base/limits.h"
#include "cc/formats/pickle/opcodes.h"

namespace mrt::pickle {
namespace {

using enum Opcode;

class Pickler {
 public:
  Pickled Run(const Value& value) {
    Emit(kProtocol, uint8_t{2});
    Write(value);
    Emit(kStop);
    return std::move(out_);
  }

 private:
  template <typename... Fields>
  void Emit(Fields... fields) {
    (AppendLittleEndian(out_.pickle, fields), ...);
  }

  void WriteString(std::string_view text) {
    MRT_REQUIRE(text.size() <= UINT32_MAX, kLimitExceeded, "a string is too long to be saved");
    Emit(kString, static_cast<uint32_t>(text.size()));
    out_.pickle += text;
  }

  void WriteGlobal(std::string_view module, std::string_view name) {
    Emit(kGlobal);
    out_.pickle += Concat(module, "\n", name, "\n");
  }

  void WriteAll(const std::vector<Value>& items) {
    Emit(kMark);
    for (const Value& item : items) Write(item);
  }

  void WriteDims(const Dims& dims) {
    Emit(kMark);
    for (const int64_t dim : dims) WriteUnshared(dim);
    Emit(kTuple);
  }

  // A tensor up to and with its strides. `bytes` begin at its first element.
  void WriteView(const char* function, Bytes bytes, DType dtype, const Dims& sizes,
                 const Dims& strides) {
    MRT_REQUIRE(dtype != DType::kComplex32, kUnsupported, "complex32 tensors cannot be saved");
    WriteGlobal("torch._utils", function);
    Emit(kMark, kMark);
    WriteString("storage");
    WriteGlobal("torch", Concat(kStorageNames[static_cast<int>(dtype)], "Storage"));
    WriteString(Concat(out_.storages.size()));
    WriteString("cpu");
    WriteUnshared(static_cast<int64_t>(bytes.size()) / ElementSize(dtype));
    Emit(kTuple, kPersistentId, kUInt8, uint8_t{0});
    WriteDims(sizes);
    WriteDims(strides);
    out_.storages.push_back(std::move(bytes));
  }

  void FinishTensor() {
    Emit(kFalse);
    WriteGlobal("collections", "OrderedDict");
    Emit(kEmptyTuple, kReduce, kTuple, kReduce);
  }

  template <typename T>
  void WriteVector(const std::vector<double>& numbers) {
    std::string bytes;
    for (const double number : numbers) AppendLittleEndian(bytes, static_cast<T>(number));
    WriteView("_rebuild_tensor_v2", Bytes::CopyOf(bytes), kDTypeOf<T>, {std::ssize(numbers)}, {1});
    FinishTensor();
  }

  void WriteQuantizer(const Quantizer& quantizer) {
    Emit(kMark);
    if (quantizer.scheme == Quantizer::kPerTensor) {
      WriteGlobal("torch", "per_tensor_affine");
      WriteUnshared(quantizer.scales[0]);
      WriteUnshared(TruncateToInt(quantizer.zero_points[0]));
      return Emit(kTuple);
    }
    // PyTorch tells the two per-channel schemes apart by the dtype of the zero points.
    WriteGlobal("torch", "per_channel_affine");
    if (quantizer.scheme == Quantizer::kPerChannel) {
      WriteVector<double>(quantizer.scales);
      WriteVector<int64_t>(quantizer.zero_points);
    } else {
      WriteVector<float>(quantizer.scales);
      WriteVector<float>(quantizer.zero_points);
    }
    WriteUnshared(quantizer.axis);
    Emit(kTuple);
  }

  void WriteTensor(const Tensor& tensor) {
    const Bytes bytes(tensor.bytes(), tensor.SpanInBytes(), std::make_shared<Tensor>(tensor));
    const bool quantized = IsQuantized(tensor.dtype());
    WriteView(quantized ? "_rebuild_qtensor" : "_rebuild_tensor_v2", bytes, tensor.dtype(),
              tensor.sizes(), tensor.strides());
    if (quantized) WriteQuantizer(tensor.quantizer());
    FinishTensor();
  }

  void WriteObject(const Object& object) {
    Emit(kEmptyDict, kMark);
    for (size_t slot = 0; slot < object.items().size(); ++slot) {
      WriteString(slot < object.slot_names.size() ? object.slot_names[slot] : Concat(slot));
      Write(object.slot(slot));
    }
    Emit(kSetItems);
  }

  void WriteUnshared(const Value& value) {
    switch (value.kind()) {
      case Value::kNone:
        return Emit(kNone);
      case Value::kBool:
        return Emit(value.AsBool() ? kTrue : kFalse);
      case Value::kInt:
        return Emit(kLong, uint8_t{8}, value.AsInt());
      case Value::kFloat:
        return Emit(kFloat, __builtin_bswap64(std::bit_cast<uint64_t>(value.AsFloat())));
      case Value::kComplex:
        WriteGlobal("builtins", "complex");
        WriteAll({value.AsComplex().real, value.AsComplex().imag});
        return Emit(kTuple, kReduce);
      case Value::kString:
        return WriteString(value.AsString());
      case Value::kDevice:
        WriteGlobal("torch", "device");
        WriteString(value.AsDevice());
        return Emit(kTuple1, kReduce);
      case Value::kTensor:
        return WriteTensor(value.AsTensor());
      case Value::kList:
        Emit(kEmptyList);
        WriteAll(value.AsList().items());
        return Emit(kAppends);
      case Value::kTuple:
        WriteAll(value.AsTuple());
        return Emit(kTuple);
      case Value::kDict:
        Emit(kEmptyDict);
        WriteAll(value.AsDict().items());
        return Emit(kSetItems);
      case Value::kObject:
        return WriteObject(value.AsObject());
      case Value::kEnum:
        return Write(value.AsEnumValue());
    }
  }

  void Write(const Value& value) {
    if (!value.is_container() && !value.is(Value::kTensor)) return WriteUnshared(value);
    if (const auto found = memo_.find(value.identity()); found != memo_.end())
      return Emit(kGet32, found->second);
    const NestingGuard guard(depth_, "the value");
    WriteUnshared(value);
    Emit(kPut32, memo_.emplace(value.identity(), memo_.size()).first->second);
  }

  Pickled out_;
  std::unordered_map<const HeapObject*, uint32_t> memo_;
  int depth_ = 0;
};

}  // namespace

Pickled Write(const Value& value) { return Pickler().Run(value); }

}  // namespace mrt::pickle
