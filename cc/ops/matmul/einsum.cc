// Each operand is viewed with one dimension for every label of the equation, the result's first.
// They are then contracted from left to right.
#include <algorithm>

#include "cc/ops/define.h"
#include "cc/ops/equation.h"
#include "cc/ops/matmul/contraction.h"
#include "cc/ops/reduction/sums.h"

namespace mrt::ops {
namespace {

// A label that is repeated selects a diagonal.
Tensor Aligned(const Tensor& operand, const Labels& labels, const Labels& all) {
  Dims sizes(all.size(), -1), strides(all.size(), 0);
  for (int64_t dim = 0; dim < operand.rank(); ++dim) {
    const size_t place = std::ranges::find(all, labels[dim]) - all.begin();
    MRT_CHECK(sizes[place] < 0 || sizes[place] == operand.size(dim), "the subscript '",
              static_cast<char>(labels[dim]), "' names dimensions of different sizes in ", operand);
    sizes[place] = operand.size(dim);
    strides[place] = WrappingAdd(strides[place], sizes[place] > 1 ? operand.stride(dim) : 0);
  }
  std::ranges::replace(sizes, -1, 1);
  return operand.View(sizes, strides, operand.offset());
}

Tensor Einsum(Context& context, std::string_view text, std::vector<Tensor> operands, Ignored) {
  const Equation equation(text, operands);
  const int64_t rank = equation.all.size(), kept = equation.result_rank;
  Dims sizes(rank, 1), last_use(rank, 0);
  for (size_t i = 0; i < operands.size(); ++i) {
    operands[i] = Aligned(operands[i], equation.operands[i], equation.all);
    for (int64_t dim = 0; dim < rank; ++dim) {
      const int64_t size = operands[i].size(dim);
      if (size == 1) continue;
      MRT_CHECK(sizes[dim] == 1 || sizes[dim] == size, "in '", text, "', a dimension of size ",
                size, " in operand ", i, " meets one of size ", sizes[dim]);
      sizes[dim] = size;
      last_use[dim] = i;
    }
  }

  const auto summed_by = [&](int64_t step) {
    Dims dims;
    for (int64_t dim = kept; dim < rank; ++dim) {
      if (last_use[dim] <= step) dims.push_back(dim);
    }
    return dims;
  };
  Tensor result = operands[0];
  if (operands.size() == 1 && kept < rank) result = Sum(context, result, summed_by(0), true);
  for (size_t i = 1; i < operands.size(); ++i)
    result = Contract(context, result, operands[i], summed_by(i));
  sizes.resize(kept);
  return result.View(sizes, {result.strides().begin(), result.strides().begin() + kept},
                     result.offset());
}

// Operands alternate with lists of numbers as their subscripts, and a last list may name the
// result's.
Tensor EinsumOfLists(Context& context, const Tensor& first, Arguments rest) {
  const auto subscripts = [](const Value& list) {
    std::string letters;
    for (const int64_t number : list.AsInts()) {
      MRT_CHECK(number >= 0 && number < 52, "subscript ", number, " is not between 0 and 51");
      letters += static_cast<char>(number < 26 ? 'A' + number : 'a' + number - 26);
    }
    return letters;
  };
  MRT_CHECK(rest.size() > 0, "an operand needs a list of subscripts");
  std::string text = subscripts(rest[0]);
  std::vector<Tensor> operands = {first};
  for (size_t i = 1; i + 1 < rest.size(); i += 2) {
    operands.push_back(rest[i].AsTensor());
    text += "," + subscripts(rest[i + 1]);
  }
  if (rest.size() % 2 == 0) text += "->" + subscripts(rest[rest.size() - 1]);
  return Einsum(context, text, std::move(operands), {});
}

}  // namespace

MRT_OPERATOR("aten::einsum", Einsum);
MRT_OPERATOR("aten::einsum.sublist", EinsumOfLists);

MRT_TRAITS("aten::einsum tensors& #view_or_copy");

}  // namespace mrt::ops
