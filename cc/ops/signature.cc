#include "cc/ops/signature.h"

#include <algorithm>
#include <cstdlib>

namespace mrt {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Splits at the commas outside brackets. Strings in signatures escape all punctuation.
std::vector<std::string_view> SplitList(std::string_view text) {
  std::vector<std::string_view> items;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == '[' ? 1 : text[i] == ']' ? -1 : 0;
    if (text[i] != ',' || depth != 0) continue;
    items.push_back(Trim(text.substr(start, i - start)));
    start = i + 1;
  }
  if (!Trim(text).empty()) items.push_back(Trim(text.substr(start)));
  return items;
}

std::string Unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\\x")) {
      plain +=
          static_cast<char>(std::strtol(std::string(text.substr(i + 2, 2)).c_str(), nullptr, 16));
      i += 3;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

Value ParseAtom(std::string_view text) {
  if (text == "None") return {};
  if (text == "True" || text == "False") return text == "True";
  if (text.starts_with('"') && text.ends_with('"'))
    return Unescape(text.substr(1, text.size() - 2));
  if (const std::optional<int64_t> integer = ParseInteger(text)) return *integer;
  const std::optional<double> number = ParseFloat(text);
  MRT_CHECK(number, "\"", text, "\" is not a default value");
  return *number;
}

Parameter ParseParameter(std::string_view text, bool keyword_only) {
  const size_t colon = text.find(':');
  const size_t equals = text.find('=');
  MRT_CHECK(colon < equals, "parameter \"", text, "\" is not of the form name: Type");
  Parameter parameter{.name = std::string(Trim(text.substr(0, colon))),
                      .keyword_only = keyword_only};
  std::string_view type = Trim(text.substr(0, equals).substr(colon + 1));
  parameter.packable = type.ends_with('%');
  if (parameter.packable) type.remove_suffix(1);
  if (!type.empty() && std::string_view("&!?^").find(type.back()) != kNowhere) {
    parameter.access = static_cast<Parameter::Access>(type.back());
    type.remove_suffix(1);
  }
  parameter.type = Type::Parse(type);
  if (equals != kNowhere) parameter.default_value = ParseLiteral(Trim(text.substr(equals + 1)));
  return parameter;
}

}  // namespace

Value ParseLiteral(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return ParseAtom(text);
  std::vector<Value> items;
  for (const auto item : SplitList(text.substr(1, text.size() - 2)))
    items.push_back(ParseAtom(item));
  Value list = Value::NewList(std::move(items));
  list.identity()->Freeze();
  return list;
}

Signature Signature::Parse(std::string_view text) {
  constexpr std::string_view kArrow = ") -> ";
  const size_t open = text.find('(');
  const size_t close = text.find(kArrow);
  MRT_CHECK(close != kNowhere && open < close, "signature \"", text,
            "\" is not of the form space::name(parameter: Type, ...) -> Type");
  Signature signature{.name = std::string(text.substr(0, std::min(open, text.find('@'))))};

  bool keyword_only = false;
  for (const std::string_view item : SplitList(text.substr(open + 1, close - open - 1))) {
    if (item == "*") {
      keyword_only = true;
    } else if (item == "...") {
      signature.variadic = true;
    } else {
      signature.parameters.push_back(ParseParameter(item, keyword_only));
    }
  }

  const std::string_view tail = text.substr(close + kArrow.size());
  for (const std::string_view result : SplitList(tail.substr(0, tail.find('#')))) {
    if (result != "()") signature.results.push_back(Type::Parse(result));
  }
  struct Trait {
    char word[13];
    bool Signature::* flag;
  };
  static constexpr Trait kTraits[] = {
      {"random", &Signature::random},   {"effect", &Signature::effect},
      {"raises", &Signature::raises},   {"reshapes", &Signature::reshapes},
      {"strides", &Signature::strides}, {"elementwise", &Signature::elementwise},
      {"view", &Signature::view},       {"view_or_copy", &Signature::view_or_copy},
      {"blind", &Signature::blind},     {"outline", &Signature::outline},
      {"item", &Signature::item},       {"dropout", &Signature::dropout},
      {"widens", &Signature::widens},   {"epilogue", &Signature::epilogue}};
  for (size_t at = 0; (at = tail.find('#', at)) != kNowhere;) {
    ++at;
    const std::string_view word = tail.substr(at, tail.find(' ', at) - at);
    for (const Trait& trait : kTraits) signature.*trait.flag |= word == trait.word;
  }
  return signature;
}

bool Signature::WritesArguments() const {
  return std::any_of(parameters.begin(), parameters.end(), [](const Parameter& parameter) {
    return parameter.access == Parameter::kWritten;
  });
}

}  // namespace mrt
