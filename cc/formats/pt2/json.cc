#include "cc/formats/pt2/json.h"

#include <charconv>
#include <cmath>

#include "cc/base/interrupt.h"
#include "cc/base/limits.h"

namespace mrt::pt2 {
namespace {

constexpr bool IsWordPart(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-' ||
         c == '+' || c == '.';
}

// Takes the four digits of a \u escape.
uint32_t TakeCodeUnit(std::string_view& rest) {
  uint32_t unit = 0;
  const char* digits = rest.data();
  MRT_CHECK(rest.size() >= 4 && std::from_chars(digits, digits + 4, unit, 16).ptr == digits + 4,
            "a string has a broken escape");
  rest.remove_prefix(4);
  return unit;
}

void AppendUtf8(std::string& out, uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((trailing == 0 ? 0 : 0xff80 >> trailing) | code >> 6 * trailing);
  for (int i = trailing; i-- > 0;) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text) : text_(text) {
  MRT_REQUIRE(text.size() < INT32_MAX, kLimitExceeded, "a JSON record has more than 2 GB");
  ParseValue(1);
}

void JsonDocument::Require(bool holds) const { MRT_CHECK(holds, "it is not JSON at byte ", at_); }

char JsonDocument::Peek() {
  for (;; ++at_) {
    Require(at_ < text_.size());
    if (static_cast<uint8_t>(text_[at_]) > ' ') return text_[at_];
  }
}

bool JsonDocument::Accept(char wanted) {
  if (Peek() != wanted) return false;
  ++at_;
  return true;
}

// A quote ends the string if an even number of backslashes stands before it.
void JsonDocument::SkipString() {
  for (size_t backslashes = 1; backslashes % 2 == 1;) {
    const size_t quote = text_.find('"', at_);
    Require(quote != std::string_view::npos);
    for (backslashes = 0; text_[quote - 1 - backslashes] == '\\';) ++backslashes;
    at_ = quote + 1;
  }
}

void JsonDocument::ParseValue(int depth) {
  const char opening = Peek();
  const size_t token = tokens_.size();
  tokens_.push_back({at_++, 0});
  if (token % 4096 == 0) Checkpoint();
  if (opening != '[' && opening != '{') {
    Require(opening == '"' || IsWordPart(opening));
    if (opening == '"') SkipString();
    while (opening != '"' && at_ < text_.size() && IsWordPart(text_[at_])) ++at_;
    tokens_[token].end = at_;
    return;
  }
  CheckNesting(depth, "JSON");
  const char closing = opening == '[' ? ']' : '}';
  while (!Accept(closing)) {
    Require(tokens_.size() == token + 1 || Accept(','));
    if (opening == '{') {
      Require(Peek() == '"');
      ParseValue(depth);
      Require(Accept(':'));
    }
    ParseValue(depth + 1);
  }
  tokens_[token].end = tokens_.size();
}

uint32_t Json::offset() const { return document_->tokens_[token_].begin; }

char Json::first() const { return document_->text_[offset()]; }

uint32_t Json::Next() const {
  return is_array() || is_object() ? document_->tokens_[token_].end : token_ + 1;
}

std::string_view Json::Word() const {
  if (is_array() || is_object()) return "";
  return document_->text_.substr(offset(), document_->tokens_[token_].end - offset());
}

void Json::Expect(bool holds, const char* what) const {
  MRT_CHECK(holds, "expected ", what, " at byte ", offset());
}

bool Json::Bool() const {
  Expect(Word() == "true" || Word() == "false", "true or false");
  return first() == 't';
}

int64_t Json::Int() const {
  const std::optional<int64_t> number = ParseInteger(Word());
  Expect(number.has_value(), "an integer of 64 bits");
  return *number;
}

double Json::Float() const {
  const std::string_view word = is_string() ? Name() : Word();
  if (word == "NaN") return NAN;
  if (word == "Infinity" || word == "-Infinity") return word[0] == '-' ? -INFINITY : INFINITY;
  const std::optional<double> number = ParseFloat(Word());
  Expect(number.has_value(), "a number");
  return *number;
}

std::string_view Json::Name() const {
  Expect(is_string(), "a string");
  const std::string_view quoted = Word();
  return quoted.substr(1, quoted.size() - 2);
}

std::string Json::Text() const {
  constexpr std::string_view kEscaped = "bfnrt", kMeant = "\b\f\n\r\t";
  std::string text;
  for (std::string_view rest = Name();;) {
    const size_t backslash = rest.find('\\');
    text += rest.substr(0, backslash);
    if (backslash == std::string_view::npos) return text;
    const char escaped = rest[backslash + 1];
    rest.remove_prefix(backslash + 2);
    if (escaped != 'u') {
      const size_t control = kEscaped.find(escaped);
      text += control == std::string_view::npos ? escaped : kMeant[control];
      continue;
    }
    uint32_t code = TakeCodeUnit(rest);
    if (code >> 10 == 0xd800 >> 10 && rest.starts_with("\\u")) {
      rest.remove_prefix(2);
      code = 0x10000 + ((code & 0x3ff) << 10 | (TakeCodeUnit(rest) & 0x3ff));
    }
    AppendUtf8(text, code);
  }
}

std::vector<Json> Json::Items() const {
  Expect(is_array(), "an array");
  std::vector<Json> items;
  for (uint32_t item = token_ + 1, end = Next(); item < end; item = At(item).Next())
    items.push_back(At(item));
  return items;
}

std::vector<Json::Member> Json::Members() const {
  Expect(is_object(), "an object");
  std::vector<Member> members;
  for (uint32_t key = token_ + 1, end = Next(); key < end; key = At(key + 1).Next())
    members.push_back({At(key), At(key + 1)});
  return members;
}

Json::Member Json::Choice() const {
  Expect(is_object() && Next() > token_ + 1 && At(token_ + 2).Next() == Next(),
         "an object with one key");
  return {At(token_ + 1), At(token_ + 2)};
}

std::optional<Json> Json::Find(std::string_view key) const {
  Expect(is_object(), "an object");
  for (uint32_t each = token_ + 1, end = Next(); each < end; each = At(each + 1).Next()) {
    if (At(each).Name() == key && At(each + 1).first() != 'n') return At(each + 1);
  }
  return std::nullopt;
}

Json Json::operator[](std::string_view key) const {
  const std::optional<Json> found = Find(key);
  MRT_CHECK(found, "the object at byte ", offset(), " lacks ", key);
  return *found;
}

Json::Index Json::Indexed() const {
  Index index;
  for (const auto& [key, value] : Members()) index.emplace(key.Name(), value);
  return index;
}

Json Lookup(const Json::Index& index, std::string_view key) {
  const auto found = index.find(key);
  MRT_CHECK(found != index.end(), "nothing describes ", key);
  return found->second;
}

}  // namespace mrt::pt2
