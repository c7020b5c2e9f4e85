// The tree of the Python subset that PyTorch prints. Arithmetic is printed as calls, and early
// exits as flags, so there are few forms. Views point into the source file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cc/core/value.h"

namespace mrt::torchscript {

struct Expression {
  enum Kind : uint8_t {
    kLiteral,
    kName,
    kAttribute,  // parts[0].name
    kCall,       // parts[0](parts[1], ...)
    kSubscript,  // parts[0][parts[1], ...]
    kSlice,      // parts[0][parts[1]:parts[2]]; an absent bound is None.
    kTuple,
    kList,
    kDict,  // Keys and values alternate.
  };

  bool IsName(std::string_view wanted) const { return kind == kName && name == wanted; }

  Kind kind;
  uint32_t offset;
  int height = 1;
  std::string_view text;  // All of it.
  std::string_view name;
  std::string_view keyword;  // If it is an argument that is passed by name.
  Value literal;
  std::vector<Expression> parts;
};

struct Statement {
  enum Kind : uint8_t {
    kEvaluate,  // value
    kAssign,    // target: annotation = value, where either of the last two may be absent.
    kReturn,
    kDelete,  // del value
    kIf,      // if value: The statements of its branches follow it, and each branch ends with
    kElse,    // one of these two, since chains of branches are too deep for recursion.
    kEndIf,
    kFor,  // for target in value: body
    kWhile,
    kWith,    // with value as target: body
    kDefine,  // def target(): body, for fork.
  };

  Kind kind;
  uint32_t offset;
  std::optional<Expression> target;
  std::optional<Expression> annotation;
  std::optional<Expression> value;
  std::vector<Statement> body;
};

// A function whose text has not been read yet.
struct FunctionOutline {
  std::string_view name;
  uint32_t line_offset;
};

struct ClassOutline {
  std::string_view name;
  uint32_t offset;
  std::optional<Expression> base;
  std::vector<Statement> members;  // All are assignments.
  std::vector<FunctionOutline> methods;
};

struct FileOutline {
  std::vector<ClassOutline> classes;
  std::vector<FunctionOutline> functions;
};

struct FunctionSyntax {
  struct Parameter {
    std::string_view name;
    std::optional<Expression> annotation;
    std::optional<Expression> default_value;
  };

  uint32_t offset;
  std::vector<Parameter> parameters;
  std::optional<Expression> result;
  std::vector<Statement> body;
};

}  // namespace mrt::torchscript
