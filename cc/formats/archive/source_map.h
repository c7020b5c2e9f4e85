// Leads from a place in a saved model back to the Python that its author wrote.
#pragma once

#include <optional>
#include <string>

#include "cc/formats/archive/archive.h"

namespace mrt {

// Both give "model.py:12: return x + 1". They read the debug records anew each time, which suits
// their only use, on failure. They throw if the records are damaged.

// By the tag that bytecode's debug records give a range of source.
std::optional<std::string> AuthorsLineByTag(Archive& archive, int64_t tag);

// By the offset in a record under code/.
std::optional<std::string> AuthorsLineByOffset(Archive& archive, const std::string& record,
                                               int64_t offset);

// The line of `text` that holds `offset`, and its number from 0.
struct TextLine {
  std::string_view text;
  size_t number;
  size_t column;
};
TextLine LineAt(std::string_view text, size_t offset);

}  // namespace mrt
