#include "cc/formats/torchscript/parser.h"

#include <algorithm>

#include "cc/base/limits.h"
#include "cc/formats/torchscript/lexer.h"
#include "cc/ir/branches.h"

namespace mrt::torchscript {
namespace {

class Parser {
 public:
  Parser(const SourceFile& file, size_t offset)
      : file_(file), lexer_(file, offset), token_(lexer_.Next()) {}

  FileOutline Outline() {
    FileOutline outline;
    while (token_.kind != Token::kEnd) {
      Require(token_.indent == 0, "a class or a function at the start of a line");
      if (Is("class")) {
        outline.classes.push_back(Class());
      } else if (Is("def")) {
        outline.functions.push_back(SkipFunction());
      } else {
        // The earliest files begin with these, which say nothing that the rest does not.
        Require(Is("import") || Is("op_version_set"), "a class or a function");
        SkipIndented(0);
      }
    }
    return outline;
  }

  FunctionSyntax Function() {
    const int indent = token_.indent;
    FunctionSyntax function{token_.offset};
    Expect("def");
    Name();
    Expect("(");
    while (!Accept(")")) {
      if (!Accept("*"))
        function.parameters.push_back({Name(), ExpressionAfter(":"), ExpressionAfter("=")});
      if (!Is(")")) Expect(",");
    }
    function.result = ExpressionAfter("->");
    function.body = Block(indent);
    return function;
  }

 private:
  // Nested calls and blocks each cost several frames of the parser and of the emitter.
  static constexpr int kMaxDepth = kMaxNesting / 2;

  Token Advance() {
    end_ = token_.offset + token_.text.size();
    return std::exchange(token_, lexer_.Next());
  }

  void SkipIndented(int indent) {
    lexer_.SkipIndented(indent);
    Advance();
  }

  bool Is(std::string_view text) const { return token_.text == text; }

  bool Accept(std::string_view text) {
    if (!Is(text)) return false;
    Advance();
    return true;
  }

  // A token on the next line belongs to the next statement.
  bool Continues(std::string_view text) { return !token_.starts_line() && Accept(text); }

  void Require(bool condition, std::string_view expected) const {
    if (condition) return;
    file_.FailAt(token_.offset, ErrorCode::kMalformedFile, "expected ", expected, ", but found ",
                 token_.kind == Token::kEnd ? "the end of the file" : token_.text.substr(0, 40));
  }

  void Expect(std::string_view text) { Require(Accept(text), text); }

  void CheckDepth(int depth, int limit) const {
    if (depth > limit)
      file_.FailAt(token_.offset, ErrorCode::kLimitExceeded, "the source is nested more than ",
                   limit, " deep");
  }

  std::string_view Name() {
    Require(token_.kind == Token::kName, "a name");
    return Advance().text;
  }

  FunctionOutline SkipFunction() {
    const Token def = Advance();
    Require(token_.kind == Token::kName, "a name");
    const FunctionOutline outline = {token_.text, def.offset - def.indent};
    SkipIndented(def.indent);
    return outline;
  }

  ClassOutline Class() {
    ClassOutline outline{.offset = Advance().offset};
    outline.name = Name();
    if (Accept("(")) {
      outline.base = ExpressionList();
      Expect(")");
    }
    Expect(":");
    while (token_.indent > 0) {
      const Token next = Lexer(lexer_).Next();
      if (Is("def") && next.kind == Token::kName) {
        outline.methods.push_back(SkipFunction());
      } else if (Is("__parameters__") || Is("__buffers__") || (Is("pass") && next.starts_line())) {
        SkipIndented(token_.indent);  // Inference treats all attributes alike.
      } else {
        Simple(outline.members.emplace_back(Statement{.offset = token_.offset}));
        Require(outline.members.back().kind == Statement::kAssign && token_.starts_line(),
                "a member of the class");
      }
    }
    return outline;
  }

  // Returns the indentation of the block that starts here.
  int Indent(int outer_indent) {
    Expect(":");
    Require(token_.indent > outer_indent, "an indented block");
    return token_.indent;
  }

