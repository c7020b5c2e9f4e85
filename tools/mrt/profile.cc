#include "tools/mrt/profile.h"

#include <algorithm>

#include "cc/base/platform.h"
#include "tools/mrt/labels.h"

namespace mrt::cli {
namespace {

bool CanWatch(const Session& session) {
  const auto ignore = [](void*, const mrt_value*) { return MRT_OK; };
  return mrt_session_set_watcher(session.get(), false, ignore, nullptr, nullptr) == MRT_OK;
}

}  // namespace

Profile::Profile(const Session& session, const std::string& method,
                 const std::vector<Value>& arguments, int calls)
    : session_(session), calls_(calls) {
  if (!CanWatch(session)) {
    TimeOperatorsAlone(method, arguments);
    return;
  }
  const auto record = [&](const Value& step) {
    Record({step["operator"].AsString(), step["layers"].strings(), step["result_module"].AsString(),
            step["arguments"].AsString(), step["shapes"].AsString(), step["operations"].AsFloat(),
            step["start_ns"].AsInt(), step["end_ns"].AsInt()});
  };
  for (; call_ < calls; ++call_, step_ = 0) CallWatched(session, method, arguments, false, record);
}

void Profile::TimeOperatorsAlone(const std::string& method, const std::vector<Value>& arguments) {
  const auto record = [](void* self, const char* name, const char* text, int64_t start_ns,
                         int64_t end_ns) {
    static_cast<Profile*>(self)->Record({name, {""}, "", text, "", 0, start_ns, end_ns});
  };
  Check(mrt_session_set_profiler(session_.get(), record, this));
  for (; call_ < calls_; ++call_, step_ = 0) Call(session_, method, arguments);
  Check(mrt_session_set_profiler(session_.get(), nullptr, nullptr));
}

void Profile::Cost::Add(const Event& event) {
  ++count;
  nanoseconds += event.end_ns - event.start_ns;
  operations += event.operations;
}

void Profile::Record(const Event& event) {
  constexpr size_t kMostEvents = 200'000;  // More than trace viewers care to open.
  total_.Add(event);
  operators_[event.name].Add(event);
  Layer& layer = layers_[event.layers];
  layer.cost.Add(event);
  layer.shapes = event.shapes;
  if (events_.size() < kMostEvents) {
    events_.push_back(event);
    if (call_ == 0) steps_.push_back({.live_bytes = Statistic(session_, MRT_STATISTIC_LIVE_BYTES)});
  }
  if (const size_t step = step_++; step < steps_.size() && events_[step].name == event.name)
    steps_[step].cost.Add(event);
}

Json Profile::Describe(const Event& event) {
  return {{"operator", event.name},
          {"layers", event.layers},
          {"result_module", event.result_module},
          {"arguments", event.arguments},
          {"shapes", event.shapes}};
}

// `cost` has added up over that many calls.
Json Profile::WithCost(Json entry, const Cost& cost, int64_t calls) const {
  const double ms = cost.nanoseconds / 1e6 / calls, total_ms = total_.nanoseconds / 1e6 / calls_;
  entry["ms"] = ms;
  entry["share"] = total_ms > 0 ? ms / total_ms : 0;
  entry["operations"] = cost.operations / calls;
  entry["gflops"] =
      cost.operations > 0 && ms > 0 ? Json(cost.operations / cost.nanoseconds) : Json();
  return entry;
}

Json Profile::ByOperator() const {
  Json table = Json::array();
  for (const auto& [name, cost] : operators_)
    table.push_back(WithCost({{"operator", name}, {"count", cost.count / calls_}}, cost, calls_));
  return SlowestFirst(std::move(table));
}

Json Profile::ByLayer() const {
  Json table = Json::array();
  for (const auto& [paths, layer] : layers_) {
    const Json entry = {
        {"layers", paths}, {"shapes", layer.shapes}, {"count", layer.cost.count / calls_}};
    table.push_back(WithCost(entry, layer.cost, calls_));
  }
  return SlowestFirst(std::move(table));
}

Json Profile::Steps() const {
  Json table = Json::array();
  for (size_t i = 0; i < steps_.size(); ++i) {
    Json entry = Describe(events_[i]);
    entry["step"] = i + 1;
    entry["live_bytes"] = steps_[i].live_bytes;
    table.push_back(WithCost(std::move(entry), steps_[i].cost, steps_[i].cost.count));
  }
  return table;
}

void Profile::WriteTrace(const std::string& path) const {
  Json events = Json::array();
  for (const Event& event : events_) {
    Cost cost;
    cost.Add(event);
    Json details = WithCost(Describe(event), cost, 1);
    details["layer"] = LayerLabel(details);
    events.push_back({{"name", event.name},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", 1},
                      {"ts", (event.start_ns - events_[0].start_ns) / 1e3},
                      {"dur", cost.nanoseconds / 1e3},
                      {"args", std::move(details)}});
  }
  WriteFile(path, [&](ByteSink write) { write(Dump({{"traceEvents", events}}, -1)); });
}

Json SlowestFirst(Json entries) {
  std::ranges::sort(entries.get_ref<Json::array_t&>(), std::greater(),
                    [](const Json& entry) { return entry["ms"].get<double>(); });
  return entries;
}

}  // namespace mrt::cli
