#include "cc/formats/bytecode/lite_archive.h"

#include <algorithm>
#include <utility>

#include "cc/formats/archive/source_map.h"
#include "cc/formats/bytecode/program.h"

namespace mrt::bytecode {
namespace {

// By opcode number.
constexpr std::string_view kOpcodeNames[] = {"OP",
                                             "OPN",
                                             "LOAD",
                                             "MOVE",
                                             "STOREN",
                                             "STORE",
                                             "DROP",
                                             "DROPR",
                                             "LOADC",
                                             "JF",
                                             "JMP",
                                             "LOOP",
                                             "RET",
                                             "WAIT",
                                             "CALL",
                                             "GUARD",
                                             "TYPECHECK",
                                             "FAIL_GUARD",
                                             "PROFILE_OP",
                                             "TAIL_CALL",
                                             "INTERFACE_CALL",
                                             "GET_ATTR",
                                             "SET_ATTR",
                                             "LIST_UNPACK",
                                             "TUPLE_CONSTRUCT",
                                             "NAMED_TUPLE_CONSTRUCT",
                                             "LIST_CONSTRUCT",
                                             "DICT_CONSTRUCT",
                                             "CREATE_OBJECT",
                                             "ISINSTANCE",
                                             "TUPLE_SLICE",
                                             "TUPLE_INDEX",
                                             "RAISE_EXCEPTION",
                                             "DICT_INDEX",
                                             "UNCHECKED_CAST",
                                             "__IS__",
                                             "UN_INITIALIZED",
                                             "__ISNOT__",
                                             "FORMAT",
                                             "DEVICE",
                                             "DTYPE",
                                             "DIM",
                                             "__NOT__",
                                             "TO_LIST",
                                             "NUM_TO_TENSOR",
                                             "IS_CUDA",
                                             "FORK",
                                             "WARN"};

// A table is a tuple of (key, value) pairs.
const Value& Field(const Value& table, std::string_view key) {
  for (const Value& pair : table.AsSequence()) {
    if (pair.ItemAt(0).AsString() == key) return pair.ItemAt(1);
  }
  Fail(ErrorCode::kInvalidArgument, "a table lacks its ", key);
}

Instruction ReadInstruction(const Value& triple) {
  const std::string& name = triple.ItemAt(0).AsString();
  const auto* opcode = std::find(kOpcodeNames, std::end(kOpcodeNames), name);
  MRT_REQUIRE(opcode != std::end(kOpcodeNames), kUnsupported,
              "the bytecode has the unknown opcode ", name);
  const int64_t x = triple.ItemAt(1).AsInt();
  const int64_t n = triple.ItemAt(2).AsInt();
  MRT_CHECK(std::in_range<int32_t>(x) && std::in_range<int32_t>(n), "an operand is out of range");
  return {static_cast<Opcode>(opcode - kOpcodeNames), static_cast<int32_t>(x),
          static_cast<int32_t>(n)};
}

OperatorUse ReadOperator(const Value& entry) {
  const std::string& overload = entry.ItemAt(1).AsString();
  OperatorUse use{Concat(entry.ItemAt(0).AsString(), overload.empty() ? "" : ".", overload)};
  if (entry.AsSequence().size() > 2) use.argument_count = entry.ItemAt(2).AsInt();
  return use;
}

Parameter ReadParameter(const Value& table) {
  return {Field(table, "name").AsString(), Type::Parse(Field(table, "type").AsString()),
          Field(table, "default_value")};
}

class LiteProgram final : public Program {
 public:
  LiteProgram(Archive archive, OperatorSet& operators)
      : Program(operators), archive_(std::move(archive)) {
    facts = archive_.ReadFacts();
    facts.format = "PyTorch Mobile bytecode (zip)";
    const char* folder = archive_.List("bytecode/").empty() ? "constants/" : "bytecode/";
    const Value top = archive_.ReadPickle(kBytecodeRecord, folder, &recipe.steps);
    BlameFile(kBytecodeRecord, [&] { ReadFunctions(top.AsTuple()); });
    recipe.root = archive_.ReadPickle("data.pkl", "data/", &recipe.steps);
  }

