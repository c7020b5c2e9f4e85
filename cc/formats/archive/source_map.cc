#include "cc/formats/archive/source_map.h"

#include <algorithm>

namespace mrt {
namespace {

// One debug record. An entry is (offset in the code, range, tag), and a range is ((text, file name,
// first line), start, end). Since 2022, the text and the file name are indices into a table.
class RangeTable {
 public:
  RangeTable(Archive& archive, const std::string& record)
      : entries_(archive.ReadDebugPickle(record)) {
    if (entries_.AsTuple().empty() || !entries_.ItemAt(0).is(Value::kString)) return;
    strings_ = entries_.ItemAt(1);
    entries_ = entries_.ItemAt(2);
  }

  const std::vector<Value>& entries() const { return entries_.AsTuple(); }

  std::optional<std::string> Describe(const Value& entry) const {
    constexpr size_t kLongestText = 1 << 20;
    const Value& range = entry.ItemAt(1);
    const Value& source = range.ItemAt(0);
    std::string text;
    if (strings_.is_none()) {
      text = source.ItemAt(0).AsString();
    } else {
      for (const Value& piece : source.ItemAt(0).AsSequence()) {
        if (text.size() < kLongestText) text += String(piece);
      }
    }
    if (text.empty() || source.ItemAt(1).is_none()) return std::nullopt;
    const TextLine line = LineAt(text, range.ItemAt(1).AsInt());
    const size_t indent = std::min(line.text.find_first_not_of(' '), line.text.size());
    const std::string& file = String(source.ItemAt(1));
    return Concat(file.empty() ? "<string>" : file, ":",
                  std::max<int64_t>(source.ItemAt(2).AsInt(), 1) + line.number, ": ",
                  line.text.substr(indent, 200));
  }

 private:
  const std::string& String(const Value& item) const {
    return (strings_.is_none() ? item : strings_.ItemAt(item.AsInt())).AsString();
  }

  Value entries_;
  Value strings_;
};

}  // namespace

TextLine LineAt(std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const size_t start = before.rfind('\n') + 1;
  return {text.substr(start, text.find('\n', start) - start),
          static_cast<size_t>(std::count(before.begin(), before.end(), '\n')),
          before.size() - start};
}

std::optional<std::string> AuthorsLineByTag(Archive& archive, int64_t tag) {
  for (const std::string& name : archive.List("code/")) {
    if (!name.ends_with(".debug_pkl")) continue;
    const RangeTable table(archive, "code/" + name);
    for (const Value& entry : table.entries()) {
      if (entry.ItemAt(2).AsInt() == tag) return table.Describe(entry);
    }
  }
  return std::nullopt;
}

std::optional<std::string> AuthorsLineByOffset(Archive& archive, const std::string& record,
                                               int64_t offset) {
  if (!archive.Has(record + ".debug_pkl")) return std::nullopt;
  const RangeTable table(archive, record + ".debug_pkl");
  const Value* covering = nullptr;
  for (const Value& entry : table.entries()) {
    if (entry.ItemAt(0).AsInt() <= offset) covering = &entry;
  }
  return covering ? table.Describe(*covering) : std::nullopt;
}

}  // namespace mrt
