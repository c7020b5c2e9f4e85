// What every C function shares: the handles, and the one place where exceptions are caught.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "c_api/mrt.h"
#include "cc/base/bytes.h"
#include "cc/base/function_ref.h"
#include "cc/core/value.h"

namespace mrt::c_api {

// Every handle starts with a tag, so that one of another type is refused instead of misread.
template <char kLetter>
struct Tagged {
  static constexpr uint32_t kTag = 0x6d727400 | kLetter;
  uint32_t tag = kTag;
};

bool HasTag(const void* handle, uint32_t tag);

template <typename Handle>
Handle& Open(Handle* handle) {
  MRT_CHECK(HasTag(handle, Handle::kTag), "expected an ", Handle::kName, ", but got ",
            handle ? "something else" : "NULL");
  return *handle;
}

template <typename Handle>
void Release(Handle* handle) {
  if (HasTag(handle, Handle::kTag)) delete handle;
}

// For a parameter that must not be NULL.
template <typename T>
T* Need(T* pointer) {
  MRT_CHECK(pointer, "a required pointer is NULL");
  return pointer;
}

// An array may be NULL if it is empty.
template <typename T>
std::span<T> SpanOf(T* items, size_t count) {
  return {count == 0 ? items : Need(items), count};
}

// Runs `action`, and turns an exception into a status and this thread's last error.
mrt_status Guard(FunctionRef<void()> action) noexcept;

// Stores the handle that `make` returns, or else NULL.
template <typename Handle, typename Maker>
mrt_status Create(Handle** handle, const Maker& make) noexcept {
  return Guard([&] {
    *Need(handle) = nullptr;
    *handle = make();
  });
}

mrt_status CreateValue(mrt_value** value, FunctionRef<Value()> make) noexcept;
std::vector<Value> ValuesOf(mrt_value* const* handles, size_t count);

std::chrono::nanoseconds TimeoutOf(double seconds);

// Calls back into the user's code, and throws what that reports.
void CallUser(const char* what, FunctionRef<mrt_status()> callback);

// Calls `release` when the last copy goes, or at once if this throws.
std::shared_ptr<void> Borrow(mrt_release_callback release, void* user_data);

}  // namespace mrt::c_api

struct mrt_value : mrt::c_api::Tagged<'v'> {
  static constexpr const char* kName = "mrt_value";
  mrt::Value value;
};

struct mrt_source : mrt::c_api::Tagged<'f'> {
  static constexpr const char* kName = "mrt_source";
  mrt::Bytes bytes;
  std::string path;
};
