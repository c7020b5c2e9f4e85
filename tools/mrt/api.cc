#include "tools/mrt/api.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace mrt::cli {
namespace {

bool IsFloat64(const Value& value) {
  return value.kind() == MRT_TENSOR && value.dtype() == MRT_FLOAT64;
}

bool HoldsFloat64(const Value& value) {
  return value.kind() > MRT_TENSOR ? std::ranges::any_of(value.items(), IsFloat64)
                                   : IsFloat64(value);
}

}  // namespace

void Check(mrt_status status, std::string_view subject) {
  if (status != MRT_OK)
    Fail(static_cast<ErrorCode>(status), subject, subject.empty() ? "" : ": ", mrt_last_error());
}

std::string Value::AsString() const {
  const char* text;
  size_t size;
  Check(mrt_value_get_string(get(), &text, &size));
  return {text, size};
}

std::optional<Value> Value::Find(const char* key) const {
  mrt_value* item;
  if (mrt_value_find(get(), key, &item) != MRT_OK) return std::nullopt;
  return Value(item);
}

std::vector<Value> Value::items() const {
  std::vector<Value> all;
  for (size_t i = 0, size = count(); i < size; ++i) all.push_back(item(i));
  return all;
}

std::vector<std::string> Value::strings() const {
  std::vector<std::string> all;
  for (const Value& each : items()) all.push_back(each.AsString());
  return all;
}

std::vector<int64_t> Value::sizes() const {
  size_t rank;
  const int64_t* first;
  Check(mrt_tensor_shape(get(), &rank, &first, nullptr));
  return {first, first + rank};
}

std::vector<mrt_value*> Handles(const std::vector<Value>& values) {
  std::vector<mrt_value*> handles;
  handles.reserve(values.size());
  for (const Value& value : values) handles.push_back(value.get());
  return handles;
}

void CheckCall(mrt_status status, const std::vector<Value>& arguments, std::string_view subject) {
  try {
    Check(status, subject);
  } catch (Error& error) {
    if (std::strstr(error.what(), "float64") && std::ranges::any_of(arguments, HoldsFloat64)) {
      error.AddContext(
          "An input is float64, and most models take float32. Cast it before you save it: "
          "array.astype(\"float32\") in NumPy, or tensor.float() in PyTorch.");
    }
    throw;
  }
}

Value Call(const Session& session, const std::string& method, const std::vector<Value>& arguments) {
  mrt_value* result;
  CheckCall(mrt_session_call(session.get(), method.c_str(), Handles(arguments).data(),
                             arguments.size(), &result),
            arguments);
  return Value(result);
}

Value CallWatched(const Session& session, const std::string& method,
                  const std::vector<Value>& arguments, bool with_results,
                  FunctionRef<void(const Value&)> watch) {
  const auto relay = [](void* user_data, const mrt_value* step) {
    try {
      (*static_cast<decltype(watch)*>(user_data))(Value::From(mrt_value_share, step));
      return MRT_OK;
    } catch (const std::exception& error) {
      return mrt_fail(MRT_ERROR_INTERNAL, error.what());
    }
  };
  const auto stop = [](mrt_session* watched) {
    mrt_session_set_watcher(watched, false, nullptr, nullptr, nullptr);
  };
  Check(mrt_session_set_watcher(session.get(), with_results, relay, nullptr, &watch));
  const std::unique_ptr<mrt_session, decltype(stop)> watching(session.get());
  return Call(session, method, arguments);
}

void PrintLine(std::string_view text) { std::puts(Printable(text).c_str()); }

int64_t Statistic(const Session& session, mrt_statistic statistic) {
  int64_t value;
  Check(mrt_session_statistic(session.get(), statistic, &value));
  return value;
}

}  // namespace mrt::cli
