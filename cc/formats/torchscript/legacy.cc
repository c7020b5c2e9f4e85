#include "cc/formats/torchscript/legacy.h"

#include <nlohmann/json.hpp>

#include "cc/formats/archive/source_map.h"
#include "cc/formats/pickle/globals.h"

namespace mrt::torchscript {
namespace {

using Json = nlohmann::json;

// It is protobuf's JSON, which leaves out empty lists and zeros, and writes int64 as strings.
const Json& Field(const Json& message, const char* name) {
  static const Json absent;
  const auto found = message.find(name);
  return found == message.end() ? absent : *found;
}

std::string Text(const Json& field) { return field.is_string() ? field.get<std::string>() : ""; }

int64_t Integer(const Json& field) {
  const std::optional<int64_t> number = field.is_null()             ? 0
                                        : field.is_number_integer() ? field.get<int64_t>()
                                                                    : ParseInteger(Text(field));
  MRT_CHECK(number, "a field is not an integer");
  return *number;
}

Dims Integers(const Json& list) {
  Dims numbers;
  for (const Json& item : list) numbers.push_back(Integer(item));
  return numbers;
}

DType ReadDType(const std::string& name) {
  constexpr std::pair<std::string_view, DType> kNames[] = {
      {"FLOAT", DType::kFloat32}, {"DOUBLE", DType::kFloat64}, {"FLOAT16", DType::kFloat16},
      {"INT64", DType::kInt64},   {"INT32", DType::kInt32},    {"INT16", DType::kInt16},
      {"INT8", DType::kInt8},     {"UINT8", DType::kUInt8},    {"BOOL", DType::kBool}};
  for (const auto& [known, dtype] : kNames) {
    if (name == known) return dtype;
  }
  Fail(ErrorCode::kUnsupported, "tensors of type \"", name, "\" are not supported");
}

class LegacyReader {
 public:
  LegacyReader(Sources& sources, Library& library)
      : sources_(sources), archive_(*sources.archive), library_(library) {}

  void Run() {
    const Json model = Json::parse(archive_.Read(kLegacyRecord).view(), nullptr, false);
    MRT_CHECK(model.is_object(), "it is not a JSON object");
    for (const Json& tensor : Field(model, "tensors"))
      sources_.constants.emplace_back(ReadTensor(tensor));
    tensors_ = Value::NewList(sources_.constants);
    if (archive_.Has("attributes.pkl"))
      attributes_ = archive_.ReadPickle("attributes.pkl", "", nullptr);
    sources_.recipe.root = ReadModule(Field(model, "mainModule"));
  }

 private:
  Tensor ReadTensor(const Json& tensor) {
    MRT_REQUIRE(Field(tensor, "isQuantized") != true, kUnsupported,
                "quantized tensors in the model.json layout are not supported");
    const DType dtype = ReadDType(Text(Field(tensor, "dataType")));
    return {archive_.ReadStorage(Text(Field(Field(tensor, "data"), "key")), dtype), dtype,
            Integers(Field(tensor, "dims")), Integers(Field(tensor, "strides")),
            Integer(Field(tensor, "offset"))};
  }

  // The pickle gives tensors by their number in the table.
  Value WithTensors(const Value& value) {
    MRT_REQUIRE(--values_left_ >= 0, kLimitExceeded, "the model's attributes hold too many values");
    if (value.is(Value::kEnum) && value.AsContainer().type()->name == pickle::kTensorNumber)
      return tensors_.ItemAt(value.AsEnumValue().AsInt());
    if (!value.is(Value::kList) && !value.is(Value::kTuple) && !value.is(Value::kDict))
      return value;
    std::vector<Value> items;
    for (const Value& item : value.AsContainer().items()) items.push_back(WithTensors(item));
    if (!value.is(Value::kDict))
      return (value.is(Value::kList) ? Value::NewList : Value::NewTuple)(std::move(items), nullptr);
    Ref<Dict> dict = Make<Dict>();
    for (size_t i = 0; i < items.size(); i += 2) dict->Set(items[i], items[i + 1]);
    return dict;
  }

  Value ReadModule(const Json& module) {
    const NestingGuard guard(depth_, "a module");
    const std::string name = Concat("__torch__.legacy.Module", modules_++);
    Class described;
    Ref<Dict> attributes = Make<Dict>();
    const auto add = [&](const Json& member, TypeRef type, Value value) {
      described.AddSlot(Text(Field(member, "name")), std::move(type));
      attributes->Set(described.slot_names.back(), std::move(value));
    };
    for (const Json& inner : Field(module, "submodules")) {
      const Value object = ReadModule(inner);
      add(inner, object.AsObject().type(), object);
    }
    for (const Json& parameter : Field(module, "parameters")) {
      add(parameter, Type::Of(Type::kTensor),
          tensors_.ItemAt(Integer(Field(parameter, "tensorId"))));
    }
    for (const Json& attribute : Field(module, "attributes")) {
      const int64_t id = Integer(Field(attribute, "id"));  // Negative if __setstate__ sets it.
      add(attribute, Type::Parse(Text(Field(attribute, "type"))),
          id < 0 ? Value() : WithTensors(attributes_.ItemAt(id)));
    }
    library_.DefineModule(name, std::move(described),
                          Text(Field(Field(module, "torchscriptArena"), "key")));
    MRT_REQUIRE(!library_.FindFunction(name + ".__setstate__"), kUnsupported,
                "__setstate__ in the model.json layout is not supported");
    sources_.recipe.steps.push_back({Make<Object>(Type::Named(name)), std::move(attributes)});
    return sources_.recipe.steps.back().object;
  }

  Sources& sources_;
  Archive& archive_;
  Library& library_;
  Value tensors_;
  Value attributes_;
  int modules_ = 0;
  int depth_ = 0;
  int64_t values_left_ = 10'000'000;
};

}  // namespace

void ReadLegacyLayout(Sources& sources, Library& library) {
  BlameFile(kLegacyRecord, [&] { LegacyReader(sources, library).Run(); });
}

}  // namespace mrt::torchscript
