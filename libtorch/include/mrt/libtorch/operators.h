// The operators that are both methods of a tensor and functions. Each line has the result, the
// name, the parameters after the tensor, and those again as arguments. X##_UNARY takes the name
// of one that has none.
#pragma once

#define MRT_UNARY(X, name) X##_UNARY(name)
#define MRT_ALONG(X, name) X(Tensor, name, (int64_t dim), (dim))
#define MRT_SHAPED(X, name) X(Tensor, name, (IntArrayRef sizes), (sizes))
#define MRT_BINARY(X, name)                       \
  X(Tensor, name, (const Tensor& other), (other)) \
  X(Tensor, name, (const Scalar& other), (other))
#define MRT_REDUCTION(X, name) \
  MRT_UNARY(X, name)           \
  X(Tensor, name, (IntArrayRef dims, bool keepdim = false), (dims, keepdim))
#define MRT_EXTREME(X, name)                                               \
  MRT_UNARY(X, name)                                                       \
  X(TensorPair, name, (int64_t dim, bool keepdim = false), (dim, keepdim)) \
  X(Tensor, arg##name, (optional<int64_t> dim = nullopt, bool keepdim = false), (dim, keepdim))

// clang-format off
#define MRT_TENSOR_OPERATORS(X) \
  MRT_UNARY(X, abs) MRT_UNARY(X, ceil) MRT_UNARY(X, clone) MRT_UNARY(X, cos) MRT_UNARY(X, detach) \
  MRT_UNARY(X, exp) MRT_UNARY(X, floor) MRT_UNARY(X, log) MRT_UNARY(X, log10) MRT_UNARY(X, neg) \
  MRT_UNARY(X, nonzero) MRT_UNARY(X, relu) MRT_UNARY(X, round) MRT_UNARY(X, sigmoid) \
  MRT_UNARY(X, sin) MRT_UNARY(X, sqrt) MRT_UNARY(X, squeeze) MRT_UNARY(X, t) MRT_UNARY(X, tanh) \
  MRT_UNARY(X, zero_) \
  MRT_ALONG(X, cumsum) MRT_ALONG(X, log_softmax) MRT_ALONG(X, softmax) MRT_ALONG(X, squeeze) \
  MRT_ALONG(X, squeeze_) MRT_ALONG(X, unsqueeze) MRT_ALONG(X, unsqueeze_) \
  MRT_SHAPED(X, expand) MRT_SHAPED(X, flip) MRT_SHAPED(X, permute) MRT_SHAPED(X, repeat) \
  MRT_SHAPED(X, reshape) MRT_SHAPED(X, view) \
  MRT_BINARY(X, add) MRT_BINARY(X, add_) MRT_BINARY(X, div) MRT_BINARY(X, div_) MRT_BINARY(X, eq) \
  MRT_BINARY(X, fill_) MRT_BINARY(X, ge) MRT_BINARY(X, gt) MRT_BINARY(X, le) MRT_BINARY(X, lt) \
  MRT_BINARY(X, mul) MRT_BINARY(X, mul_) MRT_BINARY(X, ne) MRT_BINARY(X, pow) MRT_BINARY(X, sub) \
  MRT_BINARY(X, sub_) \
  MRT_REDUCTION(X, mean) MRT_REDUCTION(X, sum) MRT_EXTREME(X, max) MRT_EXTREME(X, min) \
  X(Tensor, clamp, (const optional<Scalar>& low, const optional<Scalar>& high = nullopt), \
    (low, high)) \
  X(Tensor, copy_, (const Tensor& other), (other)) \
  X(Tensor, flatten, (int64_t first = 0, int64_t last = -1), (first, last)) \
  X(Tensor, index_select, (int64_t dim, const Tensor& index), (dim, index)) \
  X(Tensor, masked_select, (const Tensor& mask), (mask)) \
  X(Tensor, matmul, (const Tensor& other), (other)) \
  X(Tensor, narrow, (int64_t dim, int64_t start, int64_t length), (dim, start, length)) \
  X(Tensor, select, (int64_t dim, int64_t index), (dim, index)) \
  X(Tensor, slice, (int64_t dim = 0, optional<int64_t> start = nullopt, \
                    optional<int64_t> end = nullopt, int64_t step = 1), (dim, start, end, step)) \
  X(TensorPair, sort, (int64_t dim = -1, bool descending = false), (dim, descending)) \
  X(TensorPair, topk, (int64_t k, int64_t dim = -1, bool largest = true, bool sorted = true), \
    (k, dim, largest, sorted)) \
  X(Tensor, transpose, (int64_t first, int64_t second), (first, second))
// clang-format on
