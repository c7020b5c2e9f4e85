// The classes and functions of a model's source, by qualified name. Each file is read, and each
// definition is looked into, only when it is first asked for, so files may refer to one another.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cc/formats/archive/sources.h"
#include "cc/formats/torchscript/source_file.h"
#include "cc/formats/torchscript/syntax.h"

namespace mrt::torchscript {

struct Class {
  enum Kind : uint8_t { kObject, kNamedTuple, kEnum, kInterface };

  Kind kind = kObject;
  TypeRef type;
  std::vector<std::string> slot_names;
  std::vector<TypeRef> slot_types;
  std::map<std::string, uint32_t, std::less<>> slots;
  std::map<std::string, Value, std::less<>> constants;  // Final members, or an enum's.
  std::vector<std::string> method_names;

  void AddSlot(std::string name, TypeRef slot_type);
};

struct FunctionDefinition {
  const SourceFile* file;
  FunctionSyntax syntax;
  std::vector<Parameter> parameters;
  TypeRef result_type;
};

class Library {
 public:
  explicit Library(Sources& sources) : sources_(sources) {}

  // Null if there is none. Results stay valid.
  const Class* FindClass(const std::string& name);
  const FunctionDefinition* FindFunction(const std::string& name);

  // Those with a body. This reads every file.
  std::vector<std::string> FunctionNames();

  TypeRef ResolveType(const SourceFile& file, const Expression& annotation);
  TypeRef Resolve(const TypeRef& type);

  // A literal, a display of constants, CONSTANTS.cN or an enum's member. Nothing for anything else.
  std::optional<Value> EvaluateConstant(const SourceFile& file, const Expression& expression);

  // For the legacy layout: a class whose methods are the functions of that record, if any.
  void DefineModule(const std::string& name, Class module, const std::string& record);

  // Adds functions of mrt's own making, and returns their qualifier.
  std::string AddGenerated(const std::string& text);

  const SourceFile& FileOfUnit(uint32_t unit) const { return files_[unit - 1]; }

 private:
  template <typename Outline, typename Definition>
  struct Entry {
    const SourceFile* file;
    Outline outline;
    std::optional<Definition> definition;
  };

  const SourceFile& AddFile(std::string path, Bytes text);
  void ReadFile(const std::string& qualifier);
  void ReadFileOf(const std::string& name) { ReadFile(name.substr(0, name.rfind('.'))); }
  void AddFunctions(const SourceFile& file, const std::string& owner,
                    const std::vector<FunctionOutline>& functions);
  Class DefineClass(const std::string& name, const SourceFile& file, const ClassOutline& outline);
  void AddMember(Class& owner, const SourceFile& file, const Statement& member);
  Value RequireConstant(const SourceFile& file, const Expression& expression);

  Sources& sources_;
  std::deque<SourceFile> files_;
  std::set<std::string> qualifiers_read_;
  std::map<std::string, std::string> generated_;  // The qualifier of each text.
  std::map<std::string, Entry<ClassOutline, Class>> classes_;
  std::map<std::string, Entry<FunctionOutline, FunctionDefinition>> functions_;
  int depth_ = 0;
};

// "a.b.c" for that chain of attributes on a name; empty for any other expression.
std::string DottedName(const Expression& expression);

}  // namespace mrt::torchscript
