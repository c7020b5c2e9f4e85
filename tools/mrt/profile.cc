#include "tools/mrt/profile.h"

#include <algorithm>

#include "cc/base/platform.h"

namespace mrt::cli {

Profile::Profile(const Session& session, const std::string& method,
                 const std::vector<Value>& arguments, int calls)
    : session_(session), calls_(calls) {
  const auto record = [](void* self, const char* name, const char* text, int64_t start_ns,
                         int64_t end_ns) {
    static_cast<Profile*>(self)->Record({name, text, start_ns, end_ns});
  };
  Check(mrt_session_set_profiler(session.get(), record, this));
  for (; call_ < calls; ++call_, step_ = 0) Call(session, method, arguments);
  Check(mrt_session_set_profiler(session.get(), nullptr, nullptr));
}

void Profile::Record(Event event) {
  constexpr size_t kMostEvents = 200'000;  // More than trace viewers care to open.
  auto& [count, nanoseconds] = totals_[event.name];
  ++count;
  nanoseconds += event.end_ns - event.start_ns;
  if (call_ == 0 && steps_.size() < kMostEvents)
    steps_.push_back({event.name, event.arguments, Statistic(session_, MRT_STATISTIC_LIVE_BYTES)});
  if (const size_t step = step_++; step < steps_.size() && steps_[step].name == event.name) {
    steps_[step].nanoseconds += event.end_ns - event.start_ns;
    ++steps_[step].calls;
  }
  if (events_.size() < kMostEvents) events_.push_back(std::move(event));
}

Json Profile::ByOperator() const {
  std::vector<std::pair<std::string, std::pair<int64_t, int64_t>>> rows(totals_.begin(),
                                                                        totals_.end());
  std::sort(rows.begin(), rows.end(),
            [](const auto& a, const auto& b) { return a.second.second > b.second.second; });
  Json table = Json::array();
  for (const auto& [name, total] : rows) {
    table.push_back(
        {{"operator", name}, {"count", total.first / calls_}, {"ms", total.second / 1e6 / calls_}});
  }
  return table;
}

void Profile::WriteTrace(const std::string& path) const {
  Json events = Json::array();
  for (const Event& event : events_) {
    events.push_back({{"name", event.name},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", 1},
                      {"ts", (event.start_ns - events_[0].start_ns) / 1e3},
                      {"dur", (event.end_ns - event.start_ns) / 1e3},
                      {"args", {{"arguments", event.arguments}}}});
  }
  WriteFile(path, [&](ByteSink write) { write(Dump({{"traceEvents", events}}, -1)); });
}

}  // namespace mrt::cli
