// TorchScript's static types. In a file they are claims: they guide, and nothing unsafe rests on
// them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cc/core/heap.h"

namespace mrt {

struct Type;
using TypeRef = Ref<const Type>;

struct Type final : HeapObject {
  enum Kind : uint8_t {
    kAny,
    kNone,
    kBool,
    kInt,
    kFloat,
    kComplex,
    kNumber,  // Any of the three above.
    kString,
    kDevice,
    kTensor,
    kList,
    kTuple,  // A NamedTuple has a name, and a field name for each element.
    kDict,
    kOptional,
    kUnion,
    kFuture,
    kNamed,     // A class, an enum, an interface, or a NamedTuple whose fields are not given.
    kVariable,  // In operator signatures: t in List[t].
  };

  static TypeRef Of(Kind kind, std::vector<TypeRef> elements = {});
  static TypeRef Named(std::string name);
  static TypeRef NamedTuple(std::string name, std::vector<std::string> fields,
                            std::vector<TypeRef> elements);

  // Reads an annotation such as "Dict[str, List[Tensor]]". Throws if it is malformed.
  static TypeRef Parse(std::string_view text);

  // Whether no value of this type can change, or lead to anything that can.
  bool IsImmutable() const;

  bool operator==(const Type& other) const;

  Kind kind = kAny;
  int depth = 1;
  std::vector<TypeRef> elements;  // As many as the kind needs, and never null.
  std::string name;
  std::vector<std::string> fields;
};

// The annotation, with a NamedTuple by its name alone.
void AppendText(std::string& out, const Type& type);
void AppendText(std::string& out, const TypeRef& type);

}  // namespace mrt
