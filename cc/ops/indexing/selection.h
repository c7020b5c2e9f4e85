// What all indexing operators share. Each kind of index is turned into a Selection, with every
// index checked; reading, writing and accumulating then need no checks and know of no kinds.
#pragma once

#include <string_view>

#include "cc/base/function_ref.h"
#include "cc/core/value.h"
#include "cc/ops/context.h"

namespace mrt::ops {

struct Selection {
  // A view in the shape of the selection, which stands still along the dimensions that are indexed.
  Tensor origins;
  // How many elements after its origin each selected one lies. It broadcasts to that shape.
  Tensor offsets;
};

enum class Negative : uint8_t { kRefused, kCountsFromEnd };

// The indices times the stride of `dim`. Dimensions along which `index` is expanded get size 1.
Tensor OffsetsAlong(Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                    Negative negative);

Tensor Read(Context& context, const Selection& selection);

// `values` broadcast. If an element is selected twice, the later value stays.
void Write(Context& context, const Selection& selection, const Tensor& values);

enum class Combine : uint8_t { kReplace, kSum, kProduct, kMean, kMaximum, kMinimum };
Combine CombineNamed(std::string_view name);

// Combines `values` into the elements that `select` picks, and returns `self`. Unless
// `include_self`, what those elements held is left out. `select` is given `self`, or a tensor of
// the same shape that stands in for it.
using Selector = FunctionRef<Selection(const Tensor&)>;
Tensor Update(Context& context, const Tensor& self, Selector select, const Tensor& values,
              Combine combine, bool include_self = true);

// A 0-d tensor of the dtype of `like`, from a number or a 0-d tensor.
Tensor ElementLike(Context& context, const Tensor& like, const Value& value);

}  // namespace mrt::ops
