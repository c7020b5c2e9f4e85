// The switches of the process. mrt never records gradients and has one engine, so most do nothing.
#pragma once

#include <chrono>

#include "mrt/libtorch/runner.h"

namespace c10 {
inline namespace on_mrt {

struct InferenceMode {
  explicit InferenceMode(bool = true) {}
  InferenceMode(const InferenceMode&) = delete;
};

enum class QEngine : uint8_t { NoQEngine, FBGEMM, QNNPACK };

}  // namespace on_mrt
}  // namespace c10

namespace at {
inline namespace on_mrt {

using AutoGradMode = InferenceMode;
using AutoNonVariableTypeMode = InferenceMode;
using AutoDispatchBelowADInplaceOrView = InferenceMode;
using NoGradGuard = InferenceMode;

// The int8 operators compute as QNNPACK's do.
struct Context {
  QEngine qEngine() const { return QEngine::QNNPACK; }
  void setQEngine(QEngine) {}
  const std::vector<QEngine>& supportedQEngines() const { return engines; }

  std::vector<QEngine> engines = {QEngine::QNNPACK};
};

inline Context& globalContext() {
  static Context context;
  return context;
}

// Both hold for modules that have not been called yet. The seed holds for functions at once.
inline void set_num_threads(int count) { mrt_libtorch::Threads() = count; }
inline void manual_seed(uint64_t seed) { mrt_libtorch::Seed() = seed; }

}  // namespace on_mrt
}  // namespace at

namespace torch {
namespace autograd {
using at::AutoGradMode;
}

namespace jit {
using GraphOptimizerEnabledGuard = InferenceMode;
}
}  // namespace torch

namespace caffe2 {
inline namespace on_mrt {

class Timer {
 public:
  void Start() { start_ = Clock::now(); }
  float Seconds() const { return std::chrono::duration<float>(Clock::now() - start_).count(); }
  float MilliSeconds() const { return 1e3F * Seconds(); }
  float MicroSeconds() const { return 1e6F * Seconds(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace on_mrt
}  // namespace caffe2
