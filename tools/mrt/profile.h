#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/mrt/api.h"
#include "tools/mrt/json.h"

namespace mrt::cli {

// Where the time of some calls goes. Each entry of its tables has "ms" in one call, its "share" of
// the operators' time, its "operations" and their rate, "gflops".
class Profile {
 public:
  Profile(const Session& session, const std::string& method, const std::vector<Value>& arguments,
          int calls);

  // The slowest first, with the "count" of their steps in one call.
  Json ByOperator() const;
  Json ByLayer() const;

  // The first call's, each timed in every call that has it at the same place.
  Json Steps() const;

  // For chrome://tracing and Perfetto.
  void WriteTrace(const std::string& path) const;

 private:
  // One run of an operator. See mrt_step_callback.
  struct Event {
    std::string name;
    std::vector<std::string> layers;
    std::string result_module;
    std::string arguments;
    std::string shapes;
    double operations;
    int64_t start_ns;
    int64_t end_ns;
  };

  struct Cost {
    void Add(const Event& event);

    int64_t count = 0;
    int64_t nanoseconds = 0;
    double operations = 0;
  };

  struct Layer {
    Cost cost;
    std::string shapes;  // Of its last step.
  };

  struct Step {
    Cost cost;
    int64_t live_bytes;  // As it ends, with its arguments and its results.
  };

  // For a selective build, which has the profiler even if it lacks the watcher.
  void TimeOperatorsAlone(const std::string& method, const std::vector<Value>& arguments);

  static Json Describe(const Event& event);
  Json WithCost(Json entry, const Cost& cost, int64_t calls) const;
  void Record(const Event& event);

  const Session& session_;
  int calls_;
  int call_ = 0;
  size_t step_ = 0;  // Of that call.
  Cost total_;
  std::map<std::string, Cost> operators_;
  std::map<std::vector<std::string>, Layer> layers_;
  std::vector<Event> events_;
  std::vector<Step> steps_;  // For the first events.
};

Json SlowestFirst(Json entries);

}  // namespace mrt::cli
