#include "cc/formats/torchscript/lexer.h"

#include <algorithm>
#include <utility>

#include "cc/base/interrupt.h"

namespace mrt::torchscript {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWord(char c) {
  return IsDigit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0;
}

}  // namespace

// Returns the indentation, if it has come to the first token of a line.
int Lexer::SkipSpace() {
  size_t line_start = at_;
  for (; at_ < text_.size(); ++at_) {
    const char next = text_[at_];
    if (next == '#') {
      at_ = std::min(text_.find('\n', at_), text_.size()) - 1;
    } else if (next == '\n') {
      at_line_start_ = brackets_ == 0;
      line_start = at_ + 1;
    } else if (next != ' ' && next != '\t' && next != '\r') {
      break;
    }
  }
  return std::exchange(at_line_start_, false) ? static_cast<int>(at_ - line_start) : -1;
}

size_t Lexer::NumberEnd() const {
  size_t end = at_ + 1;
  for (; end < text_.size(); ++end) {
    const bool exponent_sign = (text_[end] == '-' || text_[end] == '+') && text_[end - 1] == 'e';
    if (!IsWord(text_[end]) && text_[end] != '.' && !exponent_sign) break;
  }
  return end;
}

size_t Lexer::StringEnd() const {
  for (size_t end = at_ + 1; end < text_.size() && text_[end] != '\n';
       end += text_[end] == '\\' ? 2 : 1) {
    if (text_[end] == text_[at_]) return end + 1;
  }
  file_.FailAt(at_, ErrorCode::kMalformedFile, "a string is not closed");
}

Token Lexer::Next() {
  Checkpoint();
  const int indent = SkipSpace();
  const auto offset = static_cast<uint32_t>(at_);
  if (at_ == text_.size()) return {Token::kEnd, "", offset, 0};

  const char first = text_[at_];
  Token::Kind kind = Token::kSymbol;
  if (IsDigit(first)) {
    kind = Token::kNumber;
    at_ = NumberEnd();
  } else if (IsWord(first)) {
    kind = Token::kName;
    while (at_ < text_.size() && IsWord(text_[at_])) ++at_;
  } else if (first == '"' || first == '\'') {
    kind = Token::kString;
    at_ = StringEnd();
  } else {
    at_ += text_.substr(at_).starts_with("->") ? 2 : 1;
    if (first == '(' || first == '[' || first == '{') ++brackets_;
    if (first == ')' || first == ']' || first == '}') brackets_ = std::max(brackets_ - 1, 0);
  }
  return {kind, text_.substr(offset, at_ - offset), offset, indent};
}

void Lexer::SkipIndented(int indent) {
  brackets_ = 0;
  for (size_t end; (end = text_.find('\n', at_)) != kNowhere;) {
    at_ = std::min(text_.find_first_not_of(' ', end + 1), text_.size());
    const bool blank =
        at_ == text_.size() || text_[at_] == '\n' || text_[at_] == '\r' || text_[at_] == '#';
    if (blank || at_ - (end + 1) > static_cast<size_t>(indent)) continue;
    at_ = end;
    return;
  }
  at_ = text_.size();
}

std::string Unquote(std::string_view token) {
  constexpr std::string_view kLetters = "abfnrtv";
  constexpr std::string_view kControls = "\a\b\f\n\r\t\v";
  const auto is_octal = [](char c) { return c >= '0' && c <= '7'; };
  std::string text;
  for (size_t i = 1; i + 1 < token.size(); ++i) {
    if (token[i] != '\\') {
      text += token[i];
    } else if (is_octal(token[++i])) {
      int code = 0;
      for (int digits = 0; digits < 3 && is_octal(token[i]); ++digits)
        code = 8 * code + (token[i++] - '0');
      text += static_cast<char>(code);
      --i;
    } else {
      const size_t letter = kLetters.find(token[i]);
      text += letter == kNowhere ? token[i] : kControls[letter];
    }
  }
  return text;
}

}  // namespace mrt::torchscript
