// Builds messages from mixed values. The formatting is out of line, so a call site stays small.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace mrt {

// A type becomes printable by declaring its own AppendText.
void AppendText(std::string& out, std::string_view text);
inline void AppendText(std::string& out, const std::string& text) { out += text; }
inline void AppendText(std::string& out, const char* text) { out += text; }
void AppendText(std::string& out, int64_t number);
void AppendText(std::string& out, uint64_t number);
void AppendText(std::string& out, double number);  // As Python's repr: "1.0", "1e-05", "inf".

// A printable value with its type erased. It borrows the value.
class TextPiece {
 public:
  TextPiece(const char* text)
      : value_(text), append_([](std::string& out, const void* value) {
          out += static_cast<const char*>(value);
        }) {}

  template <typename T>
    requires(!std::is_array_v<T> && !std::is_pointer_v<T>)
  TextPiece(const T& value) : value_(&value), append_(&Append<T>) {}

  void AppendTo(std::string& out) const { append_(out, value_); }

 private:
  template <typename T>
  static void Append(std::string& out, const void* erased) {
    const T& value = *static_cast<const T*>(erased);
    if constexpr (std::same_as<T, char>) {
      out += value;
    } else if constexpr (std::integral<T>) {
      AppendText(out, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>{value});
    } else if constexpr (std::floating_point<T>) {
      AppendText(out, double{value});
    } else {
      AppendText(out, value);
    }
  }

  const void* value_;
  void (*append_)(std::string&, const void*);
};

std::string ConcatPieces(std::initializer_list<TextPiece> pieces);

template <typename... Parts>
std::string Concat(const Parts&... parts) {
  return ConcatPieces({parts...});
}

template <typename Range>
std::string Join(const Range& items, std::string_view separator = ", ") {
  std::string out;
  std::string_view before;
  for (const auto& item : items) {
    out += before;
    TextPiece(item).AppendTo(out);
    before = separator;
  }
  return out;
}

// Without the spaces, tabs and line ends around it.
std::string_view Trim(std::string_view text);

// The whole text as a decimal number, whatever the locale. Floats may be "inf" or "nan".
std::optional<int64_t> ParseInteger(std::string_view text);
std::optional<double> ParseFloat(std::string_view text);

// Replaces control characters (but newline) and bytes that are not UTF-8 with \xNN, so that text
// from a file can neither drive a terminal nor break a binding's string conversion.
std::string Printable(std::string_view text);

}  // namespace mrt
