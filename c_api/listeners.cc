#include "c_api/listeners.h"

#include "cc/runtime/parts.h"

namespace mrt::c_api {

void Listeners::SetProfiler(mrt_profiler_callback profiler, void* user_data) {
  profiler_ = profiler;
  profiler_data_ = user_data;
  Attach();
}

void Listeners::SetWatcher(mrt_step_callback watcher, bool with_results,
                           const std::shared_ptr<void>& loan) {
  watcher_ = watcher;
  watcher_data_ = loan;
  with_results_ = with_results;
  Attach();
}

void Listeners::Hear(const vm::Step& step) {
  if (profiler_) {
    profiler_(profiler_data_, Printable(step.node.op->name()).c_str(),
              Printable(step.ArgumentText()).c_str(), step.start.count(), step.end.count());
  }
  if (!watcher_) return;
  const mrt_value described{
      {}, LinkedParts().describe_step(model_, step, with_results_ ? &session_.context() : nullptr)};
  CallUser("the watcher", [&] { return watcher_(watcher_data_.get(), &described); });
}

}  // namespace mrt::c_api
