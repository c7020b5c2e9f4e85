// Floats as text. <charconv> would do, but its tables are a quarter of a small build, and the
// phones' C++ libraries lack half of it. The C library is there anyway. It is never shown a decimal
// point, which is all that a locale would change.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "cc/base/text.h"

namespace mrt {
namespace {

constexpr std::string_view kDigits = "0123456789";

double ValueOf(std::string_view digits, int64_t power_of_ten) {
  return std::strtod(Concat(digits, "e", power_of_ten).c_str(), nullptr);
}

// The number is d.ddd times ten to the exponent.
struct Decimal {
  std::string digits;
  int64_t exponent;
};

Decimal ShortestDecimal(double magnitude) {
  for (int count = 1;; ++count) {
    char buffer[48];
    const std::string_view text(buffer,
                                std::snprintf(buffer, sizeof buffer, "%.*e", count - 1, magnitude));
    const size_t e = text.rfind('e');
    Decimal decimal = {Concat(text[0], text.substr(e - (count - 1), count - 1)),
                       std::atoi(&text[e + 1])};
    const int64_t last_place = decimal.exponent - (count - 1);
    if (count == 17 || ValueOf(decimal.digits, last_place) == magnitude) return decimal;
    // Above a power of two the floats lie twice as far apart, so the farther neighbour may do.
    if (decimal.digits.back()++ != '9' && ValueOf(decimal.digits, last_place) == magnitude)
      return decimal;
  }
}

bool EqualsInAnyCase(std::string_view text, std::string_view lower) {
  return std::ranges::equal(text, lower, [](char a, char b) { return (a | 0x20) == b; });
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

bool Take(std::string_view& text, std::string_view choices) {
  const bool found = !text.empty() && choices.find(text[0]) != std::string_view::npos;
  text.remove_prefix(found ? 1 : 0);
  return found;
}

std::optional<double> ParseMagnitude(std::string_view text) {
  if (EqualsInAnyCase(text, "inf") || EqualsInAnyCase(text, "infinity")) return INFINITY;
  if (EqualsInAnyCase(text, "nan")) return NAN;
  const std::string_view whole = TakeDigits(text);
  const std::string_view fraction = Take(text, ".") ? TakeDigits(text) : "";
  if (whole.empty() && fraction.empty()) return std::nullopt;
  int64_t exponent = 0;
  if (Take(text, "eE")) {
    const bool negative = text.starts_with('-');
    Take(text, "+-");
    const std::string_view digits = TakeDigits(text);
    if (digits.empty()) return std::nullopt;
    constexpr int64_t kBeyondAnyText = int64_t{1} << 60;
    exponent = std::min(ParseInteger(digits).value_or(kBeyondAnyText), kBeyondAnyText);
    if (negative) exponent = -exponent;
  }
  if (!text.empty()) return std::nullopt;
  return ValueOf(Concat(whole, fraction), exponent - std::ssize(fraction));
}

}  // namespace

void AppendText(std::string& out, double number) {
  if (std::isnan(number)) return AppendText(out, "nan");
  if (std::signbit(number)) out += '-';
  if (std::isinf(number)) return AppendText(out, "inf");
  auto [digits, exponent] = ShortestDecimal(std::abs(number));
  if (exponent < -4 || exponent >= 16) {
    if (digits.size() > 1) digits.insert(1, ".");
    out += Concat(digits, exponent < 0 ? "e-" : "e+", std::abs(exponent) < 10 ? "0" : "",
                  std::abs(exponent));
    return;
  }
  if (exponent < 0) digits.insert(0, -exponent, '0');
  const size_t point = std::max<int64_t>(exponent, 0) + 1;
  digits.resize(std::max(digits.size(), point + 1), '0');
  out += digits.insert(point, ".");
}

std::optional<double> ParseFloat(std::string_view text) {
  const bool negative = Take(text, "-");
  const std::optional<double> magnitude = ParseMagnitude(text);
  return magnitude && negative ? -*magnitude : magnitude;
}

}  // namespace mrt
