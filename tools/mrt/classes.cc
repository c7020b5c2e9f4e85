#include "tools/mrt/classes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tools/mrt/files.h"
#include "tools/mrt/show.h"

namespace mrt::cli {
namespace {

Value FindScores(const Value& result) {
  if (result.kind() == MRT_TENSOR) return result;
  if (result.kind() > MRT_TENSOR) {
    for (const Value& item : result.items()) {
      if (item.kind() == MRT_TENSOR) return item;
    }
  }
  Fail(ErrorCode::kInvalidArgument,
       "--top and --labels need a tensor of scores, but the result is ", Show(result));
}

}  // namespace

std::vector<std::string> ReadLabels(const std::string& path) {
  const Bytes file = ReadBytes(path);
  std::string_view text = file.view();
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  MRT_CHECK(text.find('\0') == std::string_view::npos, path,
            " is not UTF-8 text; save it again as UTF-8");
  std::vector<std::string> labels;
  for (text = Trim(text); !text.empty();) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    labels.emplace_back(Trim(text.substr(0, end)));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  MRT_CHECK(!labels.empty(), path, " holds no labels; put one on each line");
  return labels;
}

void PrintBestClasses(const Value& result, size_t count, const std::vector<std::string>& labels) {
  const Value tensor = FindScores(result);
  std::vector<int64_t> sizes = tensor.sizes();
  while (sizes.size() > 2 && sizes.back() == 1) sizes.pop_back();  // [1, classes, 1, 1]
  const std::vector<double> scores = tensor.Elements<double>(MRT_FLOAT64);
  MRT_CHECK(!scores.empty() && (sizes.size() == 1 || sizes.size() == 2),
            "--top and --labels need scores of shape [classes] or [batch, classes], not [",
            Join(tensor.sizes()), "]");
  const size_t classes = sizes.back();
  MRT_CHECK(labels.empty() || labels.size() == classes, "the label file has ", labels.size(),
            " lines, but the model scores ", classes,
            " classes; it needs one line for each, and no header");

  for (size_t first = 0; first < scores.size(); first += classes) {
    if (scores.size() > classes) PrintLine(Concat("input ", first / classes, ":"));
    const auto rank = [&](size_t index) {
      return std::isnan(scores[first + index]) ? INFINITY : scores[first + index];
    };
    std::vector<size_t> order(classes);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](size_t a, size_t b) { return std::pair(-rank(a), a) < std::pair(-rank(b), b); });
    order.resize(std::min(count, classes));
    PrintLine(labels.empty() ? "class      score" : "class      score  label");
    for (const size_t index : order) {
      PrintLine(Concat(Pad(Concat(index), 5), Pad(Fixed(scores[first + index], 4), 11),
                       labels.empty() ? "" : "  " + labels[index]));
    }
  }
}

}  // namespace mrt::cli
