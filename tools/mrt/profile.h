#pragma once

#include <string>
#include <vector>

#include "tools/mrt/api.h"
#include "tools/mrt/json.h"

namespace mrt::cli {

// The time of each operator, over some calls.
class Profile {
 public:
  // One run of an operator in the first call, timed in every call that has it at the same place.
  struct Step {
    double ms() const { return nanoseconds / 1e6 / calls; }
    double megabytes() const { return live_bytes / 1e6; }

    std::string name;
    std::string arguments;
    int64_t live_bytes;  // As it ends, with its arguments and its results.
    int64_t nanoseconds = 0;
    int calls = 0;
  };

  Profile(const Session& session, const std::string& method, const std::vector<Value>& arguments,
          int calls);

  // For each operator, the slowest first: its name, and its count and milliseconds in one call.
  Json ByOperator() const;

  const std::vector<Step>& steps() const { return steps_; }

  // For chrome://tracing and Perfetto.
  void WriteTrace(const std::string& path) const;

 private:
  struct Event {
    std::string name;
    std::string arguments;
    int64_t start_ns;
    int64_t end_ns;
  };

  void Record(Event event);

  const Session& session_;
  int calls_;
  int call_ = 0;
  size_t step_ = 0;  // Of that call.
  std::vector<Step> steps_;
  std::map<std::string, std::pair<int64_t, int64_t>> totals_;  // The count and the nanoseconds.
  std::vector<Event> events_;
};

}  // namespace mrt::cli
