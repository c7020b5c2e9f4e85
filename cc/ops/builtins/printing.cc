#include "cc/ops/builtins/printing.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <span>

#include "cc/ops/builtins/sequences.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

std::string Shortest(double number) {
  const std::string text = Concat(number);
  return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

// How all the numbers of one table are written.
struct Style {
  explicit Style(std::span<const double> numbers) {
    bool whole = true;
    double smallest = INFINITY;
    double largest = 0;
    for (const double number : numbers) {
      if (!std::isfinite(number)) continue;
      whole &= number == std::ceil(number);
      smallest = std::min(smallest, std::abs(number));
      largest = std::max(largest, std::abs(number));
    }
    const auto digits = [](double x) {
      return x == 0 ? 1 : static_cast<int>(std::floor(std::log10(x))) + 1;
    };
    const int most = digits(largest);
    const int fewest = digits(std::min(smallest, largest));
    if (whole ? most > 9 : most - fewest > 4) {
      conversion = 'e';
      width = !whole && std::max(std::abs(most), std::abs(fewest)) > 99 ? 12 : 11;
    } else if (whole) {
      conversion = 'g';
      width = most + 1;
    } else if (most > 5 || most < 0) {
      scale = std::pow(10, most - 1);
    } else {
      width = std::max(most, 1) + 6;
    }
  }

  std::string Cell(double number) const {
    std::string text = FormatFloat(number / scale, conversion, conversion == 'g' ? 6 : 4);
    return text.insert(0, std::max<int64_t>(width - std::ssize(text), 0), ' ');
  }

  char conversion = 'f';
  int64_t width = 7;
  double scale = 1;
};

// A matrix that is too wide is printed some columns at a time.
void PrintMatrix(Context& context, std::string& out, std::span<const double> numbers,
                 int64_t columns, std::string_view indent) {
  constexpr int64_t kLineWidth = 80;
  const Style style(numbers);
  const int64_t per_line = (kLineWidth - std::ssize(indent)) / (style.width + 1);
  for (int64_t first = 0; first < columns; first += per_line) {
    const int64_t end = std::min(first + per_line, columns);
    if (per_line < columns)
      out += Concat(first > 0 ? "\n" : "", "Columns ", first + 1, " to ", end, indent);
    if (style.scale != 1) out += Concat(Shortest(style.scale), " *\n", indent);
    for (int64_t row = 0; row < std::ssize(numbers); row += columns) {
      if (row > 0) out += Concat(indent, style.scale != 1 ? " " : "");
      for (int64_t i = first; i < end; ++i) {
        Append(context, out, style.Cell(numbers[row + i]) + (i + 1 < end ? ' ' : '\n'));
      }
    }
  }
}

void PrintMatrices(Context& context, std::string& out, const Tensor& dense) {
  const int64_t area = dense.size(-2) * dense.size(-1);
  const Dims strides = DenseStrides(dense.sizes());
  for (int64_t first = 0; first < dense.numel(); first += area) {
    out += first > 0 ? "\n(" : "(";
    for (int64_t dim = 0; dim < dense.rank() - 2; ++dim)
      out += Concat(first / strides[dim] % dense.size(dim) + 1, ",");
    out += ".,.) = \n";
    PrintMatrix(context, out, std::span(dense.data<double>() + first, area), dense.size(-1), " ");
  }
}

}  // namespace

std::string FormatFloat(double number, char conversion, int precision) {
  const char format[] = {'%', '.', '*', conversion, '\0'};
  std::string text(std::snprintf(nullptr, 0, format, precision, number), '\0');
  std::snprintf(text.data(), text.size() + 1, format, precision, number);
  std::ranges::replace(text, ',', '.');
  return text;
}

void PrintTensor(Context& context, std::string& out, const Tensor& tensor) {
  static constexpr const char* kTypeNames[kDTypeCount] = {
      "Byte",  "Char",   "Short",       "Int",          "Long",          "Half",
      "Float", "Double", "ComplexHalf", "ComplexFloat", "ComplexDouble", "Bool",
      "QInt8", "QUInt8", "QInt32",      "BFloat16"};
  const Tensor dense = context.Empty(DType::kFloat64, tensor.sizes());
  CopyValues(context, tensor, dense);
  const std::span numbers(dense.data<double>(), dense.numel());
  if (tensor.rank() == 0) {
    out += Shortest(numbers[0]) + '\n';
  } else if (tensor.rank() == 1) {
    const Style style(numbers);
    if (style.scale != 1) out += Shortest(style.scale) + " *\n";
    for (const double number : numbers) Append(context, out, style.Cell(number) + '\n');
  } else if (tensor.rank() == 2 && !numbers.empty()) {
    PrintMatrix(context, out, numbers, tensor.size(1), "");
  } else if (!numbers.empty()) {
    PrintMatrices(context, out, dense);
  }
  Append(context, out,
         Concat("[ ", IsQuantized(tensor.dtype()) ? "QuantizedCPU" : "CPU",
                kTypeNames[static_cast<int>(tensor.dtype())], "Type{", Join(tensor.sizes(), ","),
                "} ]"));
}

}  // namespace mrt::ops
