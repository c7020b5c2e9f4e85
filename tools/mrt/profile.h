#pragma once

#include <string>
#include <vector>

#include "tools/mrt/api.h"
#include "tools/mrt/json.h"

namespace mrt::cli {

// The time of each operator, over some calls.
class Profile {
 public:
  Profile(const Session& session, const std::string& method, const std::vector<Value>& arguments,
          int calls);

  // For each operator, the slowest first: its name, and its count and milliseconds in one call.
  Json ByOperator() const;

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

  int calls_;
  std::map<std::string, std::pair<int64_t, int64_t>> totals_;  // The count and the nanoseconds.
  std::vector<Event> events_;
};

}  // namespace mrt::cli
