// Values from and to JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "tools/mrt/api.h"

namespace mrt::cli {

using Json = nlohmann::ordered_json;

// JSON, or Python's True, False or None. With `as_tensor`, a number or nested lists of numbers
// become a tensor, as in torch.tensor. Nothing if the text is no literal.
std::optional<Value> ParseLiteral(const std::string& text, bool as_tensor);

// As above, for a file, which must be JSON.
Value ParseJson(std::string_view text, bool as_tensor);

// What JSON has no form for becomes its description.
Json ToJson(const Value& value);

// Tensors become nested lists, objects their attributes, and enum members their values. What JSON
// has no form for, such as NaN, is an error.
Json ToJsonData(const Value& value);

// ASCII throughout. Bytes that are not UTF-8 become the replacement character.
std::string Dump(const Json& json, int indent = 2);

}  // namespace mrt::cli
