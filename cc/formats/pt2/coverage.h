// A graph is right only for the arguments that it was exported for, and does not check them itself.
// This emits the checks.
#pragma once

#include <map>
#include <span>

#include "cc/formats/pt2/structure.h"

namespace mrt::pt2 {

class Coverage {
 public:
  Coverage(Builder& builder, std::vector<std::string>& warnings)
      : builder_(builder), warnings_(warnings) {}

  // Each checks one argument as far as it can alone. The first returns the tensor to use.
  Var ExpectTensor(const Named& given, Json description);
  void ExpectInt(const Named& given, Json description);
  void ExpectKind(const Named& given, Type::Kind kind);
  void ExpectConstant(const Named& given, Var constant);

  // Then these check the sizes that may vary.
  void CheckSizes(Json ranges);
  void CheckGuard(const std::string& guard, const Structure& arguments,
                  std::span<const Named> leaves);

 private:
  struct Size {
    Named given;
    std::string expression;
  };

  // The size that a symbol was found from is `offset + step * value`.
  struct Symbol {
    Named source;
    Var value;
    Var step = ir::kNoVar;  // If the size is the symbol itself.
    Var offset = ir::kNoVar;
  };

  Named SizeOf(const Named& tensor, int64_t dim);
  Var EvaluateSize(const Size& size, Var unknown);
  void Relate(const Size& size);
  void CheckBound(const Symbol& symbol, int64_t bound, bool is_upper);
  void Require(Var condition, const Named& subject, const char* demand, const Vars& rest);
  void WarnIfUnreadable(const std::string& what, FunctionRef<void()> check);

  Builder& builder_;
  std::vector<std::string>& warnings_;
  std::vector<Size> sizes_;
  std::map<std::string, Symbol, std::less<>> symbols_;
};

}  // namespace mrt::pt2
