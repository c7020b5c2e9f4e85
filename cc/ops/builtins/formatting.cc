// Values as text, written as TorchScript writes them: "1." for a float, and no quotes on strings.
#include <cmath>

#include "cc/base/limits.h"
#include "cc/core/rebuild.h"
#include "cc/ops/builtins/printing.h"
#include "cc/ops/builtins/sequences.h"
#include "cc/ops/define.h"

namespace mrt::ops {
namespace {

std::string FloatText(double number) {
  const int64_t whole = TruncateToInt(number);
  return static_cast<double>(whole) == number ? Concat(whole, ".") : FormatFloat(number, 'g', 17);
}

std::string AtomText(const Value& value) {
  if (value.is(Value::kFloat)) return FloatText(value.AsFloat());
  if (value.is(Value::kComplex)) {
    const auto [real, imag] = value.AsComplex();
    return Concat(FloatText(real), imag < 0 ? "-" : "+", FloatText(std::abs(imag)), "j");
  }
  return Concat(value);
}

void Write(Context& context, std::string& out, const Value& value, int depth = 0) {
  if (value.is(Value::kString)) return Append(context, out, value.AsString());
  if (value.is(Value::kTensor)) return PrintTensor(context, out, value.AsTensor());
  const bool is_dict = value.is(Value::kDict);
  const bool is_tuple = value.is(Value::kTuple);
  if (!is_dict && !is_tuple && !value.is(Value::kList))
    return Append(context, out, AtomText(value));
  CheckNesting(depth, "a value being printed");
  context.CheckInterrupt();
  const std::vector<Value>& items = value.AsContainer().items();
  Append(context, out, is_dict ? "{" : is_tuple ? "(" : "[");
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) Append(context, out, is_dict && i % 2 == 1 ? ": " : ", ");
    Write(context, out, items[i], depth + 1);
  }
  Append(context, out, is_dict ? "}" : !is_tuple ? "]" : items.size() == 1 ? ",)" : ")");
}

// Only the bare "{}" is a placeholder.
std::string Format(Context& context, std::string_view format, Arguments values) {
  std::string out;
  for (size_t used = 0;; ++used) {
    const size_t at = format.find("{}");
    Append(context, out, format.substr(0, at));
    if (at == std::string_view::npos) return out;
    MRT_CHECK(used < values.size(), "too few arguments for the format string");
    Write(context, out, values[used]);
    format.remove_prefix(at + 2);
  }
}

void WriteConverted(Context& context, std::string& out, char conversion, const Value& value) {
  switch (conversion) {
    case 's':
      return Write(context, out, value);
    case 'd':
    case 'i':
      return Write(context, out, Scalar::From(value).ToInt());
    case 'c':
      if (value.is(Value::kInt)) return out.push_back(static_cast<char>(value.AsInt()));
      MRT_CHECK(value.AsString().size() == 1, "%c takes an int or one character, not ", value);
      return Write(context, out, value);
    case 'e':
    case 'E':
    case 'f':
    case 'F':  // PyTorch narrows to float first.
      return Append(context, out,
                    FormatFloat(static_cast<float>(Scalar::From(value).ToFloat()), conversion, 6));
    default:
      Fail(ErrorCode::kInvalidArgument, "TorchScript has no format specifier %", conversion);
  }
}

std::string PercentFormat(Context& context, std::string_view format, Arguments arguments) {
  // As in Python, several values come as one tuple.
  const bool packed = arguments.size() == 1 && arguments[0].is(Value::kTuple);
  const size_t count = packed ? arguments[0].AsTuple().size() : arguments.size();
  std::string out;
  size_t used = 0;
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] == '%') {
      ++i;
      MRT_CHECK(i < format.size(), "the format string ends in an incomplete specifier");
      if (format[i] != '%') {
        MRT_CHECK(used < count, "too few arguments for the format string");
        WriteConverted(context, out, format[i],
                       packed ? arguments[0].AsTuple()[used] : arguments[used]);
        ++used;
        continue;
      }
    }
    out += format[i];
  }
  MRT_CHECK(used == count, "too many arguments for the format string");
  return out;
}

void Print(Context& context, Arguments values) {
  std::string line;
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0) line += ' ';
    Write(context, line, values[i]);
  }
  context.log->Write(LogLevel::kInfo, Printable(line));
}

// A member holds only its value. `classes` has, for each class, the text of each value.
Value NameEnums(Context& context, const Value& value, const Dict& classes, int depth) {
  if (!value.is_container() || value.is(Value::kObject)) return value;
  if (value.is(Value::kEnum)) {
    const Value* texts = classes.Find(value.AsContainer().type()->name);
    const Value* text = texts ? texts->AsDict().Find(value.AsEnumValue()) : nullptr;
    return text ? *text : value;
  }
  CheckNesting(depth, "a value being printed");
  context.CheckInterrupt();
  context.allocator().CheckAffordable(std::ssize(value.AsContainer().items()) * sizeof(Value));
  return Rebuild(value,
                 [&](const Value& item) { return NameEnums(context, item, classes, depth + 1); });
}

template <int kBitsPerDigit, char kPrefix>
std::string InBase(int64_t number) {
  std::string digits;
  uint64_t rest = number < 0 ? WrappingSub(0, number) : number;
  do {
    digits.insert(0, 1, "0123456789abcdef"[rest % (1 << kBitsPerDigit)]);
    rest >>= kBitsPerDigit;
  } while (rest != 0);
  return Concat(number < 0 ? "-0" : "0", kPrefix, digits);
}

}  // namespace

MRT_OPERATOR("aten::str", [](Context& context, const Value& value) {
  std::string text;
  Write(context, text, value);
  return text;
});

MRT_OPERATOR("prim::name_enums(value: Any&, classes: Dict[str, Any]) -> Any",
             [](Context& context, const Value& value, const Dict& classes) {
               return NameEnums(context, value, classes, 0);
             });

MRT_OPERATOR("aten::format", Format);
MRT_OPERATOR("aten::percentFormat", PercentFormat);
MRT_OPERATOR("prim::Print", Print);
MRT_OPERATOR("aten::_print", [](Context& context, std::string_view line) {
  context.log->Write(LogLevel::kInfo, Printable(line));
});
MRT_OPERATOR("aten::bin", InBase<1, 'b'>);
MRT_OPERATOR("aten::oct", InBase<3, 'o'>);
MRT_OPERATOR("aten::hex", InBase<4, 'x'>);

MRT_TRAITS("{prim::Print,aten::_print} #effect");
// Bytecode has an instruction for this, which PyTorch's lists of operators therefore leave out.
MRT_BECOMES("* -> aten::format");

}  // namespace mrt::ops
