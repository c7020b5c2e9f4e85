#include "c_api/boundary.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>
#include <system_error>

namespace mrt::c_api {
namespace {

static_assert(static_cast<int>(ErrorCode::kInvalidArgument) == MRT_ERROR_INVALID_ARGUMENT &&
              static_cast<int>(ErrorCode::kInternal) == MRT_ERROR_INTERNAL);

// Plain characters need no destructor at thread exit, and no allocation when memory has run out.
thread_local char last_error[8192];

mrt_status Report(mrt_status status, std::string_view message) noexcept {
  size_t size = std::min(message.size(), sizeof last_error - 1);
  while (size > 0 && size < message.size() && (message[size] & 0xc0) == 0x80)
    --size;  // Whole characters.
  std::memmove(last_error, message.data(), size);
  last_error[size] = '\0';
  return status;
}

}  // namespace

bool HasTag(const void* handle, uint32_t tag) {
  return handle && std::memcmp(handle, &tag, sizeof tag) == 0;
}

mrt_status Guard(FunctionRef<void()> action) noexcept {
  try {
    try {
      action();
      return MRT_OK;
    } catch (const Error& error) {
      return Report(static_cast<mrt_status>(error.code()), Printable(error.what()));
    }
  } catch (const std::bad_alloc&) {
    return Report(MRT_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::length_error&) {
    return Report(MRT_ERROR_OUT_OF_MEMORY, "out of memory: a list or a string is too long");
  } catch (const std::system_error&) {
    return Report(MRT_ERROR_OUT_OF_MEMORY, "the system refused to start a thread");
  } catch (const std::exception& error) {
    return Report(MRT_ERROR_INTERNAL, error.what());
  } catch (...) {
    return Report(MRT_ERROR_INTERNAL, "a callback threw an exception");
  }
}

mrt_status CreateValue(mrt_value** value, FunctionRef<Value()> make) noexcept {
  return Create(value,
                [&] { return std::make_unique<mrt_value>(mrt_value{{}, make()}).release(); });
}

std::vector<Value> ValuesOf(mrt_value* const* handles, size_t count) {
  std::vector<Value> values;
  values.reserve(count);
  for (const mrt_value* handle : SpanOf(handles, count)) values.push_back(Open(handle).value);
  return values;
}

std::chrono::nanoseconds TimeoutOf(double seconds) {
  constexpr double kLongest = 1e9;
  MRT_CHECK(seconds >= 0, "a timeout cannot be ", seconds, " seconds");
  return std::chrono::ceil<std::chrono::nanoseconds>(
      std::chrono::duration<double>(std::min(seconds, kLongest)));
}

void CallUser(const char* what, FunctionRef<mrt_status()> callback) {
  last_error[0] = '\0';
  const mrt_status status = callback();
  if (status == MRT_OK) return;
  const bool known = status >= MRT_ERROR_INVALID_ARGUMENT && status <= MRT_ERROR_INTERNAL;
  Fail(known ? static_cast<ErrorCode>(status) : ErrorCode::kInternal, what, " failed",
       last_error[0] ? ": " : "", last_error);
}

std::shared_ptr<void> Borrow(mrt_release_callback release, void* user_data) {
  return {user_data, [release](void* data) {
            if (release) release(data);
          }};
}

}  // namespace mrt::c_api

int32_t mrt_abi_version(void) { return MRT_ABI_VERSION; }
const char* mrt_version(void) { return "0.2.0"; }
const char* mrt_last_error(void) { return mrt::c_api::last_error; }

mrt_status mrt_fail(mrt_status status, const char* message) {
  return mrt::c_api::Report(status, message ? message : "");
}
