// Each operand is viewed with one dimension for every label of the equation, the result's first.
// They are then contracted from left to right.
#include <algorithm>
#include <map>

#include "cc/ops/define.h"
#include "cc/ops/matmul/contraction.h"
#include "cc/ops/reduction/sums.h"

namespace mrt::ops {
namespace {

// A label is a letter, or -n for the nth dimension from the end of an ellipsis.
using Labels = Dims;

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// The labels of one operand or of the result.
class Term {
 public:
  explicit Term(std::string_view text) {
    for (size_t i = 0; i < text.size(); ++i) {
      if (text.substr(i, 3) == "..." && !ellipsis_) {
        ellipsis_ = letters_.size();
        i += 2;
      } else if (text[i] != ' ') {
        MRT_CHECK(IsLetter(text[i]), "the subscripts '", text,
                  "' may hold only letters and one '...'");
        letters_.push_back(text[i]);
      }
    }
  }

  // How many dimensions of the operand the ellipsis stands for.
  int64_t EllipsisRank(const Tensor& operand) const {
    const int64_t spare = operand.rank() - std::ssize(letters_);
    MRT_CHECK(ellipsis_ ? spare >= 0 : spare == 0, letters_.size(), " subscripts do not fit ",
              operand);
    return spare;
  }

  Labels Expanded(int64_t ellipsis_rank) const {
    Labels labels = letters_;
    for (int64_t n = 1; ellipsis_ && n <= ellipsis_rank; ++n)
      labels.insert(labels.begin() + *ellipsis_, -n);
    return labels;
  }

 private:
  Labels letters_;
  std::optional<size_t> ellipsis_;
};

struct Equation {
  Equation(std::string_view text, const std::vector<Tensor>& tensors);

  std::vector<Labels> operands;
  Labels all;  // Those of the result, and then those that are summed.
  size_t result_rank;
};

Equation::Equation(std::string_view text, const std::vector<Tensor>& tensors) {
  const size_t arrow = text.find("->");
  std::string_view terms = text.substr(0, arrow);
  MRT_CHECK(std::ranges::count(terms, ',') + 1 == std::ssize(tensors), "the equation '", text,
            "' does not have ", tensors.size(), " operands");
  std::map<int64_t, int> uses;
  int64_t ellipsis_rank = 0;
  for (const Tensor& tensor : tensors) {
    const size_t end = std::min(terms.find(','), terms.size());
    const Term term(terms.substr(0, end));
    terms.remove_prefix(std::min(end + 1, terms.size()));
    ellipsis_rank = std::max(ellipsis_rank, term.EllipsisRank(tensor));
    operands.push_back(term.Expanded(term.EllipsisRank(tensor)));
    for (const int64_t label : operands.back()) ++uses[label];
  }

  if (arrow != std::string_view::npos) {
    all = Term(text.substr(arrow + 2)).Expanded(ellipsis_rank);
  } else {
    for (const auto& [label, count] : uses) {
      if (label < 0 || count == 1) all.push_back(label);
    }
  }
  result_rank = all.size();
  for (const int64_t label : all) {
    MRT_CHECK(uses.erase(label) == 1, "the result's subscript '", static_cast<char>(label),
              "' is repeated, or is in no operand");
  }
  for (const auto& [label, count] : uses) all.push_back(label);
}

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

}  // namespace mrt::ops
