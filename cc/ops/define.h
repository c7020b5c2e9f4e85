// Turns a plain typed function into an operator:
//
//   Tensor Relu(Context& context, const Tensor& self) { ... }
//   MRT_OPERATOR("aten::relu", Relu);
//
// The function's parameters follow the signature's, after an optional Context&; Unbox says which
// types they may have. Several results are returned as a std::tuple. In-place, `out` and `_copy`
// forms are derived (see Form), and so is `fill` from `fill_`.
//
// Braces name several operators at once: "aten::{add,sub}.{int,float}". An operator that PyTorch's
// table lacks gives its whole signature in place of a name.
//
// Nothing registers itself. The macro defines a symbol; tools/generate/operator_table.py finds the
// macro in the source and writes a table of the selected symbols, and the linker drops the rest.
#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "cc/core/scalar.h"
#include "cc/ops/context.h"
#include "cc/ops/facts.h"
#include "cc/ops/operator.h"

// Only in namespace mrt::ops itself, and with `names` written out as string literals.
#define MRT_OPERATOR(names, ...)                   \
  template <>                                      \
  const Implementation kImplementation<names> = {  \
      &Boxing<decltype(+(__VA_ARGS__))>::kInvoker, \
      reinterpret_cast<Implementation::Function>(+(__VA_ARGS__))}

namespace mrt::ops {

// What the compiler may assume of operators that this file implements:
//
//   MRT_FACTS("aten::{relu,silu} #elementwise", LikeFirst);
//   MRT_TRAITS("aten::dropout input& #dropout");
//
// After the names come traits, and marks for parameters that PyTorch's table leaves out;
// signature.h explains both. A name that ends in `.*` has all its overloads. The function is a type
// rule, of facts.h. Derived forms follow. Conformance checks all of it against real results.
#define MRT_FACTS(statement, ...) \
  template <>                     \
  const TypeRule kTypeRule<statement> = (__VA_ARGS__)
#define MRT_TRAITS(statement) static_assert(true)

// What an operator may become, as formulas in Python's syntax. Names are of `aten` unless they say
// otherwise, overloads follow from the operands, and `_` matches anything.
//
//   "clip(x, a, b) => clamp(x, a, b)"     The left is another spelling of the right.
//   "silu(x) == x * sigmoid(x)"           The right is another spelling, and serves a back end that
//                                         lacks the left.
//   "log2(x) := log(x) * 1.442695"        It only serves such a back end.
//   "relu(x) ->> ['clamp', 0, inf]"       A packed layer can end with it; see matmul/epilogue.h.
//   "group_norm(x, ...) ~> ..."           The right is one call that can take such an ending, and
//                                         may give another layout.
//   "select_scatter(x, v, d, i) <- ..."    The right makes the same change to x itself.
//
// A last `where` gives a condition that must be known at compile time: "where dim(x) == 4". There,
// constant(x) says that x never changes, and last(x, d) that d names its last dimension alone.
#define MRT_IDENTITY(formula) static_assert(true)

// Passes may bring in the operators on the right for those on the left, so a selective build links
// them too: "aten::linear -> mrt::linear mrt::pack_layer". For identities, that goes without
// saying.
#define MRT_BECOMES(statement) static_assert(true)

template <size_t kSize>
struct OperatorNames {
  constexpr OperatorNames(const char (&names)[kSize]) { std::copy_n(names, kSize, text); }
  char text[kSize];
};

template <OperatorNames>
extern const Implementation kImplementation;
template <OperatorNames>
extern const TypeRule kTypeRule;

// An argument that means nothing on a CPU, such as `non_blocking`.
struct Ignored {};

// The four arguments dtype, layout, device and pin_memory. Every device is the CPU here.
struct TensorOptions {
  std::optional<DType> dtype;
};

// Unbox<T>::From reads a parameter of type T from its argument. `Arguments` takes all that remain.
template <typename T>
struct Unbox;

#define MRT_UNBOX(Type, Result, expression)                                        \
  template <>                                                                      \
  struct Unbox<Type> {                                                             \
    static Result From([[maybe_unused]] const Value& value) { return expression; } \
  }

double UnboxFloat(const Value& value);
bool UnboxBool(const Value& value);
MemoryFormat UnboxMemoryFormat(const Value& value);
TensorOptions UnboxTensorOptions(Arguments arguments);

MRT_UNBOX(Value, const Value&, value);
MRT_UNBOX(Tensor, const Tensor&, value.AsTensor());
MRT_UNBOX(int64_t, int64_t, value.AsInt());
MRT_UNBOX(double, double, UnboxFloat(value));
MRT_UNBOX(bool, bool, UnboxBool(value));
MRT_UNBOX(Scalar, Scalar, Scalar::From(value));
MRT_UNBOX(std::string, const std::string&, value.AsString());
MRT_UNBOX(std::string_view, std::string_view, value.AsString());
MRT_UNBOX(Dims, Dims, value.AsInts());
MRT_UNBOX(DType, DType, DTypeFromNumber(value.AsInt()));
MRT_UNBOX(MemoryFormat, MemoryFormat, UnboxMemoryFormat(value));
MRT_UNBOX(List, List&, value.AsList());
MRT_UNBOX(Dict, Dict&, value.AsDict());
MRT_UNBOX(Object, Object&, value.AsObject());
MRT_UNBOX(Ignored, Ignored, {});

template <typename T>
struct Unbox<std::optional<T>> {
  static std::optional<T> From(const Value& value) {
    if (value.is_none()) return std::nullopt;
    return Unbox<T>::From(value);
  }
};

template <typename T>
struct Unbox<std::vector<T>> {
  static std::vector<T> From(const Value& value) {
    std::vector<T> items;
    items.reserve(value.AsSequence().size());
    for (const Value& item : value.AsSequence()) items.push_back(Unbox<T>::From(item));
    return items;
  }
};

// Results: whatever converts to a Value, and these.
inline Value Box(Value value) { return value; }
inline Value Box(const Dims& dims) { return Value::NewIntList(dims); }
inline Value Box(DType dtype) { return static_cast<int>(dtype); }
Value Box(const std::same_as<Scalar> auto& scalar) { return scalar.ToValue(); }

template <typename T>
Value Box(std::optional<T> optional) {
  return optional ? Box(*std::move(optional)) : Value();
}

template <typename T>
Value Box(std::vector<T> items) {
  std::vector<Value> boxed;
  boxed.reserve(items.size());
  for (T item : items) boxed.push_back(Box(std::move(item)));
  return Value::NewList(std::move(boxed));
}

// One instance serves all functions of the same type.
template <typename Function>
class Boxing;

template <typename Result, typename... Parameters>
class Boxing<Result (*)(Parameters...)> {
  template <typename T, typename Plain = std::remove_cvref_t<T>>
  static constexpr size_t kWidth =
      std::same_as<Plain, TensorOptions>                               ? 4
      : std::same_as<Plain, Context> || std::same_as<Plain, Arguments> ? 0
                                                                       : 1;
  static constexpr bool kIsTuple = requires { std::tuple_size<Result>::value; };

