// The functions that make and combine tensors.
#pragma once

#include <functional>

#include "mrt/libtorch/tensor.h"

namespace at {
inline namespace on_mrt {

// The deleter is called once nothing uses the memory any more.
inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                        const std::function<void(void*)>& deleter, TensorOptions options = {}) {
  TORCH_CHECK(strides.empty() || strides.size() == sizes.size(), "each size needs one stride");
  const auto dtype =
      options.scalar_type == kUndefined ? MRT_FLOAT32 : static_cast<mrt_dtype>(options.scalar_type);
  // mrt refuses a tensor that does not fit, so a sum that wraps around does no harm.
  size_t count = 1, last = 0;
  for (size_t i = 0; i < sizes.size(); ++i) {
    count *= sizes[i];
    last += strides.empty() ? 0 : (static_cast<size_t>(sizes[i]) - 1) * strides[i];
  }
  const size_t span = strides.empty() || count == 0 ? count : last + 1;
  using Cleanup = std::function<void()>;
  const mrt_release_callback release = [](void* cleanup) {
    (*std::unique_ptr<Cleanup>(static_cast<Cleanup*>(cleanup)))();
  };
  Cleanup* cleanup = deleter ? new Cleanup([=] { deleter(data); }) : nullptr;
  return Tensor(mrt_libtorch::NewValue(
      mrt_tensor_borrow, dtype, sizes.data(), strides.empty() ? nullptr : strides.data(),
      sizes.size(), data, span * mrt_dtype_size(dtype), deleter ? release : nullptr, cleanup));
}

inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                        TensorOptions options = {}) {
  return from_blob(data, sizes, strides, nullptr, options);
}

inline Tensor from_blob(void* data, IntArrayRef sizes, const std::function<void(void*)>& deleter,
                        TensorOptions options = {}) {
  return from_blob(data, sizes, IntArrayRef(), deleter, options);
}

inline Tensor from_blob(void* data, IntArrayRef sizes, TensorOptions options = {}) {
  return from_blob(data, sizes, IntArrayRef(), nullptr, options);
}

// Without a dtype, whole numbers give int64 and others float32.
template <typename T>
Tensor tensor(ArrayRef<T> items, TensorOptions options = {}) {
  const ScalarType given = mrt_libtorch::DTypeOf<T>();
  const ScalarType usual = given == kBool ? kBool : std::is_integral<T>::value ? kLong : kFloat;
  return from_blob(const_cast<T*>(items.data()), static_cast<int64_t>(items.size()), given)
      .to(options.scalar_type == kUndefined ? usual : options.scalar_type)
      .clone();
}

template <typename T>
Tensor tensor(const std::vector<T>& items, TensorOptions options = {}) {
  return tensor(ArrayRef<T>(items), options);
}

template <typename T>
Tensor tensor(std::initializer_list<T> items, TensorOptions options = {}) {
  return tensor(ArrayRef<T>(items), options);
}

template <typename T, typename = std::enable_if_t<std::is_arithmetic<T>::value>>
Tensor tensor(T number, TensorOptions options = {}) {
  return tensor(ArrayRef<T>(number), options).squeeze();
}

inline Tensor full(IntArrayRef sizes, const Scalar& number, TensorOptions options = {}) {
  return Tensor(mrt_libtorch::Call("aten::full", sizes, number, options.scalar_type));
}

inline Tensor arange(const Scalar& end, TensorOptions options = {}) {
  return Tensor(mrt_libtorch::Call("aten::arange", end, options.scalar_type));
}

inline Tensor cat(TensorList tensors, int64_t dim = 0) {
  return Tensor(mrt_libtorch::Call("aten::cat", tensors, dim));
}

inline Tensor stack(TensorList tensors, int64_t dim = 0) {
  return Tensor(mrt_libtorch::Call("aten::stack", tensors, dim));
}

inline bool equal(const Tensor& a, const Tensor& b) { return a.equal(b); }

// NOLINTBEGIN(bugprone-macro-parentheses): they are declarations, and lists in brackets.
#define MRT_FACTORY(name)                                                          \
  inline Tensor name(IntArrayRef sizes, TensorOptions options = {}) {              \
    return Tensor(mrt_libtorch::Call("aten::" #name, sizes, options.scalar_type)); \
  }                                                                                \
  inline Tensor name##_like(const Tensor& like) { return name(like.sizes(), like.options()); }

#define MRT_AFTER_SELF(...) (const Tensor& self, __VA_ARGS__)
#define MRT_FUNCTION(Result, name, parameters, arguments) \
  inline Result name MRT_AFTER_SELF parameters { return self.name arguments; }
#define MRT_FUNCTION_UNARY(name) \
  inline Tensor name(const Tensor& self) { return self.name(); }

#define MRT_SYMBOL(symbol, name)                                                        \
  inline Tensor operator symbol(const Tensor& a, const Tensor& b) { return a.name(b); } \
  inline Tensor operator symbol(const Tensor& a, const Scalar& b) { return a.name(b); }

// clang-format off
MRT_FACTORY(empty) MRT_FACTORY(ones) MRT_FACTORY(rand) MRT_FACTORY(randn) MRT_FACTORY(zeros)
MRT_TENSOR_OPERATORS(MRT_FUNCTION)
MRT_SYMBOL(+, add) MRT_SYMBOL(-, sub) MRT_SYMBOL(*, mul) MRT_SYMBOL(/, div)
MRT_SYMBOL(+=, add_) MRT_SYMBOL(-=, sub_) MRT_SYMBOL(*=, mul_) MRT_SYMBOL(/=, div_)
MRT_SYMBOL(==, eq) MRT_SYMBOL(!=, ne) MRT_SYMBOL(<, lt) MRT_SYMBOL(<=, le) MRT_SYMBOL(>, gt)
MRT_SYMBOL(>=, ge)

#undef MRT_FACTORY
#undef MRT_AFTER_SELF
#undef MRT_FUNCTION
#undef MRT_FUNCTION_UNARY
#undef MRT_SYMBOL
    // clang-format on
    // NOLINTEND(bugprone-macro-parentheses)

    inline Tensor
    operator-(const Tensor& a) {
  return a.neg();
}
inline Tensor operator+(const Scalar& a, const Tensor& b) { return b + a; }
inline Tensor operator*(const Scalar& a, const Tensor& b) { return b * a; }
inline Tensor operator-(const Scalar& a, const Tensor& b) {
  return Tensor(mrt_libtorch::Call("aten::rsub", b, a));
}
inline Tensor operator/(const Scalar& a, const Tensor& b) {
  return Tensor(mrt_libtorch::Call("aten::reciprocal", b)) * a;
}

}  // namespace on_mrt
}  // namespace at
