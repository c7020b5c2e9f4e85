#include "tools/mrt/json.h"

#include <cmath>

#include "cc/base/function_ref.h"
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
void TakeRoom(int64_t& room) {
  MRT_REQUIRE(--room >= 0, kLimitExceeded, "the JSON would have more than ", kMostJsonValues,
              " values");
}

Json FiniteNumber(double number) {
  MRT_REQUIRE(std::isfinite(number), kUnsupported, "JSON has no ", number, "; save as .pt or .npy");
  return number;
}

Json Nest(std::span<const int64_t> sizes, FunctionRef<Json()> next_element, int64_t& room) {
  TakeRoom(room);
  if (sizes.empty()) return next_element();
  Json list = Json::array();
  for (int64_t i = 0; i < sizes[0]; ++i) list.push_back(Nest(sizes.subspan(1), next_element, room));
  return list;
}

Json TensorToJson(const Value& tensor, int64_t& room) {
  const mrt_dtype dtype = tensor.dtype();
  MRT_REQUIRE(dtype < MRT_COMPLEX32 || dtype > MRT_COMPLEX128, kUnsupported,
              "JSON has no complex numbers; save as .pt or .npy");
  const auto nest = [&](const auto& elements, auto convert) {
    size_t next = 0;
    return Nest(tensor.sizes(), [&]() -> Json { return convert(elements[next++]); }, room);
  };
  if (dtype <= MRT_INT64) return nest(tensor.Elements<int64_t>(MRT_INT64), std::identity());
  if (dtype == MRT_BOOL8)
    return nest(tensor.Elements<uint8_t>(MRT_BOOL8), [](uint8_t flag) { return flag != 0; });
  return nest(tensor.Elements<double>(MRT_FLOAT64), FiniteNumber);
}

Json ToJsonWithin(const Value& value, bool as_data, int64_t& room) {
  TakeRoom(room);
  switch (value.kind()) {
    case MRT_NONE:
      return nullptr;
    case MRT_BOOL:
      return value.AsBool();
    case MRT_INT:
      return value.AsInt();
    case MRT_FLOAT:
      return as_data ? FiniteNumber(value.AsFloat()) : Json(value.AsFloat());
    case MRT_STRING:
    case MRT_DEVICE:
      return value.AsString();
    case MRT_LIST:
    case MRT_TUPLE: {
      Json array = Json::array();
      for (const Value& item : value.items()) array.push_back(ToJsonWithin(item, as_data, room));
      return array;
    }
    case MRT_TENSOR:
      return as_data ? TensorToJson(value, room) : Json(Show(value));
    case MRT_ENUM_MEMBER:
      return as_data ? ToJsonWithin(value.item(0), as_data, room) : Json(Show(value));
    case MRT_OBJECT:
      if (!as_data) return Show(value);
      [[fallthrough]];
    case MRT_DICT: {
      Json object = Json::object();
      for (size_t i = 0; i < value.count(); ++i) {
        const Value key = value.key(i);
        object[key.kind() == MRT_STRING ? key.AsString() : Show(key)] =
            ToJsonWithin(value.item(i), as_data, room);
      }
      return object;
    }
    default:
      MRT_REQUIRE(!as_data, kUnsupported, "JSON has no form for ", Show(value), "; save as .pt");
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

Value ParseJson(std::string_view text, bool as_tensor) {
  try {
    const Json json = Json::parse(text);
    return as_tensor && !json.is_null() ? TensorFromJson(json) : FromJson(json, 0);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // It starts with a number in brackets.
    Fail(ErrorCode::kMalformedFile, "it is not JSON in UTF-8:", message.substr(message.find(' ')));
  }
}

Json ToJson(const Value& value) {
  int64_t room = kMostJsonValues;
  return ToJsonWithin(value, false, room);
}

Json ToJsonData(const Value& value) {
  int64_t room = kMostJsonValues;
  return ToJsonWithin(value, true, room);
}

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace mrt::cli
