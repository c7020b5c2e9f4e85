// Methods of str. TorchScript's strings are bytes, and only ASCII has a case or a class.
#include <algorithm>

#include "cc/ops/builtins/sequences.h"
#include "cc/ops/define.h"

namespace mrt::ops {
namespace {

using Text = std::string_view;
constexpr size_t kNowhere = Text::npos;

// PyTorch lists U+0085, U+2028 and U+2029 here too, and then cuts at each of their bytes.
constexpr Text kSeparators = " \t\n\r\v\f\x1c\x1d\x1e\x85\xe2\x80\xa8\xa9";
constexpr Text kLineBreaks = kSeparators.substr(2);

// <cctype> would depend on the locale.
bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsAlpha(char c) { return IsLower(c) || IsUpper(c); }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsAlnum(char c) { return IsAlpha(c) || IsDigit(c); }
bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
char ToLower(char c) { return IsUpper(c) ? static_cast<char>(c - 'A' + 'a') : c; }
char ToUpper(char c) { return IsLower(c) ? static_cast<char>(c - 'a' + 'A') : c; }
char SwapCase(char c) { return IsLower(c) ? ToUpper(c) : ToLower(c); }

template <bool (*kTest)(char)>
bool ConsistsOf(Text text) {
  return !text.empty() && std::ranges::all_of(text, kTest);
}

template <char (*kChange)(char)>
std::string Mapped(std::string text) {
  std::ranges::transform(text, text.begin(), kChange);
  return text;
}

std::string Title(std::string text) {
  bool in_word = false;
  for (char& c : text) {
    c = in_word ? ToLower(c) : ToUpper(c);
    in_word = IsAlpha(c);
  }
  return text;
}

// The bounds that the searching methods take, whose `end` of -1 stands for the whole length.
struct Window {
  Window(Text text, int64_t from, int64_t to)
      : start(from < 0 ? std::max<int64_t>(from + std::ssize(text), 0) : from),
        end(to < 0 ? std::max<int64_t>(to + std::ssize(text) + 1, 0) : to) {}

  // Unlike Python, TorchScript refuses a start past the text, and ignores an end before the start.
  Text Of(Text text) const {
    MRT_CHECK(start <= std::ssize(text), "a search cannot start at ", start,
              " in a string of length ", text.size());
    const Text rest = text.substr(start);
    return end >= start && end - start < std::ssize(rest) ? rest.substr(0, end - start) : rest;
  }

  int64_t start;
  int64_t end;
};

template <bool kLast>
int64_t Find(Text text, Text part, int64_t start, int64_t end) {
  const Window window(text, start, end);
  const Text searched = window.end > window.start ? window.Of(text) : "";
  const size_t at = kLast ? searched.rfind(part) : searched.find(part);
  return at == kNowhere ? -1 : window.start + static_cast<int64_t>(at);
}

template <bool kLast>
int64_t IndexOf(Text text, Text part, int64_t start, int64_t end) {
  const int64_t at = Find<kLast>(text, part, start, end);
  MRT_CHECK(at >= 0, "the substring was not found");
  return at;
}

// Unlike Python, TorchScript counts a match that starts before `end` and runs past it.
int64_t Count(Text text, Text part, int64_t start, int64_t end) {
  const Window window(text, start, end);
  if (window.start > std::min<int64_t>(window.end, std::ssize(text))) return 0;
  const Text rest = text.substr(window.start);
  const size_t limit = window.Of(text).size() + (part.empty() ? 1 : 0);
  const size_t step = std::max<size_t>(part.size(), 1);
  int64_t count = 0;
  for (size_t at = rest.find(part); at < limit; at = rest.find(part, at + step)) ++count;
  return count;
}

std::string Replace(Context& context, Text text, Text old, Text replacement, int64_t limit) {
  std::string result;
  size_t done = 0;
  for (size_t at = text.find(old); at != kNowhere && limit != 0; limit -= limit > 0 ? 1 : 0) {
    Append(context, result, text.substr(done, at - done));
    Append(context, result, replacement);
    done = at + old.size();
    at = text.find(old, std::max(done, at + 1));
  }
  Append(context, result, text.substr(done));
  return result;
}

// A list of strings that is paid for as it grows.
class Pieces {
 public:
  explicit Pieces(Context& context) : context_(context) {}

