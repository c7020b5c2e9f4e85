#include "tools/mrt/json.h"

#include "cc/base/limits.h"
#include "tools/mrt/show.h"

namespace mrt::cli {
namespace {

constexpr int64_t kMostJsonValues = 2'000'000;

int64_t ToInt(const Json& number) {
  MRT_CHECK(!number.is_number_unsigned() || number.get<uint64_t>() <= INT64_MAX, number.dump(),
            " does not fit in 64 bits");
  return number.get<int64_t>();
}

Value FromJson(const Json& json, int depth) {
  CheckNesting(depth, "a literal");
  if (json.is_null()) return Value::From(mrt_value_new_none);
  if (json.is_boolean()) return Value::From(mrt_value_new_bool, json.get<bool>());
  if (json.is_number_integer()) return Value::From(mrt_value_new_int, ToInt(json));
  if (json.is_number()) return Value::From(mrt_value_new_float, json.get<double>());
  if (json.is_string()) return Value::String(json.get<std::string>());
  std::vector<Value> keys;
  std::vector<Value> items;
  for (const auto& [key, item] : json.items()) {
    keys.push_back(Value::String(key));
    items.push_back(FromJson(item, depth + 1));
  }
  if (json.is_array()) return Value::From(mrt_value_new_list, Handles(items).data(), items.size());
  return Value::From(mrt_value_new_dict, Handles(keys).data(), Handles(items).data(), items.size());
}

void Flatten(const Json& json, std::span<const int64_t> sizes, std::vector<const Json*>& elements) {
  MRT_CHECK(sizes.empty() ? json.is_number() || json.is_boolean()
                          : json.is_array() && std::ssize(json) == sizes[0],
            "a tensor literal must hold numbers, in lists of equal length");
  if (sizes.empty()) return elements.push_back(&json);
  for (const Json& item : json) Flatten(item, sizes.subspan(1), elements);
}

template <typename T>
Value MakeTensor(mrt_dtype dtype, const std::vector<int64_t>& sizes,
                 const std::vector<const Json*>& elements) {
  std::vector<T> numbers;
  numbers.reserve(elements.size());
  for (const Json* element : elements)
    numbers.push_back(element->is_boolean() ? element->get<bool>() : element->get<T>());
  return Value::Tensor(dtype, sizes, numbers);
}

Value TensorFromJson(const Json& json) {
  std::vector<int64_t> sizes;
  for (const Json* level = &json; level->is_array(); level = &level->front()) {
    sizes.push_back(std::ssize(*level));
    CheckNesting(std::ssize(sizes), "a literal");
    if (level->empty()) break;
  }
  std::vector<const Json*> elements;
  Flatten(json, sizes, elements);
  const auto any = [&](auto test) {
    return std::any_of(elements.begin(), elements.end(), std::mem_fn(test));
  };
  if (elements.empty() || any(&Json::is_number_float))
    return MakeTensor<float>(MRT_FLOAT32, sizes, elements);
  return any(&Json::is_number) ? MakeTensor<int64_t>(MRT_INT64, sizes, elements)
                               : MakeTensor<uint8_t>(MRT_BOOL8, sizes, elements);
}

// Shared items can make a small value, such as a parameter's default, unfold without end.
Json ToJsonWithin(const Value& value, int64_t& room) {
  MRT_REQUIRE(--room >= 0, kLimitExceeded, "the report has more than ", kMostJsonValues, " values");
  switch (value.kind()) {
    case MRT_NONE:
      return nullptr;
    case MRT_BOOL:
      return value.AsBool();
    case MRT_INT:
      return value.AsInt();
    case MRT_FLOAT:
      return value.AsFloat();
    case MRT_STRING:
    case MRT_DEVICE:
      return value.AsString();
    case MRT_LIST:
    case MRT_TUPLE: {
      Json array = Json::array();
      for (const Value& item : value.items()) array.push_back(ToJsonWithin(item, room));
      return array;
    }
    case MRT_DICT: {
      Json object = Json::object();
      for (size_t i = 0; i < value.count(); ++i) {
        const Value key = value.key(i);
        object[key.kind() == MRT_STRING ? key.AsString() : Show(key)] =
            ToJsonWithin(value.item(i), room);
      }
      return object;
    }
    default:
      return Show(value);
  }
}

}  // namespace

std::optional<Value> ParseLiteral(const std::string& text, bool as_tensor) {
  const Json json = Json::parse(text == "True"    ? "true"
                                : text == "False" ? "false"
                                : text == "None"  ? "null"
                                                  : text,
                                nullptr, false);
  if (json.is_discarded()) {
    const std::optional<double> number = ParseFloat(text);  // Such as .5, 1. and inf.
    if (!number) return std::nullopt;
    return as_tensor ? TensorFromJson(*number) : FromJson(*number, 0);
  }
  return as_tensor && !json.is_null() ? TensorFromJson(json) : FromJson(json, 0);
}

Json ToJson(const Value& value) {
  int64_t room = kMostJsonValues;
  return ToJsonWithin(value, room);
}

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace mrt::cli
