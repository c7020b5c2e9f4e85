#include "cc/formats/torchscript/overloads.h"

#include <algorithm>
#include <map>

#include "cc/formats/torchscript/types.h"

namespace mrt::torchscript {
namespace {

enum class Leniency : uint8_t {
  kExact,
  kNarrowing,  // An optional may be taken as None, or as its value.
  kConverting,
  // PyTorch's compiler narrows types by the tests around a use, and knows those of its C++ methods.
  // Taking such a value for what the operator needs leaves the check to run time.
  kTrusting,
};

class Matcher {
 public:
  explicit Matcher(Leniency leniency) : leniency_(leniency) {}

  bool Accepts(const TypeRef& wanted, const TypeRef& given) {
    return Fits(wanted, given, false) ||
           (leniency_ >= Leniency::kConverting && Converts(wanted, *given));
  }

  TypeRef Substitute(const TypeRef& type) const {
    if (type->kind == Type::kVariable) {
      const auto bound = variables_.find(type->name);
      return bound == variables_.end() ? Type::Of(Type::kAny) : bound->second;
    }
    if (type->elements.empty()) return type;
    std::vector<TypeRef> elements(type->elements.size());
    for (size_t i = 0; i < elements.size(); ++i) elements[i] = Substitute(type->elements[i]);
    // An optional of an optional is the same one.
    if (type->kind == Type::kOptional) return Unify(elements[0], Type::Of(Type::kNone));
    return Compose(type->kind, std::move(elements));
  }

 private:
  bool Converts(const TypeRef& wanted, const Type& given) const {
    const Type::Kind kind = WithoutNone(wanted)->kind;
    if (Conversion(given, wanted) || (given.kind == Type::kBool && kind == Type::kNumber))
      return true;
    return leniency_ == Leniency::kTrusting && given.kind == Type::kInt &&
           (kind == Type::kFloat || kind == Type::kBool || StandsForList(given, wanted));
  }

  // A list can be written to, so inside one the types must be the same.
  bool Fits(const TypeRef& wanted, const TypeRef& given, bool same) {
    if (wanted->kind == Type::kVariable) {
      const TypeRef& bound = variables_.try_emplace(wanted->name, given).first->second;
      return IsSubtype(*given, *bound) || leniency_ == Leniency::kTrusting;
    }
    if (wanted->kind == Type::kAny) return true;
    if (leniency_ == Leniency::kNarrowing && !same && given->kind == Type::kOptional) {
      return wanted->kind == Type::kOptional || Fits(wanted, given->elements[0], false);
    }
    if (leniency_ == Leniency::kTrusting && !same) {
      if (given->kind == Type::kAny) return true;
      // Until PyTorch 1.6, packed weights were declared as tensors.
      if (given->kind == Type::kTensor && wanted->name.find("PackedParams") != std::string::npos)
        return true;
      if (given->kind == Type::kOptional || given->kind == Type::kUnion) {
        return std::any_of(given->elements.begin(), given->elements.end(),
                           [&](const TypeRef& choice) { return Fits(wanted, choice, false); });
      }
    }
    if (wanted->kind == Type::kOptional) {
      // Indices are a list of optional tensors, and a list of tensors serves for them.
      if (given->kind == Type::kNone || Fits(wanted->elements[0], WithoutNone(given), same))
        return true;
    } else if (wanted->kind == given->kind && !wanted->elements.empty()) {
      return std::equal(wanted->elements.begin(), wanted->elements.end(), given->elements.begin(),
                        given->elements.end(), [&](const TypeRef& a, const TypeRef& b) {
                          return Fits(a, b, leniency_ != Leniency::kTrusting);
                        });
    }
    if (wanted->name == "AnyEnumType") return given->kind == Type::kNamed;
    return same ? *wanted == *given : IsSubtype(*given, *wanted);
  }

