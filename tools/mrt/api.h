// Owning wrappers over mrt.h. The command uses nothing else of the runtime, which keeps the C
// interface complete.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cc/base/error.h"
#include "cc/base/function_ref.h"
#include "mrt.h"

namespace mrt::cli {

// Throws the last error, after `subject` and a colon if there is one.
void Check(mrt_status status, std::string_view subject = "");

template <auto kRelease>
struct Releaser {
  void operator()(auto* handle) const { kRelease(handle); }
};
using Source = std::unique_ptr<mrt_source, Releaser<mrt_source_release>>;
using Options = std::unique_ptr<mrt_options, Releaser<mrt_options_release>>;
using Model = std::unique_ptr<mrt_model, Releaser<mrt_model_release>>;
using Session = std::unique_ptr<mrt_session, Releaser<mrt_session_release>>;

class Value {
 public:
  // The value that a function of mrt.h makes from these arguments.
  template <typename Function, typename... Arguments>
  static Value From(Function function, Arguments... arguments) {
    mrt_value* handle;
    Check(function(arguments..., &handle));
    return Value(handle);
  }

  static Value String(std::string_view text) {
    return From(mrt_value_new_string, text.data(), text.size());
  }

  template <typename T>
  static Value Tensor(mrt_dtype dtype, const std::vector<int64_t>& sizes,
                      const std::vector<T>& elements) {
    return From(mrt_tensor_new, dtype, sizes.data(), sizes.size(), elements.data(),
                elements.size() * sizeof(T));
  }

  explicit Value(mrt_value* handle) : handle_(handle, mrt_value_release) {}

  mrt_value* get() const { return handle_.get(); }
  mrt_kind kind() const { return Get<mrt_kind>(mrt_value_kind); }

  bool AsBool() const { return Get<bool>(mrt_value_get_bool); }
  int64_t AsInt() const { return Get<int64_t>(mrt_value_get_int); }
  double AsFloat() const { return Get<double>(mrt_value_get_float); }
  std::string AsString() const;

  size_t count() const { return Get<size_t>(mrt_value_count); }
  Value key(size_t index) const { return From(mrt_value_key, get(), index); }
  Value item(size_t index) const { return From(mrt_value_item, get(), index); }
  Value operator[](const char* key) const { return From(mrt_value_find, get(), key); }
  std::optional<Value> Find(const char* key) const;
  std::vector<Value> items() const;
  std::vector<std::string> strings() const;
  const char* class_name() const { return Get<const char*>(mrt_value_class_name); }

  mrt_dtype dtype() const { return Get<mrt_dtype>(mrt_tensor_dtype); }
  std::vector<int64_t> sizes() const;

  // The tensor's elements in row-major order, converted to `as`, which is stored as T.
  template <typename T>
  std::vector<T> Elements(mrt_dtype as) const {
    const Value converted = From(mrt_tensor_convert, get(), as);
    const void* data;
    size_t size;
    Check(mrt_tensor_data(converted.get(), &data, &size));
    return {static_cast<const T*>(data), static_cast<const T*>(data) + size / sizeof(T)};
  }

 private:
  template <typename T>
  T Get(mrt_status (*getter)(const mrt_value*, T*)) const {
    T result;
    Check(getter(get(), &result));
    return result;
  }

  std::shared_ptr<mrt_value> handle_;
};

std::vector<mrt_value*> Handles(const std::vector<Value>& values);

// As Check, for a call with these arguments. NumPy's default dtype is the likeliest mistake.
void CheckCall(mrt_status status, const std::vector<Value>& arguments,
               std::string_view subject = "");

Value Call(const Session& session, const std::string& method, const std::vector<Value>& arguments);

// Likewise, and gives `watch` each step. See mrt_step_callback.
Value CallWatched(const Session& session, const std::string& method,
                  const std::vector<Value>& arguments, bool with_results,
                  FunctionRef<void(const Value&)> watch);

// Writes a line to standard output, with any control characters in it escaped.
void PrintLine(std::string_view text);

int64_t Statistic(const Session& session, mrt_statistic statistic);

}  // namespace mrt::cli
