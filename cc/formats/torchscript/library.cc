#include "cc/formats/torchscript/library.h"

#include <algorithm>

#include "cc/formats/torchscript/parser.h"
#include "cc/formats/torchscript/types.h"

namespace mrt::torchscript {
namespace {

constexpr std::string_view kCodeFolders[] = {"code/",
                                             "libs/"};  // The second is the legacy layout's.

Class::Kind KindOf(const SourceFile& file, const ClassOutline& outline) {
  const std::string_view base = outline.base ? outline.base->text : "Module";
  if (base == "Module") return Class::kObject;
  if (base == "NamedTuple") return Class::kNamedTuple;
  if (base == "Enum") return Class::kEnum;
  if (base == "Interface" || base == "ModuleInterface") return Class::kInterface;
  file.FailAt(outline.base->offset, ErrorCode::kUnsupported, "class ", outline.name,
              " inherits from ", base,
              "; TorchScript classes inherit only from Module, NamedTuple, Enum or an interface");
}

bool IsNamedTuple(const ClassOutline& outline) {
  return outline.base && outline.base->IsName("NamedTuple");
}

std::string Replace(std::string text, char from, char to) {
  std::replace(text.begin(), text.end(), from, to);
  return text;
}

}  // namespace

std::string DottedName(const Expression& expression) {
  if (expression.kind == Expression::kName) return std::string(expression.name);
  if (expression.kind != Expression::kAttribute) return "";
  std::string name = DottedName(expression.parts[0]);
  return name.empty() ? name : name.append(".").append(expression.name);
}

void Class::AddSlot(std::string name, TypeRef slot_type) {
  slots.emplace(name, slot_names.size());
  slot_names.push_back(std::move(name));
  slot_types.push_back(std::move(slot_type));
}

const SourceFile& Library::AddFile(std::string path, Bytes text) {
  MRT_REQUIRE(text.size() <= SourceFile::kMaxSize, kLimitExceeded, path,
              " is longer than the limit of ", SourceFile::kMaxSize, " bytes");
  return files_.emplace_back(
      SourceFile{std::move(path), std::move(text), static_cast<uint32_t>(files_.size() + 1)});
}

void Library::AddFunctions(const SourceFile& file, const std::string& owner,
                           const std::vector<FunctionOutline>& functions) {
  for (const FunctionOutline& function : functions)
    functions_.insert({Concat(owner, ".", function.name), {&file, function}});
}

void Library::ReadFile(const std::string& qualifier) {
  if (qualifiers_read_.contains(qualifier)) return;
  const SourceFile* file = nullptr;
  for (const std::string_view folder : kCodeFolders) {
    std::string path = Concat(folder, Replace(qualifier, '.', '/'), ".py");
    if (file) break;
    if (sources_.files.contains(qualifier)) file = &AddFile(path, sources_.files[qualifier]);
    if (sources_.archive && sources_.archive->Has(path))
      file = &AddFile(path, sources_.archive->Read(path));
  }
  if (file) {
    FileOutline outline = ParseOutline(*file);
    AddFunctions(*file, qualifier, outline.functions);
    for (ClassOutline& each : outline.classes) {
      const std::string name = Concat(qualifier, ".", each.name);
      AddFunctions(*file, name, each.methods);
      classes_.insert({name, {file, std::move(each)}});
    }
  }
  qualifiers_read_.insert(qualifier);
}

void Library::DefineModule(const std::string& name, Class module, const std::string& record) {
  module.type = Type::Named(name);
  if (!record.empty()) {
    const SourceFile& file = AddFile(record, sources_.archive->Read(record));
    const FileOutline outline = ParseOutline(file);
    AddFunctions(file, name, outline.functions);
    for (const FunctionOutline& method : outline.functions)
      module.method_names.emplace_back(method.name);
  }
  classes_[name].definition = std::move(module);
}

std::string Library::AddGenerated(const std::string& text) {
  if (const auto found = generated_.find(text); found != generated_.end()) return found->second;
  // No name in a file can start like this.
  const std::string qualifier = Concat("<mrt>.", generated_.size());
  const SourceFile& file = AddFile("<mrt>/generated.py", Bytes::CopyOf(text));
  AddFunctions(file, qualifier, ParseOutline(file).functions);
  return generated_[text] = qualifier;
}

std::vector<std::string> Library::FunctionNames() {
  for (const auto& [qualifier, text] : sources_.files) ReadFile(qualifier);
  for (const std::string& path :
       sources_.archive ? sources_.archive->List("code/") : std::vector<std::string>()) {
    const bool read = std::any_of(files_.begin(), files_.end(), [&](const SourceFile& file) {
      return file.path.substr(5) == path;
    });
    if (path.ends_with(".py") && !read)
      ReadFile(Replace(path.substr(0, path.size() - 3), '/', '.'));
  }
  std::vector<std::string> names;
  for (const auto& [name, function] : functions_) {
    const auto owner = classes_.find(name.substr(0, name.rfind('.')));
    const bool declares = owner != classes_.end() && owner->second.outline.base &&
                          owner->second.outline.base->text.ends_with("Interface");
    if (!declares) names.push_back(name);
  }
  return names;
}

void Library::AddMember(Class& owner, const SourceFile& file, const Statement& member) {
  const Expression& target = *member.target;
  const bool is_final = member.annotation && member.annotation->text.starts_with("Final[");
  if (target.kind == Expression::kSubscript && member.value &&
      target.parts[1].literal.is(Value::kString)) {
    // __annotations__["0"] = Type, for a name that is no identifier.
    owner.AddSlot(target.parts[1].literal.AsString(), ResolveType(file, *member.value));
  } else if (member.annotation && !is_final) {
    owner.AddSlot(std::string(target.text), ResolveType(file, *member.annotation));
  } else if (member.value && (is_final || owner.kind == Class::kEnum)) {
    owner.constants.emplace(target.text, RequireConstant(file, *member.value));
  }
}

Class Library::DefineClass(const std::string& name, const SourceFile& file,
                           const ClassOutline& outline) {
  const NestingGuard guard(depth_, "a class that contains itself, or a type,");
  Class defined{KindOf(file, outline)};
  for (const Statement& member : outline.members) AddMember(defined, file, member);
  for (const FunctionOutline& method : outline.methods)
    defined.method_names.emplace_back(method.name);
  if (defined.kind == Class::kNamedTuple) {
    defined.type = Type::NamedTuple(name, defined.slot_names, defined.slot_types);
    CheckSize(*defined.type);
  } else {
    Ref<Type> type = Make<Type>();
    type->kind = Type::kNamed;
    type->name = name;
    type->fields = defined.slot_names;  // So that objects that the code makes have names too.
    defined.type = std::move(type);
  }
  return defined;
}

const Class* Library::FindClass(const std::string& name) {
  ReadFileOf(name);
  const auto found = classes_.find(name);
  if (found == classes_.end()) return nullptr;
  auto& [file, outline, definition] = found->second;
  if (!definition) definition = DefineClass(name, *file, outline);
  return &*definition;
}

const FunctionDefinition* Library::FindFunction(const std::string& name) {
  const std::string owner = name.substr(0, name.rfind('.'));
  ReadFileOf(owner);
  if (!classes_.contains(owner)) ReadFile(owner);
  const auto found = functions_.find(name);
  if (found == functions_.end()) return nullptr;
  auto& [file, outline, definition] = found->second;
  if (definition) return &*definition;

  FunctionDefinition function{file, ParseFunction(*file, outline)};
  for (const FunctionSyntax::Parameter& written : function.syntax.parameters) {
    const bool is_self = function.parameters.empty() && classes_.contains(owner);
    Parameter parameter{std::string(written.name)};
    parameter.type = is_self              ? Type::Named(owner)
                     : written.annotation ? ResolveType(*file, *written.annotation)
                                          : Type::Of(Type::kTensor);
    if (written.default_value)
      parameter.default_value = RequireConstant(*file, *written.default_value);
    function.parameters.push_back(std::move(parameter));
  }
  function.result_type =
      function.syntax.result ? ResolveType(*file, *function.syntax.result) : Type::Of(Type::kAny);
  return &*(definition = std::move(function));
}

TypeRef Library::Resolve(const TypeRef& type) {
  const NestingGuard guard(depth_, "a type");
  if (type->kind == Type::kNamed) {
    ReadFileOf(type->name);
    const auto found = classes_.find(type->name);
    return found != classes_.end() && IsNamedTuple(found->second.outline)
               ? FindClass(type->name)->type
               : type;
  }
  if (type->elements.empty() || !type->name.empty()) return type;
  std::vector<TypeRef> elements(type->elements.size());
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = Resolve(type->elements[i]);
  return Compose(type->kind, std::move(elements));
}

TypeRef Library::ResolveType(const SourceFile& file, const Expression& annotation) {
  TypeRef type;
  try {
    type = Type::Parse(annotation.text);
  } catch (const Error& error) {
    file.FailAt(annotation.offset, error.code(), error.what());
  }
  return Resolve(type);
}

Value Library::RequireConstant(const SourceFile& file, const Expression& expression) {
  std::optional<Value> value = EvaluateConstant(file, expression);
  if (!value) file.FailAt(expression.offset, ErrorCode::kMalformedFile, "expected a constant");
  return *std::move(value);
}

std::optional<Value> Library::EvaluateConstant(const SourceFile& file,
                                               const Expression& expression) {
  const NestingGuard guard(depth_, "a constant");
  const std::vector<Expression>& parts = expression.parts;
  if (expression.kind == Expression::kLiteral) return expression.literal;
  if (expression.kind == Expression::kAttribute && parts[0].IsName("CONSTANTS")) {
    const std::optional<int64_t> index = ParseInteger(expression.name.substr(1));
    if (!index || *index < 0 || *index >= std::ssize(sources_.constants)) {
      file.FailAt(expression.offset, ErrorCode::kMalformedFile, "the file has ",
                  sources_.constants.size(), " constants, and no ", expression.text);
    }
    return sources_.constants[*index];
  }
  if (expression.kind == Expression::kAttribute) {
    const Class* owner =
        expression.text.starts_with("__torch__.") ? FindClass(DottedName(parts[0])) : nullptr;
    if (!owner || owner->kind != Class::kEnum || !owner->constants.contains(expression.name))
      return std::nullopt;
    return Value::NewEnum(owner->type, owner->constants.find(expression.name)->second);
  }

  const std::string callee = expression.kind == Expression::kCall ? DottedName(parts[0]) : "";
  if (callee == "annotate" && parts.size() == 3) return EvaluateConstant(file, parts[2]);
  if (callee == "torch.device" && parts.size() == 2 && parts[1].literal.is(Value::kString))
    return Value::NewDevice(parts[1].literal.AsString());
  const Class* tuple = callee.starts_with("__torch__.") ? FindClass(callee) : nullptr;
  if (expression.kind < Expression::kTuple && !(tuple && tuple->kind == Class::kNamedTuple))
    return std::nullopt;

  std::vector<Value> items;
  for (const Expression& part : std::span(parts).subspan(tuple ? 1 : 0)) {
    std::optional<Value> item = EvaluateConstant(file, part);
    if (!item) return std::nullopt;
    items.push_back(*std::move(item));
  }
  if (expression.kind == Expression::kList) return Value::NewList(std::move(items));
  if (expression.kind != Expression::kDict)
    return Value::NewTuple(std::move(items), tuple ? tuple->type : nullptr);
  Ref<Dict> dict = Make<Dict>();
  for (size_t i = 0; i < items.size(); i += 2) dict->Set(items[i], items[i + 1]);
  return Value(std::move(dict));
}

}  // namespace mrt::torchscript
