#include "cc/ops/equation.h"

#include <algorithm>
#include <map>
#include <optional>

namespace mrt::ops {
namespace {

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

}  // namespace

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

}  // namespace mrt::ops
