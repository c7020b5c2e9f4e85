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
  bool packable =
      false;  // Marked `%`: a packed layer may stand for this weight, or for each of them.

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

  // Traits. Operators state most of them themselves; see MRT_FACTS in define.h.
  bool random = false;    // It may draw random numbers.
  bool effect = false;    // It matters even if its results are unused.
  bool raises = false;    // It never returns.
  bool reshapes = false;  // It may change the shape or the storage of the tensor that it writes.
  bool strides = false;   // Its result depends on how its arguments lie in memory.
  // Each element of the result comes from the same place in the broadcast operands, which it has
  // read in full once it has run Map. So the result may overwrite one of them.
  bool elementwise = false;
  bool view = false;          // The result is another view of the first argument.
  bool view_or_copy = false;  // Which of the two, and whether it fails, depends on the layout.
  bool blind = false;         // The result is row-major, however the arguments lie in memory.
  bool outline = false;       // It reads no element of its last tensor.
  bool item = false;          // It returns a part of a container, which exists already.
  bool epilogue = false;      // Its first operands are those of mrt::linear, and mean the same.
  bool widens = false;   // It makes floats of a small weight, which passes want to see as it is.
  bool dropout = false;  // It returns its first argument, unless its last is true.
};

// A default value, as signatures write it.
Value ParseLiteral(std::string_view text);

}  // namespace mrt