  std::vector<Statement> Block(int outer_indent) {
    struct Level {
      int indent;
      bool is_then = false;
    };
    std::vector<Level> levels = {{Indent(outer_indent)}};
    CheckDepth(++blocks_, kMaxDepth);
    std::vector<Statement> block;
    while (!levels.empty()) {
      const Level level = levels.back();
      if (token_.indent != level.indent) {
        Require(token_.starts_line() && token_.indent < level.indent, "the end of the statement");
        levels.pop_back();
        if (level.is_then) Add(block, Statement::kElse);
        if (level.is_then && token_.indent == levels.back().indent && Accept("else")) {
          levels.push_back({Indent(levels.back().indent)});
        } else if (!levels.empty()) {
          Add(block, Statement::kEndIf);
        }
      } else if (!Accept("pass")) {
        Statement& statement = Add(block, Statement::kEvaluate);
        if (!Header(statement)) {
          Simple(statement);
        } else if (statement.kind == Statement::kIf) {
          CheckDepth(levels.size(), ir::kMostOpenBranches);
          levels.push_back({Indent(level.indent), true});
        } else {
          statement.body = Block(level.indent);
        }
      }
    }
    --blocks_;
    return block;
  }

  [[gnu::noinline]] Statement& Add(std::vector<Statement>& block, Statement::Kind kind) const {
    return block.emplace_back(Statement{kind, token_.offset});
  }

  // These two are out of line, to keep their temporaries out of the frames that nest.
  [[gnu::noinline]] bool Header(Statement& statement) {
    if (Is("if") || Is("while") || Is("with")) {
      statement.kind = Is("if")      ? Statement::kIf
                       : Is("while") ? Statement::kWhile
                                     : Statement::kWith;
      Advance();
      statement.value = Single();
      if (statement.kind == Statement::kWith) statement.target = ExpressionAfter("as");
    } else if (Accept("for")) {
      statement.kind = Statement::kFor;
      statement.target = Atom();
      Expect("in");
      statement.value = Single();
    } else if (Accept("def")) {
      statement.kind = Statement::kDefine;
      statement.target = Atom();
      Expect("(");
      Expect(")");
      statement.annotation = ExpressionAfter("->");
    } else {
      return false;
    }
    return true;
  }

  [[gnu::noinline]] void Simple(Statement& statement) {
    if (blocks_ > 0 && (Is("return") || Is("del"))) {
      statement.kind = Advance().text == "return" ? Statement::kReturn : Statement::kDelete;
      statement.value = token_.starts_line() ? None() : ExpressionList();
      return;
    }
    statement.target = ExpressionList();
    statement.annotation = ExpressionAfter(":");
    if (Continues("=")) statement.value = ExpressionList();
    statement.kind =
        statement.annotation || statement.value ? Statement::kAssign : Statement::kEvaluate;
    if (statement.kind == Statement::kEvaluate) std::swap(statement.value, statement.target);
  }

  std::optional<Expression> ExpressionAfter(std::string_view text) {
    return Continues(text) ? std::optional(Single()) : std::nullopt;
  }

  Expression None() const { return {Expression::kLiteral, token_.offset}; }

  void Finish(Expression& expression) const {
    for (const Expression& part : expression.parts)
      expression.height = std::max(expression.height, part.height + 1);
    CheckDepth(expression.height, kMaxDepth);
    expression.text = file_.text.view().substr(expression.offset, end_ - expression.offset);
  }

  // Makes the expression the first part of a new one.
  [[gnu::noinline]] static void Wrap(Expression& expression, Expression::Kind kind) {
    Expression outer{kind, expression.offset};
    outer.parts.push_back(std::move(expression));
    expression = std::move(outer);
  }

  // One expression, or a tuple without brackets.
  Expression ExpressionList() {
    Expression list = Single();
    if (!Is(",")) return list;
    Wrap(list, Expression::kTuple);
    while (Continues(",") && !token_.starts_line() && !Is("=") && !Is(")"))
      list.parts.push_back(Single());
    Finish(list);
    return list;
  }

