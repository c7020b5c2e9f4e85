#pragma once

#include <type_traits>

namespace mrt::ops {

// The type that totals of T are kept in.
template <typename T>
using Accumulator = std::conditional_t<std::is_same_v<T, float>, double, T>;

}  // namespace mrt::ops
