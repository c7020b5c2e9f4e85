// Einstein sums, as batched products from left to right.
#include <algorithm>

#include "cc/ops/equation.h"
#include "cc/passes/decompose/parts.h"

namespace mrt::passes {
namespace {

using ops::Labels;

bool HasLabel(const Labels& labels, int64_t label) { return std::ranges::count(labels, label) > 0; }

// The labels that are, or are not, among the others.
Labels Filter(const Labels& labels, const Labels& others, bool among) {
  Labels kept;
  for (const int64_t label : labels) {
    if (HasLabel(others, label) == among) kept.push_back(label);
  }
  return kept;
}

Labels Joined(Labels first, const Labels& second) {
  first.append(second.begin(), second.end());
  return first;
}

// A tensor with a label for each axis. None has size 1, so broadcasting needs no thought.
struct Factor {
  Dims AxesOf(Labels some) const {
    for (int64_t& each : some) each = std::ranges::find(labels, each) - labels.begin();
    return some;
  }

  Dims SizesOf(const Labels& some) const {
    Dims sizes = AxesOf(some);
    for (int64_t& each : sizes) each = tensor.size(each);
    return sizes;
  }

  Part tensor;
  Labels labels;
};

// Nothing if a label is repeated, which selects a diagonal.
std::optional<Factor> ToFactor(Parts& c, const Part& operand, const Labels& labels) {
  Labels kept;
  Dims sizes;
  for (int64_t axis = 0; axis < operand.rank(); ++axis) {
    if (operand.size(axis) == 1) continue;
    if (HasLabel(kept, labels[axis])) return std::nullopt;
    kept.push_back(labels[axis]);
    sizes.push_back(operand.size(axis));
  }
  return Factor{c.Reshape(operand, sizes), kept};
}

Factor SumAllBut(Parts& c, const Factor& x, const Labels& needed) {
  const Dims axes = x.AxesOf(Filter(x.labels, needed, false));
  if (axes.empty()) return x;
  return {c("sum.dim_IntList", {x.tensor, axes}), Filter(x.labels, needed, true)};
}

Part InOrder(Parts& c, const Factor& x, const Labels& order) {
  return order == x.labels ? x.tensor : c("permute", {x.tensor, x.AxesOf(order)});
}

Factor MultiplyFactors(Parts& c, Factor a, Factor b, const Labels& needed) {
  a = SumAllBut(c, a, Joined(needed, b.labels));
  b = SumAllBut(c, b, Joined(needed, a.labels));
  const Labels shared = Filter(a.labels, b.labels, true);
  const Labels batch = Filter(shared, needed, true), summed = Filter(shared, needed, false);
  const Labels rows = Filter(a.labels, shared, false), columns = Filter(b.labels, shared, false);
  const auto matrices = [&](const Factor& x, const Labels& down, const Labels& across) {
    return c.Reshape(InOrder(c, x, Joined(Joined(batch, down), across)),
                     {ElementCount(x.SizesOf(batch)), ElementCount(x.SizesOf(down)),
                      ElementCount(x.SizesOf(across))});
  };
  const Part product = c("bmm", {matrices(a, rows, summed), matrices(b, summed, columns)});
  const Labels of_a = Joined(batch, rows);
  return {c.Reshape(product, Joined(a.SizesOf(of_a), b.SizesOf(columns))), Joined(of_a, columns)};
}

Results EinsteinSum(Parts& c) {
  const std::vector<Part> operands = c.Items(c["tensors"]);
  std::vector<Tensor> examples;
  examples.reserve(operands.size());
  for (const Part& operand : operands) examples.push_back(operand.facts.Zeros());
  const ops::Equation equation(c["equation"]->AsString(), examples);
  const Labels result = {equation.all.begin(), equation.all.begin() + equation.result_rank};
  Factor product;
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<Factor> next = ToFactor(c, operands[i], equation.operands[i]);
    if (!next) return {};
    Labels needed = result;
    for (const Labels& later : std::span(equation.operands).subspan(i + 1))
      needed = Joined(needed, Filter(later, needed, false));
    product = i == 0 ? *next : MultiplyFactors(c, product, *next, needed);
  }
  product = SumAllBut(c, product, result);
  return {InOrder(c, product, Filter(result, product.labels, true))};
}

constexpr Decomposition kEinsumDecompositions[] = {{"einsum ", EinsteinSum}};

}  // namespace

std::span<const Decomposition> EinsumDecompositions() { return kEinsumDecompositions; }

}  // namespace mrt::passes