  void Items(Expression& expression, std::string_view close) {
    while (!Accept(close)) {
      expression.parts.push_back(Single());
      if (expression.kind == Expression::kCall &&
          expression.parts.back().kind == Expression::kName && Accept("=")) {
        const std::string_view keyword = expression.parts.back().name;
        (expression.parts.back() = Single()).keyword = keyword;
      } else if (expression.kind == Expression::kDict) {
        Expect(":");
        expression.parts.push_back(Single());
      }
      if (!Is(close)) Expect(",");
    }
  }

  void Subscript(Expression& expression) {
    expression.parts.push_back(Is(":") ? None() : Single());
    if (Accept(":")) {
      expression.kind = Expression::kSlice;
      expression.parts.push_back(Is("]") ? None() : Single());
      return Expect("]");
    }
    if (!Is("]")) Expect(",");
    Items(expression, "]");
  }

  Expression Single() {
    CheckDepth(++brackets_, kMaxDepth);
    Expression expression = Atom();
    for (; !token_.starts_line(); Finish(expression)) {
      if (Accept(".")) {
        Wrap(expression, Expression::kAttribute);
        expression.name = Name();
      } else if (Accept("(")) {
        Wrap(expression, Expression::kCall);
        Items(expression, ")");
      } else if (Accept("[")) {
        Wrap(expression, Expression::kSubscript);
        Subscript(expression);
      } else {
        break;
      }
    }
    --brackets_;
    return expression;
  }

  // An int, a float, or the imaginary part of a complex number.
  Value SignedNumber() {
    const std::string sign = Accept("-") ? "-" : "";
    const bool imaginary = token_.text.ends_with('j');
    const std::string text = Concat(sign, token_.text.substr(0, token_.text.size() - imaginary));
    const std::optional<int64_t> integer = imaginary ? std::nullopt : ParseInteger(text);
    const std::optional<double> number = ParseFloat(text);
    Require(number.has_value(), "a number");
    Advance();
    return integer     ? Value(*integer)
           : imaginary ? Value(ComplexNumber{0, *number})
                       : Value(*number);
  }

  [[gnu::noinline]] Value Literal() {
    if (token_.kind == Token::kString) return Unquote(Advance().text);
    if (Accept("None")) return {};
    if (Is("True") || Is("False")) return Advance().text == "True";
    Value real = SignedNumber();
    if (!real.is(Value::kFloat) || !(Continues("+") || (Is("-") && !token_.starts_line())))
      return real;
    Require(Is("-") || token_.text.ends_with('j'), "an imaginary number");
    const Value imaginary = SignedNumber();
    Require(imaginary.is(Value::kComplex), "the end of a complex number");
    return ComplexNumber{real.AsFloat(), imaginary.AsComplex().imag};
  }

  Expression Atom() {
    Expression atom{Expression::kTuple, token_.offset};
    if (Accept("(")) {
      if (!Is(")")) atom = ExpressionList();
      Expect(")");
    } else if (Accept("[")) {
      atom.kind = Expression::kList;
      Items(atom, "]");
    } else if (Accept("{")) {
      atom.kind = Expression::kDict;
      Items(atom, "}");
    } else if (token_.kind == Token::kName && !Is("None") && !Is("True") && !Is("False") &&
               !Is("inf") && !Is("nan")) {
      atom.kind = Expression::kName;
      atom.name = Advance().text;
    } else {
      Require(token_.kind != Token::kEnd && (token_.kind != Token::kSymbol || Is("-")),
              "an expression");
      atom.kind = Expression::kLiteral;
      atom.literal = Literal();
    }
    Finish(atom);
    return atom;
  }

  const SourceFile& file_;
  Lexer lexer_;
  Token token_;
  size_t end_ = 0;  // Of the token before.
  int blocks_ = 0;
  int brackets_ = 0;
};

}  // namespace

FileOutline ParseOutline(const SourceFile& file) { return Parser(file, 0).Outline(); }

FunctionSyntax ParseFunction(const SourceFile& file, const FunctionOutline& outline) {
  return Parser(file, outline.line_offset).Function();
}

}  // namespace mrt::torchscript
