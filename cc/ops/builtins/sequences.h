// What lists, tuples and strings have in common: Python's indexing, and a size that costs memory.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "cc/core/value.h"
#include "cc/ops/context.h"

namespace mrt::ops {

// An index that may count from the end. `what` names the sequence in errors.
inline size_t WrapIndex(int64_t index, size_t size, const char* what) {
  const auto count = static_cast<int64_t>(size);
  MRT_CHECK(index >= -count && index < count, "index ", index, " is out of range for a ", what,
            " of length ", size);
  return index < 0 ? index + count : index;
}

// len(range(start, stop, step))
inline int64_t RangeLength(int64_t start, int64_t stop, int64_t step) {
  MRT_CHECK(step != 0, "the step of a range or a slice cannot be zero");
  if (step > 0 ? start >= stop : start <= stop) return 0;
  const uint64_t distance = step > 0 ? WrappingSub(stop, start) : WrappingSub(start, stop);
  const uint64_t stride = step > 0 ? step : WrappingSub(0, step);
  return static_cast<int64_t>(std::min<uint64_t>((distance - 1) / stride + 1, INT64_MAX));
}

// items[start:end:step]
template <typename Sequence>
Sequence Sliced(const Sequence& items, std::optional<int64_t> start, std::optional<int64_t> end,
                int64_t step) {
  const int64_t size = std::ssize(items);
  const int64_t low = step > 0 ? 0 : -1;
  const auto clamp = [&](int64_t at) {
    return std::clamp(at < 0 ? at + size : at, low, low + size);
  };
  // Old files write an omitted bound as the largest integer.
  if (start == INT64_MAX) start.reset();
  if (end == INT64_MAX) end.reset();
  const int64_t first = clamp(start.value_or(step > 0 ? 0 : size));
  const int64_t count = RangeLength(first, clamp(end.value_or(step > 0 ? size : INT64_MIN)), step);
  Sequence slice;
  slice.reserve(count);
  for (int64_t i = 0; i < count; ++i) slice.push_back(items[first + i * step]);
  return slice;
}

// Makes room for `extra` more items, if the budget could hold them all.
template <typename Sequence>
void Grow(Context& context, Sequence& items, int64_t extra) {
  const int64_t needed = CheckedAdd(std::ssize(items), extra);
  if (needed <= static_cast<int64_t>(items.capacity())) return;
  const int64_t capacity = std::max<int64_t>(needed, 2 * std::ssize(items));
  context.allocator().CheckAffordable(CheckedMul(capacity, sizeof(items[0])));
  items.reserve(capacity);
}

inline void Append(Context& context, std::string& text, std::string_view more) {
  Grow(context, text, std::ssize(more));
  text += more;
}

// A bound on the memory behind one short string or tuple in a list.
inline constexpr int64_t kBytesPerObject = 96;

}  // namespace mrt::ops
