#include "cc/runtime/session.h"

#include <atomic>
#include <mutex>
#include <thread>

#include "c_api/handles.h"
#include "c_api/listeners.h"
#include "cc/runtime/inspect.h"
#include "cc/runtime/parts.h"

struct mrt_session : mrt::c_api::Tagged<'s'> {
  static constexpr const char* kName = "mrt_session";

  mrt_session(const mrt_model& loaded, int threads)
      : model(loaded), session(loaded.model, threads), listeners(*model.model, session) {}

  const mrt_model model;
  mrt::Session session;
  mrt::c_api::Listeners listeners;
  std::mutex mutex;
  std::atomic<std::thread::id> user;  // The thread that holds the mutex.
};

struct mrt_snapshot : mrt::c_api::Tagged<'n'> {
  static constexpr const char* kName = "mrt_snapshot";
  std::shared_ptr<const mrt::Session::Snapshot> saved;
};

namespace mrt::c_api {
namespace {

// One thread's turn with a session.
class Turn {
 public:
  explicit Turn(mrt_session* handle) : handle_(Open(handle)) {
    MRT_CHECK(handle_.user != std::this_thread::get_id(),
              "a callback cannot use the session that called it");
    handle_.mutex.lock();
    handle_.user = std::this_thread::get_id();
  }
  Turn(const Turn&) = delete;
  ~Turn() {
    handle_.user = std::thread::id();
    handle_.mutex.unlock();
  }

  Session* operator->() const { return &handle_.session; }
  Session& operator*() const { return handle_.session; }

 private:
  mrt_session& handle_;
};

}  // namespace

extern "C" {

mrt_status mrt_session_new(const mrt_model* model, int32_t threads, mrt_session** session) {
  constexpr int kMostThreads = 1024;
  return Create(session, [&] {
    MRT_CHECK(threads >= 0 && threads <= kMostThreads, "the number of threads must be from 0 to ",
              kMostThreads, ", not ", threads);
    return new mrt_session(Open(model), threads);
  });
}

void mrt_session_release(mrt_session* session) { Release(session); }

mrt_status mrt_session_call(mrt_session* session, const char* method, mrt_value* const* arguments,
                            size_t count, mrt_value** result) {
  return CreateValue(result, [&] {
    const mrt_model& model = Open(session).model;
    Value value;
    model.observer.Watch(
        MRT_EVENT_CALL_STARTED,
        [&] { return MakeRecord({{"name", model.name}, {"method", Need(method)}}); },
        [&] { value = Turn(session)->Call(Need(method), ValuesOf(arguments, count)); });
    return value;
  });
}

mrt_status mrt_session_get_attribute(mrt_session* session, const char* name, mrt_value** value) {
  return CreateValue(value, [&] {
    return RequirePart(&Parts::get_attribute, "attributes")(*Turn(session), Need(name));
  });
}

mrt_status mrt_session_set_attribute(mrt_session* session, const char* name,
                                     const mrt_value* value) {
  return Guard([&] {
    RequirePart(&Parts::set_attribute, "attributes")(*Turn(session), Need(name), Open(value).value);
  });
}

mrt_status mrt_session_cancel(mrt_session* session) {
  return Guard([&] { Open(session).session.context().Cancel(); });
}

mrt_status mrt_session_set_timeout(mrt_session* session, double seconds) {
  return Guard([&] { Turn(session)->timeout = TimeoutOf(seconds); });
}

mrt_status mrt_session_set_seed(mrt_session* session, uint64_t seed) {
  return Guard([&] { Turn(session)->context().Seed(seed); });
}

mrt_status mrt_session_set_keep_strides(mrt_session* session, bool keep) {
  return Guard([&] { Turn(session)->keep_strides = keep; });
}

mrt_status mrt_session_set_half_precision(mrt_session* session, bool allow) {
  return Guard([&] { Turn(session)->context().allows_half_precision = allow; });
}

mrt_status mrt_session_reset(mrt_session* session) {
  return Guard([&] { Turn(session)->Reset(); });
}

mrt_status mrt_session_save(mrt_session* session, mrt_snapshot** snapshot) {
  return Create(snapshot, [&] {
    auto saved = RequirePart(&Parts::save, "snapshots")(*Turn(session));
    return new mrt_snapshot{{}, std::move(saved)};
  });
}

void mrt_snapshot_release(mrt_snapshot* snapshot) { Release(snapshot); }

mrt_status mrt_session_restore(mrt_session* session, const mrt_snapshot* snapshot) {
  return Guard(
      [&] { RequirePart(&Parts::restore, "snapshots")(*Turn(session), *Open(snapshot).saved); });
}

mrt_status mrt_session_trim(mrt_session* session) {
  return Guard([&] { Open(session).session.context().allocator().Trim(); });
}

mrt_status mrt_session_statistic(mrt_session* session, mrt_statistic statistic, int64_t* value) {
  return Guard([&] {
    const Allocator::Statistics now = Open(session).session.context().allocator().statistics();
    const int64_t values[] = {now.live_bytes, now.peak_live_bytes, now.cached_bytes,
                              now.system_allocations};
    MRT_CHECK(statistic >= 0 && statistic < std::ssize(values), "there is no statistic ",
              int{statistic});
    *Need(value) = values[statistic];
  });
}

mrt_status mrt_session_set_profiler(mrt_session* session, mrt_profiler_callback profiler,
                                    void* user_data) {
  return Guard([&] {
    const Turn turn(session);
    session->listeners.SetProfiler(profiler, user_data);
  });
}

mrt_status mrt_session_set_watcher(mrt_session* session, bool with_results,
                                   mrt_step_callback watcher, mrt_release_callback release,
                                   void* user_data) {
  return Guard([&] {
    const std::shared_ptr<void> loan = Borrow(release, user_data);
    if (watcher) RequirePart(&Parts::describe_step, "inspect");
    const Turn turn(session);
    session->listeners.SetWatcher(watcher, with_results, loan);
  });
}

}  // extern "C"
}  // namespace mrt::c_api
