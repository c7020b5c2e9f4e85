#include "cc/runtime/load_options.h"

#include "cc/formats/open.h"
#include "cc/runtime/parts.h"

namespace mrt {

OperatorSet LoadOptions::MakeOperatorSet() const {
  OperatorSet operators(LinkedOperators());
  for (const CustomOperator& custom : custom_operators)
    operators.Define(custom.signature, custom.implementation);
  return operators;
}

std::unique_ptr<ir::Program> LoadOptions::Open(const Bytes& file, OperatorSet& operators) const {
  return OpenProgram(
      LinkedParts().front_ends, file, operators,
      {.limits = limits, .prefer_source = prefer_source, .verify_checksums = verify_checksums});
}

}  // namespace mrt
