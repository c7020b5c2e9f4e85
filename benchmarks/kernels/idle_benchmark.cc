// The CPU time that a process uses from 0.05 to 20 ms after a call, with and without a worker that
// could go on spinning. Sleeping itself accounts for the figure of one thread.
#include <benchmark/benchmark.h>

#include <chrono>
#include <ctime>
#include <thread>

#include "cc/kernels/gemm.h"
#include "cc/ops/context.h"

namespace mrt {
namespace {

void IdleAfterACall(benchmark::State& state) {
  Context context(static_cast<int>(state.range(0)));
  std::clock_t used = 0;
  for ([[maybe_unused]] auto turn : state) {
    context.threads().ParallelFor(64, [](int64_t, int) { kernels::SpinMultiplyAdds(10000); });
    context.EndCall();
    // Linux counts a running thread's time only now and then, so an earlier reading would
    // charge some of the call to the pause.
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    const std::clock_t start = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    used += std::clock() - start;
  }
  state.counters["cpu_us"] = {1e6 * used / CLOCKS_PER_SEC, benchmark::Counter::kAvgIterations};
}
BENCHMARK(IdleAfterACall)->ArgName("threads")->DenseRange(1, 2)->Iterations(50);

}  // namespace
}  // namespace mrt
