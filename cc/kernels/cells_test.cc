#include "cc/kernels/cells.h"

#include "cc/kernels/testing.h"

namespace mrt::kernels {
namespace {

TEST_ON_EVERY_TIER(Cells);

TEST_P(Cells, FollowTheirFormulas) {
  for (const int64_t size : {1, 7, 16, 35, 300}) {
    const Guarded<float> a = RandomFloats(4 * size, 6), b = RandomFloats(4 * size, 6);
    const Guarded<float> memory = RandomFloats(size, 3), state = RandomFloats(size), hidden(size);
    std::vector<double> next_memory, next_hidden, next_state;
    for (int64_t i = 0; i < size; ++i) {
      const auto sum = [&](int gate) { return double{a[gate * size + i]} + b[gate * size + i]; };
      const auto open = [&](int gate) { return 1 / (1 + std::exp(-sum(gate))); };
      next_memory.push_back(open(1) * memory[i] + open(0) * std::tanh(sum(2)));
      next_hidden.push_back(open(3) * std::tanh(next_memory[i]));
      const double candidate = std::tanh(a[2 * size + i] + open(0) * b[2 * size + i]);
      next_state.push_back((1 - open(1)) * candidate + open(1) * state[i]);
    }
    LstmGates({size, a.data(), b.data(), memory.data(), hidden.data()});
    GruGates({size, a.data(), b.data(), state.data(), state.data()});
    EXPECT_TRUE(Near(memory, next_memory, 2e-6));
    EXPECT_TRUE(Near(hidden, next_hidden, 2e-6));
    EXPECT_TRUE(Near(state, next_state, 2e-6));
  }
}

}  // namespace
}  // namespace mrt::kernels
