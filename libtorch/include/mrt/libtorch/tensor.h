#pragma once

#include <tuple>

#include "mrt/libtorch/handles.h"
#include "mrt/libtorch/operators.h"

namespace at {
inline namespace on_mrt {

// Reads elements as `accessor[row][column]`, without checks.
template <typename T, size_t kRank>
struct TensorAccessor {
  int64_t size(int64_t dim) const { return sizes[dim]; }
  TensorAccessor<T, kRank - 1> operator[](int64_t index) const {
    return {first + index * strides[0], sizes + 1, strides + 1};
  }

  T* first;
  const int64_t* sizes;
  const int64_t* strides;
};

template <typename T>
struct TensorAccessor<T, 1> {
  int64_t size(int64_t dim) const { return sizes[dim]; }
  T& operator[](int64_t index) const { return first[index * strides[0]]; }

  T* first;
  const int64_t* sizes;
  const int64_t* strides;
};

class Tensor;
using TensorList = ArrayRef<Tensor>;
using TensorPair = std::tuple<Tensor, Tensor>;

// Copies share their elements, and `const` does not protect those.
class Tensor {
  // Keeps the operator's name and the tensor until the other arguments come.
  template <typename Result>
  struct Pending {
    template <typename... Arguments>
    Result operator()(const Arguments&... arguments) const {
      return Unbox(mrt_libtorch::Call(name, self, arguments...), static_cast<Result*>(nullptr));
    }

    const char* name;
    const Tensor& self;
  };

 public:
  Tensor() = default;
  explicit Tensor(mrt_libtorch::Value handle) : handle_(std::move(handle)) {}
  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&) & = default;

  // `tensor[i] = x` writes to the elements.
  Tensor& operator=(const Tensor& other) && { return copy_(other), *this; }
  Tensor& operator=(const Scalar& number) && { return fill_(number), *this; }

  const mrt_libtorch::Value& mrt_handle() const { return handle_; }
  bool defined() const { return handle_ != nullptr; }

  IntArrayRef sizes() const { return Shape(false); }
  IntArrayRef strides() const { return Shape(true); }
  int64_t dim() const { return static_cast<int64_t>(sizes().size()); }
  int64_t ndimension() const { return dim(); }
  int64_t size(int64_t index) const { return sizes().at(index < 0 ? index + dim() : index); }
  int64_t stride(int64_t index) const { return strides().at(index < 0 ? index + dim() : index); }
  int64_t numel() const {
    int64_t count = 1;
    for (const int64_t size : sizes()) count *= size;
    return count;
  }

  ScalarType scalar_type() const { return static_cast<ScalarType>(Stored()); }
  ScalarType dtype() const { return scalar_type(); }
  TensorOptions options() const { return scalar_type(); }
  Device device() const { return kCPU; }
  int64_t element_size() const { return static_cast<int64_t>(mrt_dtype_size(Stored())); }
  size_t nbytes() const { return numel() * element_size(); }

  // The first element. Others follow in the order of the strides, as in LibTorch.
  void* data_ptr() const {
    void* data = nullptr;
    mrt_libtorch::Check(mrt_tensor_mutable_data(handle_.get(), &data, nullptr));
    return data;
  }
  template <typename T>
  T* data_ptr() const {
    TORCH_CHECK(scalar_type() == mrt_libtorch::DTypeOf<T>(), "expected scalar type ",
                mrt_libtorch::DTypeOf<T>(), " but found ", scalar_type());
    return static_cast<T*>(data_ptr());
  }
  template <typename T>
  T* data() const {
    return data_ptr<T>();
  }
  template <typename T, size_t kRank>
  TensorAccessor<T, kRank> accessor() const {
    TORCH_CHECK(dim() == kRank, "expected ", kRank, " dimensions, but the tensor has ", dim());
    return {data_ptr<T>(), sizes().data(), strides().data()};
  }

  Scalar item() const {
    using namespace mrt_libtorch;
    const Value number = Call("aten::item", *this);
    const mrt_kind kind = Get(mrt_value_kind, number);
    if (kind == MRT_BOOL) return Get(mrt_value_get_bool, number);
    return kind == MRT_INT ? Scalar(Get(mrt_value_get_int, number))
                           : Scalar(Get(mrt_value_get_float, number));
  }
  template <typename T>
  T item() const {
    return item().to<T>();
  }

  bool equal(const Tensor& other) const {
    return mrt_libtorch::Get(mrt_value_get_bool, mrt_libtorch::Call("aten::equal", *this, other));
  }
  bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    return contiguous(format).data_ptr() == data_ptr();
  }
  Tensor contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    return Tensor(mrt_libtorch::Call("aten::contiguous", *this, format));
  }
  Tensor to(TensorOptions options) const {
    if (options.scalar_type == kUndefined) return *this;
    return Tensor(mrt_libtorch::Call("aten::to.dtype", *this, options.scalar_type));
  }
  Tensor to(Device, ScalarType type) const { return to(type); }
  Tensor toType(ScalarType type) const { return to(type); }
  Tensor cpu() const { return *this; }
  Tensor metal() const { return *this; }
  Tensor vulkan() const { return *this; }
  Tensor operator[](int64_t index) const { return select(0, index); }

  // NOLINTBEGIN(bugprone-macro-parentheses): they are declarations, and lists in brackets.
#define MRT_METHOD(Result, name, parameters, arguments) \
  Result name parameters const { return Pending<Result>{"aten::" #name, *this} arguments; }
#define MRT_METHOD_UNARY(name) MRT_METHOD(Tensor, name, (), ())
  MRT_TENSOR_OPERATORS(MRT_METHOD)
#undef MRT_METHOD
#undef MRT_METHOD_UNARY
  // NOLINTEND(bugprone-macro-parentheses)

 private:
  static Tensor Unbox(mrt_libtorch::Value result, Tensor*) { return Tensor(std::move(result)); }
  static TensorPair Unbox(const mrt_libtorch::Value& result, TensorPair*) {
    return TensorPair(Tensor(mrt_libtorch::ItemOf(result, 0)),
                      Tensor(mrt_libtorch::ItemOf(result, 1)));
  }

  mrt_dtype Stored() const { return mrt_libtorch::Get(mrt_tensor_dtype, handle_); }

  IntArrayRef Shape(bool strides) const {
    TORCH_CHECK(defined(), "the tensor is undefined");
    size_t rank = 0;
    const int64_t* lists[2] = {};
    mrt_libtorch::Check(mrt_tensor_shape(handle_.get(), &rank, &lists[0], &lists[1]));
    return {lists[strides], rank};
  }

  mrt_libtorch::Value handle_;
};

inline std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  return out << mrt_libtorch::TextOf(mrt_libtorch::Call("aten::str", tensor));
}

}  // namespace on_mrt
}  // namespace at
