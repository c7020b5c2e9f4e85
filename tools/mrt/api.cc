#include "tools/mrt/api.h"

#include <cstdio>

namespace mrt::cli {

void Check(mrt_status status, std::string_view subject) {
  if (status != MRT_OK)
    Fail(static_cast<ErrorCode>(status), subject, subject.empty() ? "" : ": ", mrt_last_error());
}

Source OpenSource(const std::string& path) {
  mrt_source* source;
  Check(mrt_source_open_path(path.c_str(), &source));
  return Source(source);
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

Value Call(const Session& session, const std::string& method, const std::vector<Value>& arguments) {
  return Value::From(mrt_session_call, session.get(), method.c_str(), Handles(arguments).data(),
                     arguments.size());
}

void PrintLine(std::string_view text) { std::puts(Printable(text).c_str()); }

}  // namespace mrt::cli
