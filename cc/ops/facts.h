// What the compiler knows of a value before it exists, and the rules that operators share for it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cc/core/value.h"
#include "cc/ops/signature.h"

namespace mrt {

// A number, kUnknown, or below that a symbol: one unknown number that is not negative.
using Size = int64_t;
inline constexpr Size kUnknown = -(int64_t{1} << 40);
constexpr bool IsNumber(Size size) { return size > kUnknown; }
constexpr bool IsSymbol(Size size) { return size < kUnknown; }

// They hold if the code that makes the value returns, and never rest on a file's claims.
struct Facts {
  static Facts Of(const Value& value);
  static Facts OfTensor(std::optional<DType> dtype, const Dims& sizes);
  static Facts OfInt(Size value);

  bool has_rank() const { return IsNumber(rank); }
  bool Is(DType wanted) const { return dtype == wanted && !is_number; }
  // The dimension may count from the end.
  Size size(int64_t dim) const;

  // Less of the same tensor.
  Facts OnlyDType() const { return {.dtype = dtype}; }
  Facts OnlyRank() const;   // And the dtype.
  Facts OnlySizes() const;  // Likewise.

  // Whether the dtype and all sizes are numbers. If so, Zeros is such a tensor, in one element.
  bool IsComplete() const;
  Tensor Zeros() const;

  bool operator==(const Facts&) const = default;

  std::optional<DType> dtype;
  // A list of ints is described as the tensor whose sizes they would be.
  Size rank = kUnknown;
  Dims sizes;              // One for each dimension, if the rank is a number.
  bool row_major = false;  // If not, the layout is unknown.

  bool is_number = false;    // A Python number, whose dtype is that of a Scalar.
  Size value = kUnknown;     // Of an int or a bool.
  std::vector<Facts> items;  // Of a list or a tuple that never changes.
};

// All that a type rule may look at. A rule may throw for operands that it cannot make sense of.
class Inputs {
 public:
  explicit Inputs(const Signature& signature) : signature(signature) {}
  void Add(Facts facts, const Value* constant);

  size_t size() const { return facts_.size(); }
  const Facts& operator[](size_t input) const { return facts_.at(input); }
  const Value* constant(size_t input) const { return constants_[input]; }
  bool IsNone(size_t input) const { return constant(input) && constant(input)->is_none(); }
  // These throw unless the input is such a constant.
  const Value& Constant(size_t input) const;
  int64_t Int(size_t input) const { return Constant(input).AsInt(); }
  Dims Ints(size_t input) const { return Constant(input).AsInts(); }
  // The input as a dimension of the first, which must have a rank, with `more` dimensions added.
  int64_t Dim(size_t input, int64_t more = 0) const;

  // Of the parameter with that name, or size() if there is none.
  size_t Find(std::string_view name) const;
  // What a parameter `dtype` says, or `otherwise` if it is None or there is none.
  std::optional<DType> DTypeOr(std::optional<DType> otherwise) const;

  const Signature& signature;

 private:
  std::vector<Facts> facts_;
  std::vector<const Value*> constants_;
};

namespace ops {

// The result has the first input's dtype, unless a parameter `dtype` gives another, and:
Facts LikeFirst(const Inputs& inputs);      // its sizes;
Facts KeepsRank(const Inputs& inputs);      // its rank;
Facts KeepsChannels(const Inputs& inputs);  // its rank, and the first two sizes of a picture;
Facts KeepsDType(const Inputs& inputs);     // nothing else.

// The operands are broadcast, and the dtype is:
Facts Promoted(const Inputs& inputs);   // the one that they have in common;
Facts Floating(const Inputs& inputs);   // that, or float32 for integers;
Facts Predicate(const Inputs& inputs);  // bool.

// The first input without the dimensions that the parameters `dim` and `keepdim` name.
Facts Reduced(const Inputs& inputs);

Dims BroadcastSizes(const Dims& a, const Dims& b);
// kUnknown unless all are numbers, or all but one are 1.
Size ProductOfSizes(std::span<const Size> sizes);

}  // namespace ops
}  // namespace mrt
