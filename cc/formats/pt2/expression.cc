#include "cc/formats/pt2/expression.h"

#include <cmath>

#include "cc/formats/pt2/numbers.h"

namespace mrt::pt2 {
namespace {

struct Infix {
  char sign[3];
  uint8_t precedence;
  char function[9];
};

// A sign stands before those that begin it.
constexpr Infix kInfixes[] = {
    {"**", 7, "pow"}, {"*", 5, "mul"}, {"//", 5, "floordiv"}, {"/", 5, "truediv"}, {"%", 5, "mod"},
    {"+", 4, "add"},  {"-", 4, "sub"}, {"<<", 3, "lshift"},   {">>", 3, "rshift"}, {"&", 2, "and_"},
    {"|", 1, "or_"},  {"==", 0, "eq"}, {"!=", 0, "ne"},       {"<=", 0, "le"},     {">=", 0, "ge"},
    {"<", 0, "lt"},   {">", 0, "gt"}};
constexpr int kNegation = 6;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c & 0x80; }

class ExpressionParser {
 public:
  ExpressionParser(Builder& builder, std::string_view text, const Vocabulary& vocabulary)
      : builder_(builder), text_(text), vocabulary_(vocabulary) {}

  Named Run() {
    const Var var = Conditional();
    Require(Peek() == '\0' && at_ == text_.size());
    return {var, Concat(shown_, text_.substr(shown_until_))};
  }

 private:
  void Require(bool holds) const {
    MRT_REQUIRE(holds, kUnsupported, "mrt cannot read it at character ", at_ + 1);
  }

  char Here() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  char Peek() {
    while (Here() == ' ') ++at_;
    return Here();
  }

  bool Accept(std::string_view token) {
    Peek();
    const size_t end = at_ + token.size();
    if (!text_.substr(at_).starts_with(token)) return false;
    if (IsLetter(token.back()) && end < text_.size() &&
        (IsLetter(text_[end]) || IsDigit(text_[end])))
      return false;
    at_ = end;
    return true;
  }

  std::string_view Identifier(bool with_dots) {
    const size_t start = at_;
    while (IsLetter(Here()) || IsDigit(Here()) || (with_dots && Here() == '.')) ++at_;
    Require(at_ > start);
    return text_.substr(start, at_ - start);
  }

  // A string or a number.
  Value Literal() {
    const char first = Peek();
    const size_t start = at_;
    if (first == '\'' || first == '"') {
      const size_t end = text_.find(first, start + 1);
      Require(end != std::string_view::npos);
      at_ = end + 1;
      return std::string(text_.substr(start + 1, end - start - 1));
    }
    Accept("-");
    Identifier(true);
    if (text_[at_ - 1] == 'e' && (Accept("-") || Accept("+"))) Identifier(false);
    const std::string_view digits = text_.substr(start, at_ - start);
    if (const std::optional<int64_t> integer = ParseInteger(digits)) return *integer;
    const std::optional<double> number = ParseFloat(digits);
    Require(number.has_value());
    return *number;
  }

  Var Conditional() {
    const NestingGuard guard(depth_, "an expression");
    const Var value = Logical(false);
    if (!Accept("if")) return value;
    const Var condition = Logical(false);
    Require(Accept("else"));
    return builder_.Choose(condition, value, Conditional());
  }

  // The right side runs only if the left does not decide, so `n != 0 and m % n == 0` is safe.
  Var Logical(bool is_and) {
    const auto operand = [&](const Vars&) { return Vars{is_and ? Negated() : Logical(true)}; };
    const auto decided = [&](const Vars&) { return Vars{builder_.Constant(!is_and)}; };
    Var value = operand({})[0];
    while (Accept(is_and ? "and" : "or")) {
      value =
          (is_and ? builder_.If(value, operand, decided) : builder_.If(value, decided, operand))[0];
      builder_.Claim(value, Type::kBool);
    }
    return value;
  }

  Var Negated() {
    if (!Accept("not")) return Arithmetic(0);
    const NestingGuard guard(depth_, "an expression");
    return Compute(builder_, "not", {Negated()});
  }

  Var Arithmetic(int lowest) {
    const NestingGuard guard(depth_, "an expression");
    Var value = Accept("-") ? Compute(builder_, "neg", {Arithmetic(kNegation)}) : Primary();
    for (;;) {
      Peek();
      const Infix* infix = std::begin(kInfixes);
      while (infix != std::end(kInfixes) && !text_.substr(at_).starts_with(infix->sign)) ++infix;
      if (infix == std::end(kInfixes) || infix->precedence < lowest) return value;
      Accept(infix->sign);
      // A power groups to the right.
      const Var right = Arithmetic(std::min(infix->precedence + 1, kNegation));
      value = Compute(builder_, infix->function, {value, right});
    }
  }

  Var Primary() {
    if (IsDigit(Peek())) return builder_.Constant(Literal());
    if (Accept("(")) {
      const Var inner = Conditional();
      Require(Accept(")"));
      return inner;
    }
    const size_t start = at_;
    const std::string_view name = Identifier(true);
    if (name == "L") return Argument(start);
    if (name == "True" || name == "False") return builder_.Constant(name == "True");
    if (name == "math.inf") return builder_.Constant(double{INFINITY});
    Require(Accept("("));
    if (name == "Symbol") return Symbol();
    Vars operands = {Conditional()};
    while (Accept(",")) operands.push_back(Conditional());
    Require(Accept(")"));
    return Compute(builder_, name, operands);
  }

  // Its assumptions, such as positive=True, follow from its range.
  [[gnu::noinline]] Var Symbol() {
    const Value name = Literal();
    at_ = std::min(text_.find(')', at_), text_.size());
    Require(name.is(Value::kString) && Accept(")"));
    return vocabulary_.symbol(name.AsString());
  }

  [[gnu::noinline]] Var Argument(size_t start) {
    std::vector<Value> path;
    std::optional<int64_t> dim;
    while (!dim && (Here() == '[' || Here() == '.')) {
      const bool is_size = Accept(".size()[");
      if (!is_size && Accept(".")) {
        path.emplace_back(std::string(Identifier(false)));
        continue;
      }
      Require(is_size || Accept("["));
      Value key = Literal();
      Require(Accept("]") && (!is_size || key.is(Value::kInt)));
      is_size ? void(dim = key.AsInt()) : path.push_back(std::move(key));
    }
    const Named argument = vocabulary_.argument(path, dim);
    shown_ += Concat(text_.substr(shown_until_, start - shown_until_), argument.name);
    shown_until_ = at_;
    return argument.var;
  }

  Builder& builder_;
  const std::string_view text_;
  const Vocabulary& vocabulary_;
  size_t at_ = 0;
  int depth_ = 0;
  std::string shown_;
  size_t shown_until_ = 0;
};

}  // namespace

Named Evaluate(Builder& builder, std::string_view expression, const Vocabulary& vocabulary) {
  return ExpressionParser(builder, expression, vocabulary).Run();
}

}  // namespace mrt::pt2
