// The gates of recurrent cells, for one row of one step.
#pragma once

#include <cstdint>

#include "cc/kernels/tier.h"

namespace mrt::kernels {

template <typename T>
struct CellRow {
  int64_t size;
  // The two linear maps. Each has a run of `size` for each gate, in PyTorch's order.
  const T* from_input;
  const T* from_hidden;
  T* state;   // An LSTM's memory, which is updated, or a GRU's previous hidden state.
  T* hidden;  // May be the latter.
};

extern const Kernel<void(const CellRow<float>& row)> LstmGates, GruGates;

}  // namespace mrt::kernels