  std::vector<std::string> Describe(ir::Location location) override {
    const Value entry = FindDebugEntry(location);
    if (entry.is_none()) return Program::Describe(location);
    std::vector<std::string> lines = DescribeModule(location);
    if (const auto line = AuthorsLineByTag(archive_, entry.ItemAt(1).AsInt()))
      lines.push_back("at " + *line);
    return lines;
  }

 private:
  // An entry is (handle, tag, kind, frame), and a frame ((class, attribute), tag, inner, method).
  std::optional<ir::Modules> RecordedModules(ir::Location location) override {
    const Value entry = FindDebugEntry(location);
    if (entry.is_none()) return std::nullopt;
    uint32_t module = 0;
    for (Value frame = entry.ItemAt(3); !frame.is_none(); frame = frame.ItemAt(2)) {
      // A method that a module calls on itself has a frame too.
      const Value& owner = frame.ItemAt(0);
      if (!owner.is_none() && owner.ItemAt(1).AsString() != "SELF")
        module = modules.Child(module, owner.ItemAt(1).AsString());
    }
    const std::string path = modules.Path(module);
    return ir::Modules{{path}, path};
  }

  void ReadFunctions(std::span<const Value> items) {
    const bool numbered = !items.empty() && items[0].is(Value::kInt);
    facts.bytecode_version = numbered ? items[0].AsInt() : kOldestVersion;
    CheckVersion(facts.bytecode_version);
    // The pickle may name one table for many functions; the file's size bounds what is honest.
    entries_left_ = 16 * static_cast<int64_t>(archive_.Read(kBytecodeRecord).size());
    for (const Value& function : items.subspan(numbered ? 1 : 0)) Add(ReadCode(function));
  }

  const std::vector<Value>& Entries(const Value& table, std::string_view key) {
    const std::vector<Value>& entries = Field(table, key).AsSequence();
    entries_left_ -= std::ssize(entries);
    MRT_CHECK(entries_left_ >= 0, "its functions are far larger than the file");
    return entries;
  }

  // Functions repeat a few type strings hundreds of times, and the pickle stores each once.
  const TypeRef& ReadType(const Value& text) {
    TypeRef& type = types_[text.AsString()];
    if (!type) type = Type::Parse(text.AsString());
    return type;
  }

  Code ReadCode(const Value& function) {
    Code code{.name = function.ItemAt(0).AsString()};
    const Value& tables = function.ItemAt(1);
    for (const Value& item : Entries(tables, "instructions"))
      code.instructions.push_back(ReadInstruction(item));
    for (const Value& item : Entries(tables, "operators"))
      code.operators.push_back(ReadOperator(item));
    for (const Value& item : Entries(tables, "types")) code.types.push_back(ReadType(item));
    code.constants = Entries(tables, "constants");
    if (function.AsSequence().size() < 3) return code;

    const Value& schema = function.ItemAt(2);
    code.parameters.emplace();
    for (const Value& item : Entries(schema, "arguments"))
      code.parameters->push_back(ReadParameter(item));
    code.result_type = ReadParameter(Field(schema, "returns").ItemAt(0)).type;
    return code;
  }

  // Instruction -> handle -> entry, through the two records that only debug exports have.
  Value FindDebugEntry(ir::Location location) {
    constexpr const char* kHandles = "mobile_debug_handles.pkl";
    constexpr const char* kEntries = "callstack_debug_map.pkl";
    if (!archive_.Has(kHandles) || !archive_.Has(kEntries)) return {};
    const Value& functions = archive_.ReadDebugPickle(kHandles);
    const Value& entries = archive_.ReadDebugPickle(kEntries);
    for (const Value& function : functions.AsTuple()) {
      if (!function.is(Value::kTuple) || function.ItemAt(0).AsString() != CodeAt(location).name)
        continue;
      const Value& handles = Field(function.ItemAt(1), "function_debug_handles").ItemAt(0);
      const int64_t handle = handles.ItemAt(location.position).AsInt();
      for (const Value& entry : entries.AsTuple()) {
        if (entry.ItemAt(0).AsInt() == handle) return entry;
      }
    }
    return {};
  }

  Archive archive_;
  std::map<std::string, TypeRef> types_;
  int64_t entries_left_ = 0;
};

}  // namespace

std::unique_ptr<ir::Program> ReadLiteArchive(Archive archive, OperatorSet& operators) {
  return std::make_unique<LiteProgram>(std::move(archive), operators);
}

}  // namespace mrt::bytecode
