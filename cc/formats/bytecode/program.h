#pragma once

#include <map>
#include <vector>

#include "cc/formats/bytecode/code.h"
#include "cc/ir/program.h"

namespace mrt::bytecode {

// Throws for a version that mrt does not read, naming those that it does.
void CheckVersion(int64_t version);

// A program whose functions are lifted from bytecode.
class Program : public ir::Program {
 public:
  explicit Program(OperatorSet& operators) : operators_(operators) {}

  void Add(Code code);

  std::vector<std::string> FunctionNames() override;
  std::vector<std::string> MethodNames(const std::string& class_name) override;
  std::vector<ir::OperatorUse> ListedOperators() override;
  std::vector<std::string> Describe(ir::Location location) override;

 protected:
  const Code& CodeAt(ir::Location location) const { return codes_[location.unit - 1]; }

 private:
  std::optional<ir::Function> MakeFunction(const std::string& name) override;
  // With the argument counts of whichever release wrote the code: see old_operators.h.
  ir::Function LiftInBalance(const Code& code, int operator_version, uint32_t unit);

  OperatorSet& operators_;
  std::vector<Code> codes_;
  std::map<std::string, uint32_t> units_;  // An index into codes_, plus one.
};

}  // namespace mrt::bytecode
