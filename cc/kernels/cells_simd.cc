#include "cc/kernels/cells.h"

#include "cc/kernels/simd_math.h"

MRT_BEGIN_TIER
namespace {

HWY_INLINE Floats GateSum(const CellRow<float>& row, int gate, int64_t i, auto lanes) {
  return Load(row.from_input + gate * row.size + i, lanes) +
         Load(row.from_hidden + gate * row.size + i, lanes);
}

}  // namespace

// Each takes two passes, whose chains of steps are short enough to overlap.
void LstmGates(const CellRow<float>& arguments) {
  const CellRow<float> row = arguments;  // A copy, which no store can alias.
  ForEachVector(row.size, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    const Floats added = TimesSigmoid(TanhOf(GateSum(row, 2, i, lanes)), GateSum(row, 0, i, lanes));
    const Floats kept = TimesSigmoid(Load(row.state + i, lanes), GateSum(row, 1, i, lanes));
    Store(kept + added, row.state + i, lanes);
  });
  ForEachVector(row.size, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
    Store(TimesSigmoid(TanhOf(Load(row.state + i, lanes)), GateSum(row, 3, i, lanes)),
          row.hidden + i, lanes);
  });
}

void GruGates(const CellRow<float>& arguments) {
  const CellRow<float> row = arguments;
  constexpr int64_t kPiece = 256;
  float sums[kPiece];
  for (int64_t first = 0; first < row.size; first += kPiece) {
    const int64_t count = HWY_MIN(kPiece, row.size - first), third = 2 * row.size + first;
    ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const Floats recalled =
          TimesSigmoid(Load(row.from_hidden + third + i, lanes), GateSum(row, 0, first + i, lanes));
      Store(Load(row.from_input + third + i, lanes) + recalled, sums + i);
    });
    ForEachVector(count, [&](int64_t i, auto lanes) MRT_INLINE_LAMBDA {
      const Floats candidate = TanhOf(Load(sums + i));
      const Floats change = Load(row.state + first + i, lanes) - candidate;
      Store(candidate + TimesSigmoid(change, GateSum(row, 1, first + i, lanes)),
            row.hidden + first + i, lanes);
    });
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(LstmGates);
MRT_EXPORT_KERNEL(GruGates);
