// Errors, optionals, array references, dtypes and devices.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <memory>
#include <ostream>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>
#if __cplusplus >= 201703L
#include <optional>
#endif

#include "mrt.h"

// The inline namespace keeps these apart from LibTorch's own, should an app still link that.
namespace c10 {
inline namespace on_mrt {

class Error : public std::exception {
 public:
  explicit Error(std::string message) : message_(std::move(message)) {}

  const char* what() const noexcept override { return message_.c_str(); }
  const char* what_without_backtrace() const noexcept { return what(); }
  const std::string& msg() const { return message_; }

 private:
  std::string message_;
};

template <typename... Parts>
std::string str(const Parts&... parts) {
  std::ostringstream text;
  (void)std::initializer_list<int>{(text << parts, 0)...};
  return text.str();
}

#define TORCH_CHECK(condition, ...) \
  ((condition) ? void() : throw ::c10::Error(::c10::str(__VA_ARGS__)))

#if __cplusplus >= 201703L
using std::nullopt;
using std::optional;
#else
struct nullopt_t {};
constexpr nullopt_t nullopt{};

template <typename T>
class optional {
 public:
  optional(nullopt_t = {}) {}
  template <typename U, typename = std::enable_if_t<std::is_convertible<U, T>::value> >
  optional(U value) : value_(std::make_shared<T>(std::move(value))) {}

  bool has_value() const { return value_ != nullptr; }
  explicit operator bool() const { return has_value(); }
  bool operator==(nullopt_t) const { return !has_value(); }
  bool operator!=(nullopt_t) const { return has_value(); }
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  const T& value() const { return has_value() ? *value_ : throw Error("the optional is empty"); }
  T value_or(T other) const { return has_value() ? *value_ : other; }

 private:
  std::shared_ptr<const T> value_;
};
#endif

template <typename T>
using intrusive_ptr = std::shared_ptr<T>;

// Borrows its items, as a span does.
template <typename T>
class ArrayRef {
 public:
  ArrayRef() = default;
  ArrayRef(const T& item) : ArrayRef(&item, 1) {}
  ArrayRef(const T* data, size_t size) : data_(data), size_(size) {}
  ArrayRef(const std::initializer_list<T>& items) : ArrayRef(items.begin(), items.size()) {}
  template <typename Allocator>
  ArrayRef(const std::vector<T, Allocator>& items) : ArrayRef(items.data(), items.size()) {}
  template <size_t kSize>
  ArrayRef(const std::array<T, kSize>& items) : ArrayRef(items.data(), kSize) {}
  template <size_t kSize>
  ArrayRef(const T (&items)[kSize]) : ArrayRef(items, kSize) {}

  const T* data() const { return data_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  const T& operator[](size_t index) const { return data_[index]; }
  const T& at(size_t index) const {
    TORCH_CHECK(index < size_, "there is no item ", index, " among ", size_);
    return data_[index];
  }
  const T& front() const { return at(0); }
  const T& back() const { return at(size_ - 1); }
  std::vector<T> vec() const { return {begin(), end()}; }
  bool equals(ArrayRef other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

  friend bool operator==(ArrayRef a, ArrayRef b) { return a.equals(b); }
  friend bool operator!=(ArrayRef a, ArrayRef b) { return !a.equals(b); }
  friend std::ostream& operator<<(std::ostream& out, ArrayRef items) {
    out << '[';
    for (const T& item : items) out << (&item == items.data() ? "" : ", ") << item;
    return out << ']';
  }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

using IntArrayRef = ArrayRef<int64_t>;

// In the order of mrt_dtype.
// clang-format off
#define MRT_SCALAR_TYPES(X)                                                          \
  X(Byte) X(Char) X(Short) X(Int) X(Long) X(Half) X(Float) X(Double) X(ComplexHalf)  \
  X(ComplexFloat) X(ComplexDouble) X(Bool) X(QInt8) X(QUInt8) X(QInt32) X(BFloat16)  \
  X(Undefined)
// clang-format on

#define MRT_MEMBER(name) name,
enum class ScalarType : int8_t { MRT_SCALAR_TYPES(MRT_MEMBER) };
#undef MRT_MEMBER

#define MRT_CONSTANT(name) constexpr ScalarType k##name = ScalarType::name;
MRT_SCALAR_TYPES(MRT_CONSTANT)
#undef MRT_CONSTANT

inline const char* toString(ScalarType type) {
#define MRT_NAME(name) #name,
  constexpr const char* kNames[] = {MRT_SCALAR_TYPES(MRT_NAME)};
#undef MRT_NAME
  return kNames[static_cast<int>(type)];
}
#undef MRT_SCALAR_TYPES

inline std::ostream& operator<<(std::ostream& out, ScalarType type) {
  return out << toString(type);
}

// The numbers are PyTorch's.
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

// Every device means the CPU.
enum class DeviceType : int8_t { CPU, CUDA, Vulkan, Metal, MPS };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA, kMPS = DeviceType::MPS,
                     kVulkan = DeviceType::Vulkan, kMetal = DeviceType::Metal;

struct Device {
  Device(DeviceType = kCPU, int = -1) {}
  Device(const std::string&) {}

  DeviceType type() const { return kCPU; }
  bool is_cpu() const { return true; }
};

struct TensorOptions {
  TensorOptions(ScalarType type = kUndefined) : scalar_type(type) {}
  TensorOptions(DeviceType) {}
  TensorOptions(Device) {}

  TensorOptions dtype(ScalarType type) const { return type; }
  TensorOptions device(Device) const { return *this; }
  TensorOptions requires_grad(bool) const { return *this; }

  ScalarType scalar_type = kUndefined;
};

inline TensorOptions dtype(ScalarType type) { return type; }

class Scalar {
 public:
  template <typename T, std::enable_if_t<std::is_integral<T>::value, int> = 0>
  Scalar(T number) : whole_(number), real_(static_cast<double>(number)) {}
  Scalar(double number) : real_(number), is_real_(true) {}

  bool isFloatingPoint() const { return is_real_; }

  template <typename T>
  T to() const {
    return is_real_ ? static_cast<T>(real_) : static_cast<T>(whole_);
  }
  bool toBool() const { return to<bool>(); }
  int toInt() const { return to<int>(); }
  int64_t toLong() const { return to<int64_t>(); }
  float toFloat() const { return to<float>(); }
  double toDouble() const { return real_; }

 private:
  int64_t whole_ = 0;
  double real_;
  bool is_real_ = false;
};

}  // namespace on_mrt
}  // namespace c10

namespace at {
using namespace c10;
}

namespace torch {
using namespace at;

constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                     kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble, kU8 = kByte,
                     kI8 = kChar, kI16 = kShort, kI32 = kInt, kI64 = kLong, kF16 = kHalf,
                     kF32 = kFloat, kF64 = kDouble;
using Dtype = ScalarType;
}  // namespace torch
