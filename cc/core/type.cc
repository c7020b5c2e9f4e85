#include "cc/core/type.h"

#include <algorithm>

#include "cc/base/limits.h"

namespace mrt {
namespace {

struct Spelling {
  std::string_view text;
  Type::Kind kind;
};

// The first spelling of a kind is the one that is printed.
constexpr Spelling kSpellings[] = {
    {"Tensor", Type::kTensor},   {"int", Type::kInt},           {"List", Type::kList},
    {"bool", Type::kBool},       {"Optional", Type::kOptional}, {"float", Type::kFloat},
    {"number", Type::kNumber},   {"str", Type::kString},        {"Tuple", Type::kTuple},
    {"Dict", Type::kDict},       {"NoneType", Type::kNone},     {"Device", Type::kDevice},
    {"complex", Type::kComplex}, {"Union", Type::kUnion},       {"Future", Type::kFuture},
    {"Any", Type::kAny},         {"None", Type::kNone},         {"Scalar", Type::kNumber},
};

Ref<Type> NewType(Type::Kind kind, std::vector<TypeRef> elements) {
  Ref<Type> type = Make<Type>();
  type->kind = kind;
  for (const TypeRef& element : elements) type->depth = std::max(type->depth, element->depth + 1);
  CheckNesting(type->depth, "a type");
  type->elements = std::move(elements);
  return type;
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : text_(text), rest_(text) {}

  TypeRef ParseAll() {
    TypeRef type = ParseType();
    Check(rest_.find_first_not_of(' ') == std::string_view::npos);
    return type;
  }

 private:
  void Check(bool condition) const {
    MRT_CHECK_FILE(condition, "\"", text_.substr(0, 200), "\" is not a type");
  }

  void SkipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size())); }

  bool Accept(std::string_view token) {
    SkipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void Expect(std::string_view token) { Check(Accept(token)); }

  std::string_view ParseName() {
    SkipSpace();
    const std::string_view name = rest_.substr(0, rest_.find_first_of("[](), \n"));
    Check(!name.empty());
    rest_.remove_prefix(name.size());
    return name;
  }

  std::vector<TypeRef> ParseElements() {
    std::vector<TypeRef> elements;
    if (!Accept("[") || Accept("]")) return elements;
    if (!Accept("()")) {
      do elements.push_back(ParseType());
      while (Accept(","));
    }
    Expect("]");
    return elements;
  }

  // After "P[": NamedTuple, [[a, Tensor], [b, int]]]
  TypeRef ParseNamedTuple(std::string_view name) {
    std::vector<std::string> fields;
    std::vector<TypeRef> elements;
    for (const char* token : {"NamedTuple", ",", "["}) Expect(token);
    while (Accept("[")) {
      fields.emplace_back(ParseName());
      Expect(",");
      elements.push_back(ParseType());
      Expect("]");
      Accept(",");
    }
    Expect("]");
    Expect("]");
    return Type::NamedTuple(std::string(name), std::move(fields), std::move(elements));
  }

  TypeRef ParseType() {
    const NestingGuard guard(depth_, "a type");
    const std::string_view name = ParseName();
    for (const Spelling& spelling : kSpellings) {
      if (spelling.text == name) return Type::Of(spelling.kind, ParseElements());
    }
    // isinstance(x, list) asks for any list.
    if (name == "list") return Type::Of(Type::kList, {Type::Of(Type::kAny)});
    if (Accept("[")) return ParseNamedTuple(name);
    const bool is_variable = name == "t" || name == "t1" || name == "t2" || name == "tVal";
    Ref<Type> type = NewType(is_variable ? Type::kVariable : Type::kNamed, {});
    type->name = name;
    return type;
  }

  std::string_view text_;
  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

TypeRef Type::Of(Kind kind, std::vector<TypeRef> elements) {
  const bool wraps_one = kind == kList || kind == kOptional || kind == kFuture;
  const size_t needed = kind == kDict ? 2 : wraps_one ? 1 : 0;
  MRT_CHECK_FILE(kind == kTuple || kind == kUnion || elements.size() == needed, "a type has ",
                 elements.size(), " arguments where it needs ", needed);
  return NewType(kind, std::move(elements));
}

TypeRef Type::Named(std::string name) {
  Ref<Type> type = NewType(kNamed, {});
  type->name = std::move(name);
  return type;
}

TypeRef Type::NamedTuple(std::string name, std::vector<std::string> fields,
                         std::vector<TypeRef> elements) {
  Ref<Type> type = NewType(kTuple, std::move(elements));
  type->name = std::move(name);
  type->fields = std::move(fields);
  return type;
}

TypeRef Type::Parse(std::string_view text) { return TypeParser(text).ParseAll(); }

bool Type::IsImmutable() const {
  if (kind == kTuple || kind == kOptional || kind == kUnion) {
    return std::all_of(elements.begin(), elements.end(),
                       [](const TypeRef& element) { return element->IsImmutable(); });
  }
  return kind >= kNone && kind <= kDevice;
}

bool Type::operator==(const Type& other) const {
  return this == &other ||
         (kind == other.kind && name == other.name &&
          std::equal(elements.begin(), elements.end(), other.elements.begin(), other.elements.end(),
                     [](const TypeRef& a, const TypeRef& b) { return *a == *b; }));
}

void AppendText(std::string& out, const Type& type) {
  if (!type.name.empty() || type.kind == Type::kNamed) return AppendText(out, type.name);
  out += std::find_if(std::begin(kSpellings), std::end(kSpellings), [&](const Spelling& spelling) {
           return spelling.kind == type.kind;
         })->text;
  if (!type.elements.empty()) {
    out += Concat("[", Join(type.elements), "]");
  } else if (type.kind == Type::kTuple) {
    out += "[()]";
  }
}

void AppendText(std::string& out, const TypeRef& type) { AppendText(out, *type); }

}  // namespace mrt
