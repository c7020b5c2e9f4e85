#include "cc/formats/bytecode/program.h"

#include <set>

#include "cc/formats/bytecode/lifter.h"
#include "cc/ir/verifier.h"

namespace mrt::bytecode {

void CheckVersion(int64_t version) {
  MRT_REQUIRE(version >= kOldestVersion && version <= kNewestVersion, kUnsupported,
              "the file has bytecode version ", version, ", and mrt reads versions ",
              kOldestVersion, " to ", kNewestVersion);
}

void Program::Add(Code code) {
  // Bytecode cannot tell a default of None from none at all. None can only be meant as a default
  // for an optional parameter that no required one follows.
  if (code.parameters) {
    bool may_be_left_out = true;
    for (auto parameter = code.parameters->rbegin(); parameter != code.parameters->rend();
         ++parameter) {
      if (!parameter->default_value->is_none()) continue;
      may_be_left_out = may_be_left_out && parameter->type->kind == Type::kOptional;
      if (!may_be_left_out) parameter->default_value.reset();
    }
  }
  if (units_.try_emplace(code.name, codes_.size() + 1).second) codes_.push_back(std::move(code));
}

std::vector<std::string> Program::FunctionNames() {
  std::vector<std::string> names;
  names.reserve(codes_.size());
  for (const Code& code : codes_) names.push_back(code.name);
  return names;
}

std::vector<std::string> Program::MethodNames(const std::string& class_name) {
  const std::string prefix = class_name + ".";
  std::vector<std::string> names;
  for (auto unit = units_.lower_bound(prefix);
       unit != units_.end() && unit->first.starts_with(prefix); ++unit) {
    if (unit->first.rfind('.') == class_name.size())
      names.push_back(unit->first.substr(prefix.size()));
  }
  return names;
}

std::vector<ir::OperatorUse> Program::ListedOperators() {
  std::vector<ir::OperatorUse> uses;
  for (const Code& code : codes_) {
    const Dialect newest = DialectsOf(code.operators, operators_).back();
    for (size_t i = 0; i < newest.size(); ++i) {
      uses.push_back(code.operators[i]);
      if (newest[i]) uses.back().name = newest[i]->current_name();
    }
  }
  return uses;
}

std::vector<std::string> Program::Describe(ir::Location location) {
  std::vector<std::string> lines = DescribeModule(location);
  lines.push_back(Concat("at instruction ", location.position, " of ", CodeAt(location).name));
  return lines;
}

ir::Function Program::LiftInBalance(const Code& code, int operator_version, uint32_t unit) {
  const std::vector<Dialect> dialects = DialectsOf(code.operators, operators_);
  for (auto dialect = dialects.begin();; ++dialect) {
    try {
      ir::Function function = Lift(code, *dialect, operators_, operator_version, unit);
      ir::Verify(function);
      return function;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kMalformedFile || dialect + 1 == dialects.end()) throw;
    }
  }
}

std::optional<ir::Function> Program::MakeFunction(const std::string& name) {
  const auto unit = units_.find(name);
  if (unit == units_.end()) return std::nullopt;
  const Code& code = codes_[unit->second - 1];
  const auto version = static_cast<int>(facts.operator_version);
  try {
    return LiftInBalance(code, version, unit->second);
  } catch (const Error& error) {
    // The lifter guesses the operands of operators that it does not know, and may have been wrong.
    std::set<std::string> unknown;
    for (const OperatorUse& use : code.operators) {
      if (!operators_.Find(use.name, version)) unknown.insert(use.name);
    }
    MRT_REQUIRE(unknown.empty() || error.code() != ErrorCode::kMalformedFile, kMissingOperator,
                name, " needs operators that mrt does not know: ", Join(unknown));
    throw;
  }
}

}  // namespace mrt::bytecode
