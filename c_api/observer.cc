#include "c_api/observer.h"

#include <chrono>

namespace mrt::c_api {

void Observer::Watch(mrt_event started, FunctionRef<Value()> describe,
                     FunctionRef<void()> action) const {
  if (!callback) return action();
  const mrt_value at_start{{}, describe()};
  callback(user_data.get(), started, &at_start);

  const auto start = std::chrono::steady_clock::now();
  const mrt_status status = Guard(action);
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  const std::string message = status == MRT_OK ? "" : mrt_last_error();

  // The observer may have kept the first dict, so this is another.
  const mrt_value at_end{{}, Make<Dict>()};
  const Dict& given = at_start.value.AsDict();
  Dict& details = at_end.value.AsDict();
  for (size_t i = 0; i < given.size(); ++i) details.Set(given.key(i), given.value(i));
  details.Set("milliseconds", elapsed.count());
  if (status != MRT_OK) {
    details.Set("status", int{status});
    details.Set("error", message);
  }
  callback(user_data.get(), static_cast<mrt_event>(started + (status == MRT_OK ? 1 : 2)), &at_end);
  if (status != MRT_OK) Fail(static_cast<ErrorCode>(status), message);
}

}  // namespace mrt::c_api
