#include "cc/base/text.h"

#include <algorithm>
#include <charconv>

namespace mrt {
namespace {

// The length of the printable UTF-8 character that starts `text`, or 0 if there is none.
size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return (lead >= 0x20 && lead != 0x7f) || lead == '\n' ? 1 : 0;
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr uint32_t kSmallest[] = {0xa0, 0x800, 0x10000};  // 0x80 to 0x9f are controls too.
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  // Line separators, and the controls that make a terminal reorder what follows them.
  const bool layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code >= kSmallest[length - 2] && code <= 0x10ffff && !surrogate && !layout ? length : 0;
}

}  // namespace

void AppendText(std::string& out, std::string_view text) { out += text; }
void AppendText(std::string& out, int64_t number) { out += std::to_string(number); }
void AppendText(std::string& out, uint64_t number) { out += std::to_string(number); }

std::string ConcatPieces(std::initializer_list<TextPiece> pieces) {
  std::string out;
  for (const TextPiece& piece : pieces) piece.AppendTo(out);
  return out;
}

std::string_view Trim(std::string_view text) {
  constexpr const char* kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  int64_t number;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::string Printable(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string out;
  while (!text.empty()) {
    const size_t length = PrintableLength(text);
    const auto byte = static_cast<uint8_t>(text[0]);
    if (length == 0) out += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    out += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

}  // namespace mrt
