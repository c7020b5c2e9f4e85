// Operators by name: their signatures, and the code that this build has for them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "cc/ops/signature.h"

namespace mrt {

class Context;
struct Operator;
struct Facts;
class Inputs;

// What is known of an operator's first result; see facts.h.
using TypeRule = Facts (*)(const Inputs&);

// A call's arguments, read from the interpreter's registers where they lie.
class Arguments {
 public:
  Arguments(const Value* values, const uint32_t* indices, size_t count)
      : values_(values), indices_(indices), count_(count) {}

  size_t size() const { return count_; }
  const Value& operator[](size_t index) const { return values_[indices_[index]]; }
  Arguments First(size_t count) const { return {values_, indices_, count}; }
  Arguments From(size_t start) const { return {values_, indices_ + start, count_ - start}; }

 private:
  const Value* values_;
  const uint32_t* indices_;
  size_t count_;
};

struct Implementation;

// Unboxes the arguments for a function of one C++ type, calls it and boxes its results.
struct Invoker {
  void (*invoke)(const Implementation&, Context&, Arguments, Value* results);
  size_t argument_count;  // Not counting those that `...` takes.
  size_t result_count;
};

// A typed function behind an untyped door. MRT_OPERATOR in define.h makes these.
struct Implementation {
  using Function = void (*)();

  void Invoke(Context& context, Arguments arguments, Value* results) const {
    invoker->invoke(*this, context, arguments, results);
  }

  const Invoker* invoker;
  Function function;
};

// How an operator is made from an implementation, which may be that of a related operator.
enum class Form : uint8_t {
  kDirect,
  kInPlace,         // relu_ from relu: the result is copied back.
  kInPlaceView,     // unsqueeze_ from unsqueeze: the tensor becomes the view.
  kInPlaceAvoided,  // What relu_ would leave in its argument, as a new tensor.
  kOut,             // add.out from add.
  kOutAsDType,      // zeros.out from zeros, whose dtype is taken from `out`.
  kOnCopy,          // fill from fill_, applied to a copy.
  kCopyOfView,      // permute_copy from permute.
};

using DerivedCall = void (*)(const Operator&, Context&, Arguments, Value* results);

struct Operator {
  Signature signature;
  const Implementation* implementation = nullptr;  // Null if this build lacks it.
  Form form = Form::kDirect;

  DerivedCall call_derived = nullptr;  // For all forms but kDirect.
  TypeRule type_rule = nullptr;
  // For Form::kInPlace: the operator of the same name that leaves its argument alone.
  std::unique_ptr<const Operator> without_write;

  const std::string& name() const { return signature.name; }
};

// The operators that are linked in, as tools/generate/operator_table.py writes them.
struct OperatorTable {
  struct Entry {
    uint32_t signature;       // The offset of a C string in `signatures`.
    uint16_t implementation;  // An index into `implementations`, whose first item is null.
    Form form;
    uint8_t type_rule;  // Likewise, into `type_rules`.
  };

  const char* signatures;
  std::span<const Entry> entries;  // By base name; overloads in the order to try them.
  const Implementation* const* implementations;
  // A build that needs none of these leaves them out.
  DerivedCall call_derived;
  const TypeRule* const* type_rules;
  std::span<const char* const> identities;  // Sorted; see cc/passes/identities.h.
};

// Defined by the operator_library that the program is linked with.
const OperatorTable& LinkedOperators();

// Looks operators up for one model, parsing each signature when it is first asked for. Results
// live as long as the set. Not thread-safe.
class OperatorSet {
 public:
  static constexpr int kNewestVersion = 10;

  explicit OperatorSet(const OperatorTable& table) : table_(table) {}

  // Adds an operator that the table lacks, or replaces one. The implementation is kept alive.
  void Define(Signature signature, std::shared_ptr<const Implementation> implementation);

  // What `name` means in a file of that operator version. Null if no signature is known.
  const Operator* Find(std::string_view name, int version = kNewestVersion);

  // Null unless this build can run the operator.
  const Operator* FindImplemented(std::string_view name);

  // Stands in for an operator that Find does not know, so that it can be named in errors.
  const Operator* Unknown(std::string_view name, size_t result_count);

  std::vector<const Operator*> Overloads(std::string_view base_name, int version = kNewestVersion);

  // The operator whose implementation a derived form runs. Null if this build lacks it.
  const Operator* SourceOf(const Operator& derived);

  const OperatorTable& table() const { return table_; }

 private:
  using Entry = OperatorTable::Entry;

  std::span<const Entry> EntriesNamed(std::string_view base_name) const;
  const Operator* Parsed(const Entry& entry);

  const OperatorTable& table_;
  std::map<const Entry*, Operator> parsed_;
  std::map<std::string, Operator, std::less<>> defined_;
  std::vector<std::shared_ptr<const Implementation>> defined_implementations_;
  std::map<std::pair<std::string, size_t>, Operator> unknown_;
};

}  // namespace mrt
