// The elementwise engine. An operator gives a function of elements and the types to compile it for:
//
//   Map<float, double, int64_t>(context, [](auto a, auto b) { return a < b; }, self, other)
//
// The function only ever runs on short contiguous runs of those types. Broadcasting, strides and
// all other dtypes are the engine's business, and are compiled once.
#pragma once

#include <span>
#include <utility>

#include "cc/kernels/wide_vectors.h"
#include "cc/ops/engine/operand.h"

namespace mrt::ops {

inline constexpr size_t kMaxMapOperands = 3;

// A function of elements, compiled for one type.
struct MapLoop {
  DType input;
  DType output;
  bool works_in_place;  // Its output may be one of its inputs.
  void (*run)(const void* function, const void* const* inputs, void* output, int64_t count);
};

// Whether a loop over `wide` can stand in for one over `dtype`.
constexpr bool CanComputeIn(DType wide, DType dtype) {
  if (dtype == DType::kBool) return Category(wide) <= 1;
  if (wide == DType::kUInt8) return dtype == wide;
  return !IsQuantized(dtype) && Category(wide) == Category(dtype) &&
         ElementSize(wide) >= ElementSize(dtype);
}

// The dtype that a loop's output stands for, when its input stands for `dtype`.
DType NarrowedDType(DType input, DType output, DType dtype);

// The strides of a result of `shape` that lies in memory in the order that the tensors do.
Dims MapStrides(const Dims& shape, std::span<const Tensor> tensors);

// Converts the operands to `dtype`, and runs the first of the loops that can compute it. The result
// lies in memory in the order that the operands do.
Tensor RunMap(Context& context, DType dtype, std::span<const MapLoop> loops, const void* function,
              Operands operands);

// Joins a function of elements to a vector kernel, which serves the types that it accepts and is
// called as kernel(inputs..., output, count).
template <typename Kernel, typename Function>
struct Vectorized : Kernel, Function {
  Vectorized(Kernel kernel, Function function) : Kernel(kernel), Function(function) {}
  using Kernel::operator();
  using Function::operator();
};

// Complex numbers mostly feed the C library, so their loops are compiled once.
template <typename T>
[[gnu::always_inline]] void RunLoopOver(auto loop) {
  if constexpr (std::is_arithmetic_v<T>) {
    kernels::WithWideVectors(loop);
  } else {
    loop();
  }
}

template <typename T, typename Function, typename Indices>
class CompiledMap;

template <typename T, typename Function, size_t... kIndex>
class CompiledMap<T, Function, std::index_sequence<kIndex...>> {
  // A bool is read as a byte, since a view of another dtype may have put any value there.
  using Stored = std::conditional_t<std::same_as<T, bool>, uint8_t, T>;
  template <size_t>
  using Input = const Stored* __restrict;
  using Output = decltype(std::declval<Function>()((void(kIndex), T())...));

  static constexpr bool kHasKernel =
      std::is_invocable_v<Function, Input<kIndex>..., Output*, int64_t>;

  [[gnu::always_inline]] static void Apply(Function function, Input<kIndex>... inputs,
                                           Output* __restrict output, int64_t count) {
#pragma clang loop unroll(disable) interleave_count(2)
    for (int64_t i = 0; i < count; ++i) output[i] = function(static_cast<T>(inputs[i])...);
  }

  static void Run(const void* function, const void* const* inputs, void* output, int64_t count) {
    const Function& typed = *static_cast<const Function*>(function);
    if constexpr (kHasKernel) {
      typed(static_cast<const Stored*>(inputs[kIndex])..., static_cast<Output*>(output), count);
    } else {
      RunLoopOver<T>([&] {
        Apply(typed, static_cast<const Stored*>(inputs[kIndex])..., static_cast<Output*>(output),
              count);
      });
    }
  }

 public:
  static constexpr MapLoop kLoop = {kDTypeOf<T>, kDTypeOf<Output>, kHasKernel, Run};
};

// List Types from narrow to wide within each category. A dtype that none can compute is refused.
template <typename... Types, typename Function, typename... Inputs>
Tensor MapAs(Context& context, DType dtype, Function function, const Inputs&... inputs) {
  static_assert(sizeof...(Inputs) <= kMaxMapOperands);
  using Indices = std::index_sequence_for<Inputs...>;
  static constexpr MapLoop kLoops[] = {CompiledMap<Types, Function, Indices>::kLoop...};
  return RunMap(context, dtype, kLoops, &function, {inputs...});
}

template <typename... Types, typename Function, typename... Inputs>
Tensor Map(Context& context, Function function, const Inputs&... inputs) {
  return MapAs<Types...>(context, CommonDType({inputs...}), function, inputs...);
}

// For functions that turn integers into floats.
template <typename... Types, typename Function, typename... Inputs>
Tensor MapFloating(Context& context, Function function, const Inputs&... inputs) {
  return MapAs<Types...>(context, FloatingDType(CommonDType({inputs...})), function, inputs...);
}

}  // namespace mrt::ops
