#include "cc/formats/pt2/saved.h"

#include "cc/formats/archive/archive.h"
#include "cc/formats/pickle/reader.h"

namespace mrt::pt2 {
namespace {

Value ReduceInertly(const Value& global, const Value& arguments) {
  const std::string& name = pickle::GlobalName(global);
  if (name == "torch._tensor._rebuild_from_type_v2") {
    const Value& rebuild = arguments.ItemAt(0);
    const bool is_wrapper = pickle::GlobalName(rebuild).ends_with("_rebuild_wrapper_subclass");
    return is_wrapper ? arguments.ItemAt(3) : pickle::Reduce(rebuild, arguments.ItemAt(2));
  }
  if (name.starts_with("torch._utils._rebuild_parameter")) return arguments.ItemAt(0);
  if (name.starts_with("torch._utils.") || name == "torch.Size")
    return pickle::Reduce(global, arguments);
  return Make<Dict>();  // An OrderedDict, or a setting that no graph reads.
}

}  // namespace

Value ReadSaved(const Bytes& record) {
  // torch.save never compresses, and an archive inside another must not get the allowance again.
  Archive archive(record, {.inflated_bytes = 0});
  const auto storages = [&](const std::string& key, DType dtype) {
    return archive.ReadStorage("data/" + key, dtype);
  };
  std::vector<ir::Recipe::Step> objects;
  Value value = pickle::Read(archive.Read("data.pkl").view(), storages, &objects, ReduceInertly);
  for (const ir::Recipe::Step& step : objects) step.object.AsObject().SetSlot(0, step.state);
  return value;
}

const Dict& FieldsOf(const Value& value) {
  return (value.is(Value::kObject) ? value.AsObject().slot(0) : value).AsDict();
}

}  // namespace mrt::pt2
