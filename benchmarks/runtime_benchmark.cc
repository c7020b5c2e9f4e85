// The runtime around the kernels: the interpreter's loop, the cost of a call, and loading.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "cc/runtime/session.h"
#include "cc/runtime/value_files.h"

namespace mrt {
namespace {

constexpr int kTurns = 10'000;

std::shared_ptr<Model> Load(const char* name) {
  return std::make_shared<Model>(MapFile(Concat("testdata/models/", name)), LoadOptions());
}

Tensor Zeros(int64_t count) {
  Tensor tensor = Context().Empty(DType::kFloat32, {count});
  std::memset(tensor.mutable_bytes(), 0, count * sizeof(float));
  return tensor;
}

void TimeCalls(benchmark::State& state, const char* method, const std::vector<Value>& arguments,
               int turns) {
  Session session(Load("toolbox.ptl"), 1);
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(session.Call(method, arguments));
  state.counters["per_turn"] = {
      static_cast<double>(turns),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void IntegerLoopWithBranch(benchmark::State& state) { TimeCalls(state, "count", {kTurns}, kTurns); }
BENCHMARK(IntegerLoopWithBranch);

void ThreeOperatorsOn16Elements(benchmark::State& state) {
  TimeCalls(state, "iterate", {Zeros(16), kTurns}, kTurns);
}
BENCHMARK(ThreeOperatorsOn16Elements);

void EmptyCall(benchmark::State& state) { TimeCalls(state, "echo", {1}, 1); }
BENCHMARK(EmptyCall);

// The time should not depend on the size: the tensor points into the mapping.
void MapTensorOfMegabytes(benchmark::State& state) {
  const std::string path =
      std::filesystem::temp_directory_path() / Concat("mrt_benchmark_", getpid(), ".pt");
  WriteFile(path, [&](ByteSink sink) {
    SaveValue(Zeros(state.range(0) << 18), ValueFormat::kTorch, sink);
  });
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(LoadValue(MapFile(path)));
  std::filesystem::remove(path);
}
BENCHMARK(MapTensorOfMegabytes)->Arg(1)->Arg(256)->Unit(benchmark::kMicrosecond);

void LoadModel(benchmark::State& state, const char* name) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(Load(name));
}
BENCHMARK_CAPTURE(LoadModel, zip, "convnet.ptl")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(LoadModel, flatbuffer, "convnet.ff")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(LoadModel, source, "convnet.pt")->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace mrt

BENCHMARK_MAIN();