  static consteval size_t Position(size_t parameter) {
    constexpr size_t kWidths[] = {kWidth<Parameters>..., 0};
    size_t position = 0;
    for (size_t i = 0; i < parameter; ++i) position += kWidths[i];
    return position;
  }

  template <typename T>
  static decltype(auto) Read(Context& context, Arguments arguments, size_t position) {
    if constexpr (std::same_as<T, Context>) {
      return context;
    } else if constexpr (std::same_as<T, Arguments>) {
      return arguments.From(position);
    } else if constexpr (std::same_as<T, TensorOptions>) {
      return UnboxTensorOptions(arguments.From(position));
    } else {
      return Unbox<T>::From(arguments[position]);
    }
  }

  template <size_t... kIndex>
  static Result Apply(Result (*function)(Parameters...), [[maybe_unused]] Context& context,
                      [[maybe_unused]] Arguments arguments, std::index_sequence<kIndex...>) {
    return function(Read<std::remove_cvref_t<Parameters>>(context, arguments, Position(kIndex))...);
  }

  static consteval size_t ResultCount() {
    if constexpr (kIsTuple) return std::tuple_size_v<Result>;
    return std::is_void_v<Result> ? 0 : 1;
  }

  static void Invoke(const Implementation& implementation, Context& context, Arguments arguments,
                     [[maybe_unused]] Value* results) {
    const auto function = reinterpret_cast<Result (*)(Parameters...)>(implementation.function);
    constexpr std::index_sequence_for<Parameters...> kIndices;
    if constexpr (std::is_void_v<Result>) {
      Apply(function, context, arguments, kIndices);
    } else if constexpr (kIsTuple) {
      std::apply([&](auto&&... result) { ((*results++ = Box(std::move(result))), ...); },
                 Apply(function, context, arguments, kIndices));
    } else {
      *results = Box(Apply(function, context, arguments, kIndices));
    }
  }

 public:
  static constexpr Invoker kInvoker = {Invoke, (kWidth<Parameters> + ... + 0), ResultCount()};
};

}  // namespace mrt::ops
