// The reduction engine. A reducer says how to fold elements of a type T:
//
//   State Identity<T>()                   the state of no elements
//   State Lift(T element, int64_t index)  the state of one
//   State Merge(State, State)             in any grouping if a state is a number, else in order
//   Output Finish<T>(State)
//
// It is compiled for a few types, and only sees dense rows or columns of them. The grouping depends
// on shape and layout alone, so that the number of threads never changes a result.
#pragma once

#include <bitset>

#include "cc/base/limits.h"
#include "cc/ops/engine/map.h"

namespace mrt::ops {

// The dimensions to reduce, and whether they stay in the result with size 1.
class ReducedDims {
 public:
  // No dimensions means all, as for most of PyTorch's reductions.
  ReducedDims(const Tensor& tensor, const std::optional<Dims>& dims, bool keepdim);

  bool contains(int64_t dim) const { return reduced_[dim]; }
  int64_t length() const { return length_; }  // The elements behind each result.
  bool keepdim() const { return keepdim_; }

  // For reductions that have no identity.
  void CheckNotEmpty() const;

 private:
  std::bitset<kMaxRank> reduced_;
  int64_t length_ = 1;
  bool keepdim_;
};

// Folds `count` lanes of `length` elements. With a stride of 1 the lanes are consecutive rows.
// Otherwise they are adjacent columns, and at most kMaxColumns.
struct Lanes {
  static constexpr int64_t kMaxColumns = 256;

  const void* input;
  void* output;
  int64_t count;
  int64_t length;
  int64_t stride;
};

struct ReduceLoop {
  DType input;
  DType output;
  void (*run)(const void* reducer, const Lanes& lanes);
};

// Runs the first of the loops that can compute the tensor's dtype, and converts to `result_dtype`.
// Indices count along the reduced dimensions in the order in which those lie in memory.
Tensor RunReduce(Context& context, const Tensor& tensor, const ReducedDims& dims,
                 DType result_dtype, std::span<const ReduceLoop> loops, const void* reducer);

// A reducer may bring vector code for some T, as either or both of
//
//   State FoldRow(const T* row, int64_t length)
//   void FoldColumns(const T* input, State* states, const Lanes&)
template <typename T, typename Reducer>
class CompiledReduce {
  using Stored = std::conditional_t<std::same_as<T, bool>, uint8_t, T>;
  using State = decltype(std::declval<Reducer>().template Identity<T>());
  using Output = decltype(std::declval<Reducer>().template Finish<T>(State()));

  [[gnu::always_inline]] static State FoldRow(const Reducer& reducer, const Stored* row,
                                              int64_t length) {
    // Independent chains, which hide latency and which the compiler can put in one vector.
    constexpr int64_t kChains = std::is_arithmetic_v<State> ? 32 / sizeof(T) : 1;
    State total = reducer.template Identity<T>();
    int64_t i = 0;
    if (kChains > 1 && length >= 2 * kChains) {
      State chains[kChains];
      std::fill_n(chains, kChains, total);
      for (; i + kChains <= length; i += kChains) {
        for (int64_t k = 0; k < kChains; ++k) {
          chains[k] = reducer.Merge(chains[k], reducer.Lift(static_cast<T>(row[i + k]), i + k));
        }
      }
#pragma clang loop unroll(disable) vectorize(disable)
      for (const State& chain : chains) total = reducer.Merge(total, chain);
    }
#pragma clang loop unroll(disable) vectorize(disable)
    for (; i < length; ++i) total = reducer.Merge(total, reducer.Lift(static_cast<T>(row[i]), i));
    return total;
  }

  [[gnu::always_inline]] static void FoldColumns(const Reducer& reducer, const Stored* input,
                                                 State* __restrict states, Lanes lanes) {
    for (int64_t i = 0; i < lanes.length; ++i, input += lanes.stride) {
#pragma clang loop unroll(disable) interleave_count(2)
      for (int64_t k = 0; k < lanes.count; ++k) {
        states[k] = reducer.Merge(states[k], reducer.Lift(static_cast<T>(input[k]), i));
      }
    }
  }

  [[gnu::always_inline]] static void Fold(const Reducer reducer, const Lanes& lanes) {
    const auto* input = static_cast<const Stored*>(lanes.input);
    auto* output = static_cast<Output*>(lanes.output);
    if (lanes.stride == 1) {
      for (int64_t k = 0; k < lanes.count; ++k, input += lanes.length) {
        if constexpr (requires { reducer.FoldRow(input, lanes.length); }) {
          output[k] = reducer.template Finish<T>(reducer.FoldRow(input, lanes.length));
        } else {
          output[k] = reducer.template Finish<T>(FoldRow(reducer, input, lanes.length));
        }
      }
      return;
    }
    State states[Lanes::kMaxColumns];
    std::fill_n(states, lanes.count, reducer.template Identity<T>());
    if constexpr (requires { reducer.FoldColumns(input, states, lanes); }) {
      reducer.FoldColumns(input, states, lanes);
    } else {
      FoldColumns(reducer, input, states, lanes);
    }
#pragma clang loop unroll(disable) interleave_count(1)
    for (int64_t k = 0, count = lanes.count; k < count; ++k)
      output[k] = reducer.template Finish<T>(states[k]);
  }

  static void Run(const void* reducer, const Lanes& lanes) {
    RunLoopOver<T>([&] { Fold(*static_cast<const Reducer*>(reducer), lanes); });
  }

 public:
  static constexpr ReduceLoop kLoop = {kDTypeOf<T>, kDTypeOf<Output>, Run};
};

template <typename... Types, typename Reducer>
Tensor Reduce(Context& context, const Tensor& tensor, const ReducedDims& dims, DType result_dtype,
              const Reducer& reducer) {
  static constexpr ReduceLoop kLoops[] = {CompiledReduce<Types, Reducer>::kLoop...};
  return RunReduce(context, tensor, dims, result_dtype, kLoops, &reducer);
}

}  // namespace mrt::ops
