// The one way to visit the elements of strided tensors together.
#pragma once

#include <cstddef>
#include <span>

#include "cc/base/function_ref.h"
#include "cc/ops/context.h"

namespace mrt::ops {

class StridedLoop {
 public:
  static constexpr int kMaxOperands = 6;

  // `count` elements of each operand, a fixed number of bytes apart.
  struct Run {
    int64_t count;
    std::byte* data[kMaxOperands];
    int64_t strides[kMaxOperands];
  };

  // `rows` runs, a fixed number of bytes apart. Handing over two dimensions at a time keeps short
  // runs cheap, and lets a transposition work in tiles.
  struct Plane : Run {
    int64_t rows;
    int64_t row_strides[kMaxOperands];
  };

  explicit StridedLoop(const Dims& shape) : shape_(shape) {}

  // Operands are numbered as they are added, and are broadcast to the loop's shape. Elements are
  // visited in the order in which the first operand lies in memory.
  StridedLoop& Write(const Tensor& tensor) { return Add(tensor, tensor.mutable_bytes()); }
  StridedLoop& Read(const Tensor& tensor) {
    return Add(tensor, const_cast<std::byte*>(tensor.bytes()));
  }

  // Gives up that order for planes that are large, and follow the second operand's memory too.
  StridedLoop& InAnyOrder() {
    in_any_order_ = true;
    return *this;
  }

  // The work is shared among threads in pieces of at least `grain` elements.
  static constexpr int64_t kDefaultGrain = 1 << 15;
  static constexpr int64_t kSerial = INT64_MAX;
  void ForEachPlane(Context& context, FunctionRef<void(const Plane&)> visit,
                    int64_t grain = kDefaultGrain);
  void ForEachRun(Context& context, FunctionRef<void(const Run&)> visit,
                  int64_t grain = kDefaultGrain);

 private:
  struct Axis {
    int64_t size;
    int64_t strides[kMaxOperands];
  };
  using Axes = SmallVector<Axis, 6>;

  StridedLoop& Add(const Tensor& tensor, std::byte* data);

  // At least two, innermost first, with neighbours merged where every operand allows it.
  Axes MergedAxes() const;

  // Visits the elements numbered from `begin` to `end`.
  void Visit(Context& context, const Axes& axes, int64_t begin, int64_t end,
             FunctionRef<void(const Plane&)> visit) const;

  Dims shape_;
  bool in_any_order_ = false;
  int operand_count_ = 0;
  std::byte* data_[kMaxOperands] = {};
  Dims strides_[kMaxOperands];  // In bytes.
};

}  // namespace mrt::ops
