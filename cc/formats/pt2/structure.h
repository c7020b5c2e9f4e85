// A graph takes and gives flat lists of values. A Structure says how its caller nests them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cc/formats/pt2/builder.h"
#include "cc/formats/pt2/expression.h"
#include "cc/formats/pt2/json.h"

namespace mrt::pt2 {

struct Structure {
  // Dataclasses, and all other classes with named fields, are dicts.
  enum Kind : uint8_t { kLeaf, kTuple, kList, kDict };

  // `spec` is a string of JSON. `named_tuples` describes their fields, by class.
  static Structure Read(Json spec, const Json::Index& named_tuples);

  // By its key, or by its place in a sequence. Null if there is none.
  const Structure* Child(const Value& key) const;

  TypeRef TypeWith(std::span<const Type::Kind> leaves) const;

  // Emit the code that nests the leaves, and that checks a nested value and takes it apart.
  Var Pack(Builder& builder, const Vars& leaves, std::span<const Type::Kind> kinds) const;
  void Unpack(Builder& builder, const Named& whole, std::span<Named> leaves) const;

  // Appends the leaves of a value that ReadSaved gave.
  void Flatten(const Value& saved, std::vector<Value>& leaves) const;

  Kind kind = kLeaf;
  size_t first_leaf = 0;
  size_t leaf_count = 0;
  std::vector<Structure> children;
  std::vector<Value> keys;   // Of a dict, or the fields of a named tuple.
  std::vector<Value> unset;  // The fields of a dataclass that were None.
  std::string name;          // Of a named tuple.
};

// How a program is called.
struct Convention {
  static Convention Read(Json program);

  Structure sample;     // The pair of the positional arguments and the keywords.
  Structure arguments;  // A tuple of all those, whose keys are their names.
  Structure result;
};

}  // namespace mrt::pt2
