#include "cc/formats/megengine/modes.h"

#include <string_view>

namespace mrt::megengine {

using enum wire::Mode;

size_t OperandCount(wire::Mode mode) {
  switch (mode) {
    case Add:
    case And:
    case Atan2:
    case Eq:
    case FloorDiv:
    case FuseAddHSwish:
    case FuseAddRelu:
    case FuseAddSigmoid:
    case FuseAddTanh:
    case Leq:
    case LogSumExp:
    case Lt:
    case Max:
    case Min:
    case Mod:
    case Mul:
    case Neq:
    case Or:
    case Pow:
    case Prelu:
    case Rmulh:
    case Shl:
    case Shr:
    case Sub:
    case SwitchGt0:
    case TrueDiv:
    case Xor:
      return 2;
    case Clip:
    case CondLeqMov:
    case CondLtMov:
    case FuseMulAdd3:
      return 3;
    case FuseMulAdd4:
      return 4;
    default:
      return mode > Sign || std::string_view(wire::EnumNameMode(mode)).ends_with("Grad") ? 0 : 1;
  }
}

std::optional<wire::Mode> PlainMode(uint32_t multi_type_mode) {
  constexpr uint32_t kFirst = 6;
  // clang-format off
  static constexpr wire::Mode kModes[] = {
      Add, FuseAddRelu, Mul, Min, Max, Sub, TrueDiv, FuseAddSigmoid, FuseAddTanh, Relu, Abs,
      Sigmoid, Exp, Tanh, FuseMulAdd3, FastTanh, Negate, Acos, Asin, Ceil, Cos, Expm1, Floor, Log,
      Log1p, Sin, Round, Erf, Erfinv, Erfc, Erfcinv, AbsGrad, FloorDiv, Mod, SigmoidGrad, SwitchGt0,
      TanhGrad, Lt, Leq, Eq, Pow, LogSumExp, FastTanhGrad, Atan2, CondLeqMov, HSwish, FuseAddHSwish,
      HSwishGrad, FuseMulAdd3, Mul, FuseMulAdd3, CondLtMov, Eq, Neq, Lt, Leq, IsNan, IsInf};
  // clang-format on
  static_assert(kFirst + std::size(kModes) == 64 && kModes[kFirstBoolMode - kFirst] == Eq);
  if (multi_type_mode == 0) return FuseMulAdd3;  // Of 16-bit by 32-bit integers.
  if (multi_type_mode < kFirst || multi_type_mode >= kFirst + std::size(kModes)) return {};
  return kModes[multi_type_mode - kFirst];
}

}  // namespace mrt::megengine
