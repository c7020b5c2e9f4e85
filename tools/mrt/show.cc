#include "tools/mrt/show.h"

#include <cstdio>

#include "cc/base/function_ref.h"

namespace mrt::cli {
namespace {

constexpr size_t kLongestLine = 90;
constexpr size_t kMostText = 1 << 20;

// All items if there are at most `most`, or else the first and the last few.
std::vector<std::string> Abridge(size_t count, size_t most, FunctionRef<std::string(size_t)> show) {
  const size_t edge = std::min<size_t>(3, most / 2);
  std::vector<std::string> texts;
  for (size_t i = 0; i < count; ++i) {
    const bool skips = count > most && i == edge;
    texts.push_back(skips ? "..." : show(i));
    if (skips) i = count - edge - 1;
  }
  return texts;
}

std::string Indent(const std::string& text, size_t width) {
  std::string indented;
  for (const char next : text) indented.append(1, next).append(next == '\n' ? width : 0, ' ');
  return indented;
}

std::string Enclose(const std::string& open, const std::vector<std::string>& items,
                    const char* close) {
  std::string line = Concat(open, Join(items), close);
  if (line.size() <= kLongestLine && line.find('\n') == std::string::npos) return line;
  return Concat(open, Indent("\n" + Join(items, ",\n"), 2), "\n", close);
}

std::string Brief(double number) {
  char text[32];
  std::snprintf(text, sizeof text, "%.5g", number);
  return text;
}

std::string ShowElements(std::span<const int64_t> sizes, size_t first, size_t most,
                         FunctionRef<std::string(size_t)> element) {
  if (sizes.empty()) return element(first);
  const std::vector<std::string> items = Abridge(sizes[0], most, [&](size_t i) {
    return ShowElements(sizes.subspan(1), first * sizes[0] + i, most, element);
  });
  return Concat("[", Indent(Join(items, sizes.size() == 1 ? ", " : ",\n"), 1), "]");
}

std::string ShowTensor(const Value& tensor) {
  const mrt_dtype dtype = tensor.dtype();
  const std::vector<int64_t> sizes = tensor.sizes();
  const bool whole = dtype <= MRT_INT64 || dtype == MRT_BOOL8;
  const bool complex = dtype >= MRT_COMPLEX32 && dtype <= MRT_COMPLEX128;
  const auto integers = whole ? tensor.Elements<int64_t>(MRT_INT64) : std::vector<int64_t>();
  const auto reals = whole ? std::vector<double>()
                           : tensor.Elements<double>(complex ? MRT_COMPLEX128 : MRT_FLOAT64);
  const auto element = [&](size_t i) -> std::string {
    if (dtype == MRT_BOOL8) return integers[i] != 0 ? "True" : "False";
    if (whole) return Concat(integers[i]);
    return complex ? Concat(Brief(reals[2 * i]), reals[2 * i + 1] < 0 ? "" : "+",
                            Brief(reals[2 * i + 1]), "j")
                   : Brief(reals[i]);
  };
  const size_t count = integers.size() + reals.size();
  const size_t most = count <= 100 ? count : sizes.size() <= 3 ? 6 : 2;
  std::string header = Concat(mrt_dtype_name(dtype), "[", Join(sizes), "]");
  if (count == 0) return header;
  const std::string elements = ShowElements(sizes, 0, most, element);
  return header + (elements.find('\n') == std::string::npos ? " " : "\n") + elements;
}

std::string Quote(const std::string& text) {
  std::string quoted = "\"";
  for (const char next : text) {
    quoted += next == '\n'                  ? "\\n"
              : next == '"' || next == '\\' ? std::string{'\\', next}
                                            : std::string(1, next);
  }
  return quoted + "\"";
}

// `room` bounds the work: shared items can make a small value unfold into a huge text.
std::string ShowWithin(const Value& value, size_t& room) {
  const mrt_kind kind = value.kind();
  room -= std::min<size_t>(room, kind == MRT_TENSOR ? 1000 : 10);
  switch (kind) {
    case MRT_NONE:
      return "None";
    case MRT_BOOL:
      return value.AsBool() ? "True" : "False";
    case MRT_INT:
      return Concat(value.AsInt());
    case MRT_FLOAT:
      return Concat(value.AsFloat());
    case MRT_COMPLEX: {
      double real;
      double imaginary;
      Check(mrt_value_get_complex(value.get(), &real, &imaginary));
      return Concat("complex(", real, ", ", imaginary, ")");
    }
    case MRT_STRING:
      return Quote(value.AsString());
    case MRT_DEVICE:
      return Concat("device(", Quote(value.AsString()), ")");
    case MRT_TENSOR:
      return ShowTensor(value);
    default:
      break;
  }
  if (room == 0) return "...";
  const std::vector<std::string> items = Abridge(value.count(), 100, [&](size_t i) {
    const Value key = value.key(i);
    const std::string label = kind == MRT_DICT           ? ShowWithin(key, room) + ": "
                              : key.kind() == MRT_STRING ? key.AsString() + "="
                                                         : "";
    return label + ShowWithin(value.item(i), room);
  });
  if (kind == MRT_LIST) return Enclose("[", items, "]");
  if (kind == MRT_DICT) return Enclose("{", items, "}");
  const std::string name = value.class_name();
  return Enclose(name.substr(name.rfind('.') + 1) + "(", items, ")");
}

}  // namespace

std::string Show(const Value& value) {
  size_t room = kMostText;
  return ShowWithin(value, room);
}

std::string Fixed(double number, int decimals) {
  char text[400];
  std::snprintf(text, sizeof text, "%.*f", decimals, number);
  return text;
}

std::string Pad(std::string text, int width) {
  const size_t missing = std::max<int64_t>(std::abs(width) - std::ssize(text), 0);
  return text.insert(width > 0 ? 0 : text.size(), missing, ' ');
}

}  // namespace mrt::cli