  void Add(Text piece) {
    if (items_.size() == items_.capacity()) {
      context_.allocator().CheckAffordable(2 * kBytesPerObject * std::ssize(items_));
    }
    items_.emplace_back(std::string(piece));
  }

  Value ToList(bool reversed = false) {
    if (reversed) std::ranges::reverse(items_);
    return Value::NewList(std::move(items_));
  }

 private:
  Context& context_;
  std::vector<Value> items_;
};

template <bool kFromEnd>
Value SplitAt(Context& context, Text text, Text separator, int64_t limit) {
  MRT_CHECK(!separator.empty(), "cannot split at an empty separator");
  Pieces pieces(context);
  for (int64_t cuts = 0; cuts != limit; ++cuts) {
    const size_t at = kFromEnd ? text.rfind(separator) : text.find(separator);
    if (at == kNowhere) break;
    const Text before = text.substr(0, at);
    const Text after = text.substr(at + separator.size());
    pieces.Add(kFromEnd ? after : before);
    text = kFromEnd ? before : after;
  }
  pieces.Add(text);
  return pieces.ToList(kFromEnd);
}

Value SplitWords(Context& context, Text text) {
  Pieces words(context);
  for (size_t start = text.find_first_not_of(kSeparators); start != kNowhere;) {
    const size_t end = text.find_first_of(kSeparators, start);
    words.Add(text.substr(start, end - start));
    start = text.find_first_not_of(kSeparators, end);
  }
  return words.ToList();
}

// Unlike Python, TorchScript counts "\r\n" as two breaks, and keeps each as an item of its own.
Value SplitLines(Context& context, Text text, bool keep_breaks) {
  Pieces lines(context);
  while (!text.empty()) {
    const size_t end = text.find_first_of(kLineBreaks);
    lines.Add(text.substr(0, end));
    if (end == kNowhere) break;
    if (keep_breaks) lines.Add(text.substr(end, 1));
    text.remove_prefix(end + 1);
  }
  return lines.ToList();
}

template <bool kLast>
std::tuple<std::string, std::string, std::string> Partition(const std::string& text,
                                                            const std::string& separator) {
  const size_t at = kLast ? text.rfind(separator) : text.find(separator);
  if (at == kNowhere) return {kLast ? "" : text, "", kLast ? text : ""};
  return {text.substr(0, at), separator, text.substr(at + separator.size())};
}

std::string StripLeft(Text text, Text characters) {
  return std::string(text.substr(std::min(text.find_first_not_of(characters), text.size())));
}

std::string StripRight(Text text, Text characters) {
  return std::string(text.substr(0, text.find_last_not_of(characters) + 1));
}

enum class Alignment : uint8_t { kLeft, kCenter, kRight };

template <Alignment kAlignment>
std::string Justify(Context& context, std::string text, int64_t width, Text filler) {
  MRT_CHECK(filler.size() == 1, "the fill character must be exactly one character");
  if (width <= std::ssize(text)) return text;
  const int64_t missing = width - std::ssize(text);
  const int64_t before = kAlignment == Alignment::kCenter  ? missing / 2 + (missing & width & 1)
                         : kAlignment == Alignment::kRight ? missing
                                                           : 0;
  Grow(context, text, missing);
  text.insert(0, before, filler[0]);
  text.resize(width, filler[0]);
  return text;
}

std::string ExpandTabs(Context& context, Text text, int64_t tab_size) {
  std::string result;
  int64_t column = 0;
  for (const char c : text) {
    const int64_t width = c != '\t' ? 1 : tab_size > 0 ? tab_size - column % tab_size : 0;
    Grow(context, result, width);
    result.append(width, c == '\t' ? ' ' : c);
    column = c == '\n' || c == '\r' ? 0 : column + width;
  }
  return result;
}

std::string Concatenated(Context& context, std::string text, Text more) {
  Append(context, text, more);
  return text;
}

Value Characters(Context& context, Text text) {
  Pieces characters(context);
  for (size_t i = 0; i < text.size(); ++i) characters.Add(text.substr(i, 1));
  return characters.ToList();
}

}  // namespace

MRT_OPERATOR("aten::len.str", [](Text text) { return text.size(); });

MRT_OPERATOR("{aten::__getitem__.str,prim::StringIndex}", [](Text text, int64_t index) {
  return std::string(1, text[WrapIndex(index, text.size(), "string")]);
});

MRT_OPERATOR("aten::slice.str", Sliced<std::string>);

MRT_OPERATOR("aten::add.str", Concatenated);

MRT_OPERATOR("aten::list", Characters);

MRT_OPERATOR("aten::join", [](Context& context, Text separator, const List& parts) {
  std::string joined;
  for (const Value& part : parts.items()) {
    if (&part != parts.items().data()) Append(context, joined, separator);
    Append(context, joined, part.AsString());
  }
  return joined;
});

MRT_OPERATOR("aten::ord", [](Text text) {
  MRT_CHECK(text.size() == 1, "ord() takes one character, but got ", text.size());
  return static_cast<uint8_t>(text[0]);
});

MRT_OPERATOR("aten::chr", [](int64_t code) {
  MRT_CHECK(code >= 0 && code < 0x110000, code, " is not a character");
  return std::string(1, static_cast<char>(code));
});

MRT_OPERATOR("aten::isalpha", ConsistsOf<IsAlpha>);
MRT_OPERATOR("aten::isalnum", ConsistsOf<IsAlnum>);
MRT_OPERATOR("aten::isspace", ConsistsOf<IsSpace>);
MRT_OPERATOR("aten::{isdigit,isdecimal,isnumeric}", ConsistsOf<IsDigit>);

MRT_OPERATOR("aten::islower", [](Text text) {
  return std::ranges::any_of(text, IsLower) && std::ranges::none_of(text, IsUpper);
});

MRT_OPERATOR("aten::isupper", [](Text text) {
  return std::ranges::any_of(text, IsUpper) && std::ranges::none_of(text, IsLower);
});

MRT_OPERATOR("aten::istitle", [](const std::string& text) {
  return std::ranges::any_of(text, IsAlpha) && text == Title(text);
});

MRT_OPERATOR("aten::isprintable", [](Text text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
});

MRT_OPERATOR("aten::isidentifier",
             [](Text text) { return ConsistsOf<IsAlnum>(text) && !IsDigit(text[0]); });

MRT_OPERATOR("aten::lower", Mapped<ToLower>);
MRT_OPERATOR("aten::upper", Mapped<ToUpper>);
MRT_OPERATOR("aten::swapcase", Mapped<SwapCase>);
MRT_OPERATOR("aten::title", Title);

MRT_OPERATOR("aten::capitalize", [](const std::string& text) {
  std::string result = Mapped<ToLower>(text);
  if (!result.empty()) result[0] = ToUpper(result[0]);
  return result;
});

MRT_OPERATOR("aten::find", Find<false>);
MRT_OPERATOR("aten::rfind", Find<true>);
MRT_OPERATOR("aten::index.str", IndexOf<false>);
MRT_OPERATOR("aten::rindex", IndexOf<true>);
MRT_OPERATOR("aten::count", Count);
MRT_OPERATOR("aten::replace", Replace);

MRT_OPERATOR("aten::startswith", [](Text text, Text part, int64_t start, int64_t end) {
  return Window(text, start, end).Of(text).starts_with(part);
});

MRT_OPERATOR("aten::endswith", [](Text text, Text part, int64_t start, int64_t end) {
  return Window(text, start, end).Of(text).ends_with(part);
});

// Without a separator, TorchScript ignores the limit.
MRT_OPERATOR("aten::split.str", [](Context& context, Text text, std::optional<Text> separator,
                                   int64_t limit) {
  return separator ? SplitAt<false>(context, text, *separator, limit) : SplitWords(context, text);
});

MRT_OPERATOR("aten::rsplit", SplitAt<true>);
MRT_OPERATOR("aten::splitlines", SplitLines);
MRT_OPERATOR("aten::partition", Partition<false>);
MRT_OPERATOR("aten::rpartition", Partition<true>);

MRT_OPERATOR("aten::lstrip", StripLeft);
MRT_OPERATOR("aten::rstrip", StripRight);
MRT_OPERATOR("aten::strip", [](Text text, Text characters) {
  return StripRight(StripLeft(text, characters), characters);
});

MRT_OPERATOR("aten::ljust", Justify<Alignment::kLeft>);
MRT_OPERATOR("aten::center", Justify<Alignment::kCenter>);
MRT_OPERATOR("aten::rjust", Justify<Alignment::kRight>);
MRT_OPERATOR("aten::expandtabs", ExpandTabs);
MRT_OPERATOR("aten::zfill", [](Context& context, const std::string& text, int64_t width) {
  return Justify<Alignment::kRight>(context, text, width, "0");
});

}  // namespace mrt::ops
