// How the other headers talk to mrt.h. Apps name none of it.
#pragma once

#include <atomic>
#include <random>

#include "mrt/libtorch/basics.h"

namespace mrt_libtorch {

using Value = std::shared_ptr<mrt_value>;

inline void Check(mrt_status status) { TORCH_CHECK(status == MRT_OK, mrt_last_error()); }

// Calls a function that makes a handle, and owns the handle.
template <typename Handle, typename Make, typename... Arguments>
std::shared_ptr<Handle> Own(void (*release)(Handle*), Make make, Arguments... arguments) {
  Handle* handle = nullptr;
  Check(make(arguments..., &handle));
  return {handle, release};
}

template <typename Make, typename... Arguments>
Value NewValue(Make make, Arguments... arguments) {
  return Own(mrt_value_release, make, arguments...);
}

// Calls a function that has one output.
template <typename T, typename Handle>
T Get(mrt_status (*get)(const Handle*, T*), const std::shared_ptr<Handle>& handle) {
  T result;
  Check(get(handle.get(), &result));
  return result;
}

inline std::string TextOf(const Value& value) {
  const char* text = nullptr;
  size_t size = 0;
  Check(mrt_value_get_string(value.get(), &text, &size));
  return {text, size};
}

inline Value ItemOf(const Value& container, size_t index) {
  return NewValue(mrt_value_item, container.get(), index);
}

inline std::vector<mrt_value*> Pointers(const std::vector<Value>& values) {
  std::vector<mrt_value*> pointers;
  pointers.reserve(values.size());
  for (const Value& value : values) pointers.push_back(value.get());
  return pointers;
}

inline Value Box(Value value) { return value ? value : NewValue(mrt_value_new_none); }
inline Value Box(bool flag) { return NewValue(mrt_value_new_bool, flag); }
inline Value Box(int64_t number) { return NewValue(mrt_value_new_int, number); }
inline Value Box(c10::MemoryFormat format) { return Box(static_cast<int64_t>(format)); }

inline Value Box(c10::ScalarType type) {
  return type == c10::kUndefined ? Box(Value()) : Box(static_cast<int64_t>(type));
}

inline Value Box(const c10::Scalar& number) {
  return number.isFloatingPoint() ? NewValue(mrt_value_new_float, number.toDouble())
                                  : Box(number.toLong());
}

template <typename T>
auto Box(const T& tensor) -> decltype(Box(tensor.mrt_handle())) {
  return Box(tensor.mrt_handle());
}

template <typename T>
Value Box(const c10::optional<T>& item) {
  return item ? Box(*item) : Box(Value());
}

template <typename T>
Value Box(c10::ArrayRef<T> items) {
  std::vector<Value> boxed;
  for (const T& item : items) boxed.push_back(Box(item));
  return NewValue(mrt_value_new_list, Pointers(boxed).data(), boxed.size());
}

// As in LibTorch, random numbers differ from launch to launch until a seed is set.
inline std::atomic<uint64_t>& Seed() {
  static std::atomic<uint64_t> seed{uint64_t{std::random_device()()} << 32};
  return seed;
}

template <typename... Arguments>
Value Call(const char* name, const Arguments&... arguments) {
  const std::vector<Value> boxed = {Box(arguments)...};
  return NewValue(mrt_call_operator, name, Pointers(boxed).data(), boxed.size(), Seed()++);
}

template <typename T>
constexpr c10::ScalarType DTypeOf() {
  static_assert(std::is_arithmetic<T>::value, "elements are numbers");
  if (std::is_same<std::remove_const_t<T>, bool>::value) return c10::kBool;
  if (std::is_floating_point<T>::value) return sizeof(T) == 4 ? c10::kFloat : c10::kDouble;
  if (sizeof(T) == 1) return std::is_signed<T>::value ? c10::kChar : c10::kByte;
  return sizeof(T) == 2 ? c10::kShort : sizeof(T) == 4 ? c10::kInt : c10::kLong;
}

}  // namespace mrt_libtorch