  Leniency leniency_;
  std::map<std::string_view, TypeRef> variables_;
};

std::optional<Resolution> Match(const Operator& op, std::span<const ArgumentType> arguments,
                                Leniency leniency) {
  const Signature& signature = op.signature;
  const std::optional<Placement> placement =
      Place(signature.parameters, arguments, signature.variadic);
  if (!placement) return std::nullopt;
  Matcher matcher(leniency);
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const int index = (*placement)[i];
    if (index != kDefault && !matcher.Accepts(signature.parameters[i].type, arguments[index].type))
      return std::nullopt;
  }
  Resolution resolution{&op, *placement};
  for (const TypeRef& result : signature.results)
    resolution.results.push_back(matcher.Substitute(result));
  return resolution;
}

}  // namespace

std::optional<Placement> Place(std::span<const Parameter> parameters,
                               std::span<const ArgumentType> arguments, bool variadic) {
  Placement placement(parameters.size(), kDefault);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view keyword = arguments[i].keyword;
    const auto named = [&](const Parameter& parameter) { return parameter.name == keyword; };
    const size_t place =
        keyword.empty()
            ? i
            : std::find_if(parameters.begin(), parameters.end(), named) - parameters.begin();
    if (place >= parameters.size() && variadic && keyword.empty()) {
      placement.push_back(i);
    } else if (place >= parameters.size() || placement[place] != kDefault ||
               (keyword.empty() && parameters[place].keyword_only)) {
      return std::nullopt;
    } else {
      placement[place] = i;
    }
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (placement[i] == kDefault && !parameters[i].default_value) return std::nullopt;
  }
  return placement;
}

std::optional<Resolution> Resolve(std::span<const Operator* const> overloads,
                                  std::span<const ArgumentType> arguments) {
  for (const Leniency leniency : {Leniency::kExact, Leniency::kConverting, Leniency::kTrusting}) {
    for (const Operator* op : overloads) {
      if (std::optional<Resolution> resolution = Match(*op, arguments, leniency)) return resolution;
    }
  }
  return std::nullopt;
}

std::vector<const Operator*> NarrowerOverloads(std::span<const Operator* const> overloads,
                                               const Operator* chosen,
                                               std::span<const ArgumentType> arguments) {
  std::vector<const Operator*> narrower;
  const auto is_optional = [](const ArgumentType& argument) {
    return argument.type->kind == Type::kOptional;
  };
  if (std::none_of(arguments.begin(), arguments.end(), is_optional)) return narrower;
  for (auto op = overloads.begin(); *op != chosen; ++op) {
    if (Match(**op, arguments, Leniency::kNarrowing)) narrower.push_back(*op);
  }
  return narrower;
}

bool StandsForList(const Type& from, const TypeRef& to) {
  const Type& wanted = *WithoutNone(to);
  return from.kind == Type::kInt && wanted.kind == Type::kList &&
         wanted.elements[0]->kind == Type::kInt;
}

const char* Conversion(const Type& from, const TypeRef& to) {
  struct Rule {
    Type::Kind from;
    Type::Kind to;
    const char* name;
  };
  static constexpr Rule kRules[] = {
      {Type::kTensor, Type::kInt, "aten::IntImplicit"},
      {Type::kTensor, Type::kFloat, "aten::FloatImplicit"},
      {Type::kTensor, Type::kComplex, "aten::ComplexImplicit"},
      {Type::kTensor, Type::kNumber, "aten::ScalarImplicit"},
      {Type::kNumber, Type::kInt, "aten::Int.Scalar"},
      {Type::kNumber, Type::kFloat, "aten::Float.Scalar"},
      {Type::kNumber, Type::kComplex, "aten::Complex.Scalar"},
      {Type::kBool, Type::kInt, "aten::Int.bool"},
      {Type::kBool, Type::kFloat, "aten::Float.bool"},
      {Type::kString, Type::kDevice, "aten::device"},
  };
  for (const Rule& rule : kRules) {
    if (rule.from == from.kind && rule.to == WithoutNone(to)->kind) return rule.name;
  }
  return nullptr;
}

}  // namespace mrt::torchscript
