#include "cc/base/error.h"

namespace mrt {

void ThrowError(ErrorCode code, std::initializer_list<TextPiece> message) {
  throw Error(code, ConcatPieces(message));
}

}  // namespace mrt
