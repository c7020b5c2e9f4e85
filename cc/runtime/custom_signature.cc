#include "cc/runtime/custom_signature.h"

#include <algorithm>

#include "cc/ops/operator.h"

namespace mrt {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// The first `wanted` outside brackets and quotes.
size_t FindOutside(std::string_view text, char wanted) {
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char next = text[i];
    if (quote == 0 && depth == 0 && next == wanted) return i;
    if (next == '"' || next == '\'') quote = quote == 0 ? next : quote == next ? '\0' : quote;
    if (quote == 0) depth += next == '(' || next == '[' ? 1 : next == ')' || next == ']' ? -1 : 0;
  }
  return kNowhere;
}

std::vector<std::string_view> SplitItems(std::string_view text) {
  std::vector<std::string_view> items;
  while (!Trim(text).empty()) {
    const size_t comma = FindOutside(text, ',');
    items.push_back(Trim(text.substr(0, comma)));
    text = comma == kNowhere ? "" : text.substr(comma + 1);
  }
  return items;
}

// From the end: "Tensor(a!)?[]" is a list of optional tensors.
std::string TypeText(std::string_view type) {
  MRT_CHECK(type.size() < 100, "a type in the signature is too long");
  if (type.ends_with('?'))
    return Concat("Optional[", TypeText(type.substr(0, type.size() - 1)), "]");
  if (type.ends_with(']') && type.rfind('[') != kNowhere)
    return Concat("List[", TypeText(type.substr(0, type.rfind('['))), "]");
  const std::string_view name = type.substr(0, type.find('('));
  if (name == "Dict") return "Dict[Any, Any]";
  return std::string(
      name == "SymInt" || name == "ScalarType" || name == "Layout" || name == "MemoryFormat" ? "int"
      : name.empty()                                                                         ? "Any"
                     : name);
}

Value ParseDefaultValue(std::string_view text) {
  return *Signature::Parse(Concat("f(x: Any = ", text, ") -> ()")).parameters.at(0).default_value;
}

Parameter ParseParameter(std::string_view item, bool keyword_only) {
  const size_t space = FindOutside(item, ' ');
  MRT_CHECK(space != kNowhere, "parameter \"", item, "\" is not of the form Type name");
  const std::string_view type = item.substr(0, space);
  const size_t equals = item.find('=', space);
  Parameter parameter{.name = std::string(Trim(item.substr(0, equals).substr(space))),
                      .type = Type::Parse(TypeText(type)),
                      .access = type.find('!') != kNowhere ? Parameter::kWritten : Parameter::kRead,
                      .keyword_only = keyword_only};
  if (equals == kNowhere) return parameter;
  const std::string_view text = Trim(item.substr(equals + 1));
  const bool quoted = text.size() >= 2 && (text[0] == '"' || text[0] == '\'');
  parameter.default_value =
      quoted ? Value(std::string(text.substr(1, text.size() - 2))) : ParseDefaultValue(text);
  if (parameter.type->kind == Type::kFloat && parameter.default_value->is(Value::kInt)) {
    parameter.default_value = static_cast<double>(parameter.default_value->AsInt());
  }
  return parameter;
}

}  // namespace

Signature ParseCustomSignature(std::string_view schema) {
  const size_t open = schema.find('(');
  const size_t close = open == kNowhere ? kNowhere : FindOutside(schema.substr(open + 1), ')');
  std::string_view results = close == kNowhere ? "" : Trim(schema.substr(open + close + 2));
  MRT_CHECK(results.starts_with("->") && schema.find("::") < open, "signature \"", schema,
            "\" is not of the form space::name(Type name, ...) -> Type");
  Signature signature{.name = std::string(Trim(schema.substr(0, open))), .effect = true};
  MRT_CHECK(!signature.name.starts_with("mrt::") &&
                !OperatorSet(LinkedOperators()).FindImplemented(signature.name),
            "the operator ", signature.name, " is built in, and cannot be replaced");

  bool keyword_only = false;
  for (const std::string_view item : SplitItems(schema.substr(open + 1, close))) {
    keyword_only |= item == "*";
    if (item != "*") signature.parameters.push_back(ParseParameter(item, keyword_only));
  }
  results = Trim(results.substr(2));
  if (results.starts_with('(') && results.ends_with(')'))
    results = results.substr(1, results.size() - 2);
  for (const std::string_view item : SplitItems(results)) {
    signature.results.push_back(Type::Parse(TypeText(item.substr(0, FindOutside(item, ' ')))));
  }
  return signature;
}

}  // namespace mrt
