#include "cc/formats/torchscript/source_file.h"

#include <algorithm>

#include "cc/formats/archive/source_map.h"

namespace mrt::torchscript {

std::string SourceFile::Describe(size_t offset) const {
  constexpr size_t kLongestLine = 300;
  const TextLine line = LineAt(text.view(), offset);
  const size_t indent = std::min(line.text.find_first_not_of(' '), line.text.size());
  return Concat(path, ":", line.number + 1, ":", line.column + 1, ": ",
                line.text.substr(indent, kLongestLine));
}

}  // namespace mrt::torchscript
