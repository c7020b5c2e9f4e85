#pragma once

#include <memory>

#include "c_api/boundary.h"
#include "cc/runtime/session.h"

namespace mrt::c_api {

// A session's profiler and its watcher. The session hears of no step while it has neither.
class Listeners final : vm::Listener {
 public:
  Listeners(Model& model, Session& session) : model_(model), session_(session) {}

  void SetProfiler(mrt_profiler_callback profiler, void* user_data);
  void SetWatcher(mrt_step_callback watcher, bool with_results, const std::shared_ptr<void>& loan);

 private:
  void Attach() { session_.set_listener(profiler_ || watcher_ ? this : nullptr); }
  void Hear(const vm::Step& step) override;

  Model& model_;
  Session& session_;
  mrt_profiler_callback profiler_ = nullptr;
  void* profiler_data_ = nullptr;
  mrt_step_callback watcher_ = nullptr;
  std::shared_ptr<void> watcher_data_;
  bool with_results_ = false;
};

}  // namespace mrt::c_api
