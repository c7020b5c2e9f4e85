#include "cc/formats/pickle/globals.h"

#include "cc/core/scalar.h"
#include "cc/formats/pickle/opcodes.h"
#include "cc/formats/stored/stored_tensor.h"

namespace mrt::pickle {
namespace {

struct GlobalMark final : Native {};

struct TypedStorage final : Native {
  TypedStorage(Ref<Storage> bytes, DType element) : storage(std::move(bytes)), dtype(element) {}

  Ref<Storage> storage;
  DType dtype;
};

const std::vector<Value>& AtLeast(size_t count, const Value& tuple) {
  MRT_CHECK_FILE(tuple.AsTuple().size() >= count, "expected ", count, " arguments, but got ",
                 tuple);
  return tuple.AsTuple();
}

DType StorageDType(const std::string& name) {
  for (int number = 0; number < kDTypeCount; ++number) {
    if (name == Concat("torch.", kStorageNames[number], "Storage")) return DTypeFromNumber(number);
  }
  Fail(ErrorCode::kUnsupported, "tensors in a ", name, " are not supported");
}

Ref<const Quantizer> ReadQuantizer(const Value& description) {
  if (GlobalName(AtLeast(3, description)[0]) == "torch.per_tensor_affine") {
    return Quantizer::PerTensor(description.AsTuple()[1].AsFloat(),
                                description.AsTuple()[2].AsInt());
  }
  const std::vector<Value>& parts = AtLeast(4, description);
  return PerChannelQuantizer(parts[1].AsTensor(), parts[2].AsTensor(), parts[3].AsInt());
}

Tensor RebuildTensor(const Value& arguments, bool quantized) {
  const std::vector<Value>& parts = AtLeast(quantized ? 5 : 4, arguments);
  const auto& typed = parts[0].AsObject().native_as<TypedStorage>();
  MRT_REQUIRE(!parts.back().is(Value::kDict) || parts.back().AsDict().size() == 0, kUnsupported,
              "a tensor was saved as a lazy conjugate or negation; save its resolve_conj() or "
              "resolve_neg()");
  return {typed.storage,     typed.dtype,      parts[2].AsInts(),
          parts[3].AsInts(), parts[1].AsInt(), quantized ? ReadQuantizer(parts[4]) : nullptr};
}

Value WithType(const Value& container, std::string_view annotation) {
  TypeRef type = Type::Parse(annotation);
  MRT_CHECK_FILE((container.is(Value::kList) && type->kind == Type::kList) ||
                     (container.is(Value::kDict) && type->kind == Type::kDict),
                 container, " is tagged as ", type);
  container.AsContainer().set_type(std::move(type));
  return container;
}

}  // namespace

Value Global(std::string name) {
  // Models take dtypes as numbers.
  for (int number = 0; number < kDTypeCount && name.starts_with("torch."); ++number) {
    if (name.substr(6) == DTypeName(DTypeFromNumber(number))) return number;
  }
  return Object::Wrap(std::move(name), Make<GlobalMark>());
}

const std::string& GlobalName(const Value& global) {
  global.AsObject().native_as<GlobalMark>();
  return global.AsObject().class_name();
}

Value LoadPersistent(const Value& id, StorageSource storages, SpreadStorages& spread) {
  // The device is ignored: a tensor that was saved from a GPU loads on the CPU.
  const std::vector<Value>& parts = AtLeast(3, id);
  if (GlobalName(parts[1]) == "torch.QUInt4x2Storage") {
    Ref<Storage>& bytes = spread[parts[2].AsString()];
    if (!bytes) bytes = SpreadNibbles(*storages(parts[2].AsString(), DType::kQUInt8));
    return Object::Wrap("Storage", Make<TypedStorage>(bytes, DType::kQUInt8));
  }
  const DType dtype = StorageDType(GlobalName(parts[1]));
  return Object::Wrap("Storage", Make<TypedStorage>(storages(parts[2].AsString(), dtype), dtype));
}

Value Reduce(const Value& global, const Value& arguments) {
  const std::string& name = GlobalName(global);
  const auto argument = [&](size_t index) -> const Value& {
    return AtLeast(index + 1, arguments)[index];
  };
  if (name == "torch._utils._rebuild_tensor_v2") return RebuildTensor(arguments, false);
  if (name == "collections.OrderedDict") return Make<Dict>();
  if (name == "torch._utils._rebuild_qtensor") return RebuildTensor(arguments, true);
  if (name == "torch._utils._rebuild_parameter") return argument(0).AsTensor();
  if (name == "torch.jit._pickle.restore_type_tag")
    return WithType(argument(0), argument(1).AsString());
  if (name == "torch.jit._pickle.build_intlist") return WithType(argument(0), "List[int]");
  if (name == "torch.jit._pickle.build_doublelist") return WithType(argument(0), "List[float]");
  if (name == "torch.jit._pickle.build_boollist") return WithType(argument(0), "List[bool]");
  if (name == "torch.jit._pickle.build_tensorlist") return WithType(argument(0), "List[Tensor]");
  if (name == "torch.Size") return Value::NewIntList(argument(0).AsInts());
  if (name == "torch.device") return Value::NewDevice(argument(0).AsString());
  if (name == "builtins.complex" || name == "__builtin__.complex") {
    return ComplexNumber{Scalar::From(argument(0)).ToFloat(), Scalar::From(argument(1)).ToFloat()};
  }
  if (name == "torch.jit._pickle.build_tensor_from_id" || name == "__main__.TensorID") {
    return Value::NewEnum(Type::Named(std::string(kTensorNumber)), argument(0).AsInt());
  }
  if (name == "__main__.IntList") return WithType(argument(0), "List[int]");
  // An enum member is its class, called with the bare value.
  if (name.starts_with("__torch__.") && !arguments.is_container()) {
    return Value::NewEnum(Type::Named(name), arguments);
  }
  MRT_REQUIRE(name.find("sparse") == name.npos, kUnsupported,
              "the file holds a sparse tensor. Export the model with a dense one, from to_dense()");
  Fail(ErrorCode::kUnsupported, "the file holds a Python object made by ", name,
       "; only tensors, numbers, strings, lists, tuples and dicts can be read");
}

}  // namespace mrt::pickle
