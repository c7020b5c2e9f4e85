#pragma once

#include <string>
#include <string_view>

#include "cc/formats/torchscript/source_file.h"

namespace mrt::torchscript {

struct Token {
  enum Kind : uint8_t { kName, kNumber, kString, kSymbol, kEnd };

  bool starts_line() const { return indent >= 0; }

  Kind kind;
  std::string_view text;  // As it is written. Keywords are names: an attribute may be called `in`.
  uint32_t offset;
  int indent;  // Negative unless the token starts a line outside all brackets; 0 at the end.
};

class Lexer {
 public:
  // `offset` must be the start of a line.
  Lexer(const SourceFile& file, size_t offset)
      : file_(file), text_(file.text.view()), at_(offset) {}

  Token Next();

  // Goes to the next line that is indented no deeper than `indent`, reading nothing in between.
  // That is what makes a function that is never called nearly free.
  void SkipIndented(int indent);

 private:
  int SkipSpace();
  size_t NumberEnd() const;
  size_t StringEnd() const;

  const SourceFile& file_;
  std::string_view text_;
  size_t at_;
  int brackets_ = 0;
  bool at_line_start_ = true;
};

// The text that a string token stands for.
std::string Unquote(std::string_view token);

}  // namespace mrt::torchscript
