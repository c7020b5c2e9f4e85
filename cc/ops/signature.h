// What an operator takes, returns and touches. A signature is written on one line:
//
//   aten::add_.Tensor(self: Tensor!, other: Tensor, *, alpha: number = 1) -> Tensor
//
// Parameters after `*` are passed by keyword, and a last `...` takes any number of further values.
// A mark after a type is a Parameter::Access. Results are separated by commas, or are `()`; after
// them come traits, such as `#random`. A name that ends in `@N` is the meaning that the operator
// had in files whose operator version is below N.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cc/core/value.h"

namespace mrt {

struct Parameter {
  enum Access : char {
    kRead = ' ',
    kAliased = '&',              // A result may be, view or hold the argument or a part of it.
    kWritten = '!',              // It is changed, and a result may be it.
    kWrittenWhenTraining = '?',  // It is changed if the operator's first bool argument is true.
    kStored = '^',               // The first argument comes to hold it, or its parts.
  };

  std::string name;
  TypeRef type;
  std::optional<Value> default_value;
  Access access = kRead;
  bool keyword_only = false;

  bool is_out() const { return keyword_only && access == kWritten; }
};

struct Signature {
  static Signature Parse(std::string_view text);

  // "aten::add" for "aten::add.Tensor".
  std::string_view base_name() const { return std::string_view(name).substr(0, name.find('.')); }

  bool WritesArguments() const;

  std::string name;  // With the overload, without `@N`.
  std::vector<Parameter> parameters;
  std::vector<TypeRef> results;
  bool variadic = false;

  bool random = false;    // It may draw random numbers.
  bool effect = false;    // It matters even if its results are unused.
  bool raises = false;    // It never returns.
  bool reshapes = false;  // It may change the shape or the storage of the tensor that it writes.
  bool strides = false;   // Its result depends on how its arguments lie in memory.
};

}  // namespace mrt
