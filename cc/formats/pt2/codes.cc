#include "cc/formats/pt2/codes.h"

namespace mrt::pt2 {

DType ReadDType(Json code) {
  const int64_t number = code.Int();
  if (number == 13) return DType::kBFloat16;
  MRT_REQUIRE(number >= 1 && number <= 12, kUnsupported, "the program uses ",
              number >= 29 && number <= 33                   ? "a float8 dtype"
              : number == 28 || number == 34 || number == 35 ? "an unsigned dtype wider than uint8"
                                                             : "an unknown dtype",
              " (number ", number, "), which mrt lacks");
  return DTypeFromNumber(number - 1);
}

MemoryFormat ReadMemoryFormat(Json code) {
  using enum MemoryFormat;
  constexpr MemoryFormat kFormats[] = {kRowMajor, kChannelsLast, kChannelsLast3d, kPreserve};
  MRT_CHECK(code.Int() >= 1 && code.Int() <= 4, "there is no memory format ", code.Int());
  return kFormats[code.Int() - 1];
}

int64_t ReadLayout(Json code) {
  constexpr int64_t kStrided = 7;
  MRT_REQUIRE(code.Int() == kStrided, kUnsupported,
              "the program uses sparse or MKL-DNN tensors. Export it with dense ones, from "
              "to_dense()");
  return 0;
}

}  // namespace mrt::pt2
