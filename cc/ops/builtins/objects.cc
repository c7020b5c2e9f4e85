// Tuples, modules, enums, devices, optionals and exceptions.
#include <algorithm>

#include "cc/ops/builtins/sequences.h"
#include "cc/ops/define.h"

namespace mrt::ops {
namespace {

// Submodules are the slots that bear their names: "0", "1" and so on in a ModuleList.
Value Submodule(const Object& container, const std::string& name) {
  const auto found = std::ranges::find(container.slot_names, name);
  MRT_CHECK(found != container.slot_names.end(), container.class_name(), " has no module ", name);
  return container.slot(found - container.slot_names.begin());
}

void Raise(std::string_view message, std::optional<std::string_view> class_name) {
  Fail(ErrorCode::kModelRaised, class_name.value_or(""), class_name ? ": " : "", message);
}

}  // namespace

MRT_OPERATOR("prim::TupleIndex", [](const Value& tuple, int64_t index) {
  return tuple.AsTuple()[WrapIndex(index, tuple.AsTuple().size(), "tuple")];
});

MRT_OPERATOR("prim::ModuleContainerIndex.dict", Submodule);

MRT_OPERATOR("prim::ModuleContainerIndex.list", [](const Object& container, int64_t index) {
  if (index < 0) {
    index += std::ranges::count_if(container.items(),
                                   [](const Value& slot) { return slot.is(Value::kObject); });
  }
  return Submodule(container, Concat(index));
});

MRT_OPERATOR("prim::EnumValue.{int,float,str}",
             [](const Value& member) { return member.AsEnumValue(); });

// Device names are kept as they are written, although tensors are only ever on the CPU.
MRT_OPERATOR("aten::device", [](const std::string& name) { return Value::NewDevice(name); });

MRT_OPERATOR("aten::device.with_index", [](std::string_view type, int64_t index) {
  return Value::NewDevice(Concat(type, ":", index));
});

MRT_OPERATOR("prim::type", [](const Value& device) {
  return device.AsDevice().substr(0, device.AsDevice().find(':'));
});

MRT_OPERATOR("prim::index", [](const Value& device) {
  const std::string_view name = device.AsDevice();
  const size_t colon = name.find(':');
  return colon == std::string_view::npos ? std::nullopt : ParseInteger(name.substr(colon + 1));
});

MRT_OPERATOR("{prim::unchecked_unwrap_optional,aten::wait}",
             [](const Value& value) { return value; });

MRT_OPERATOR("aten::_unwrap_optional", [](const Value& value) {
  MRT_CHECK(!value.is_none(), "cannot unwrap None");
  return value;
});

MRT_OPERATOR("prim::RaiseException", Raise);
MRT_OPERATOR("aten::warn", [](Ignored, Ignored) {});

MRT_OPERATOR("prim::IgnoredPythonOp", [](Arguments) -> Value {
  Fail(ErrorCode::kModelRaised, "the model calls a Python function that was left out of the file");
});

MRT_OPERATOR("aten::_assert_scalar", [](const Scalar& condition, std::string_view message) {
  if (!condition.ToBool()) Raise(message, {});
});

MRT_OPERATOR("aten::_assert_async.msg", [](const Tensor& condition, std::string_view message) {
  if (!Item(condition).ToBool()) Raise(message, {});
});

MRT_OPERATOR("aten::_assert_async", [](const Tensor& condition) {
  if (!Item(condition).ToBool()) Raise("an assertion failed", {});
});

MRT_TRAITS("aten::{_assert_async.*,_assert_scalar,warn} #effect");
MRT_TRAITS("prim::RaiseException #raises");
MRT_TRAITS("prim::{TupleIndex,ModuleContainerIndex.*} #item");
// Bytecode has instructions for these, which PyTorch's lists of operators therefore leave out.
MRT_BECOMES("* -> prim::{RaiseException,TupleIndex}");

}  // namespace mrt::ops
