#include "cc/ops/reduction/scans.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/reduction/accumulator.h"
#include "cc/ops/reduction/sums.h"

namespace mrt::ops {
namespace {

// Sequences of a row-major tensor that are scanned together, so that one hides the latency of
// another, or each has a lane of a vector.
struct Bundle {
  static constexpr int64_t kRows = 4;
  static constexpr int64_t kMostColumns = 256;

  int64_t first;  // In elements.
  int64_t count;
  int64_t length;
  int64_t stride;  // With 1, the sequences are consecutive rows, and otherwise adjacent columns.
};

void ForEachBundle(Context& context, const Tensor& tensor, int64_t dim,
                   FunctionRef<void(const Bundle&)> visit) {
  dim = WrapDim(dim, tensor.rank());
  if (tensor.numel() == 0) return;
  const int64_t length = tensor.rank() == 0 ? 1 : tensor.size(dim);
  const int64_t stride = tensor.rank() == 0 ? 1 : DenseStrides(tensor.sizes())[dim];
  const int64_t width = stride == 1 ? tensor.numel() / length : stride;
  const int64_t most = std::min(stride == 1 ? Bundle::kRows : Bundle::kMostColumns, width);
  const int64_t strips = DivideRoundingUp(width, most);
  const auto visit_range = [&](int64_t begin, int64_t end) {
    Pacer pacer(context);
    for (int64_t i = begin; i < end; ++i) {
      pacer.Count(most * length);
      const int64_t lane = i % strips * most;
      visit({i / strips * width * length + (stride == 1 ? lane * length : lane),
             std::min(most, width - lane), length, stride});
    }
  };
  context.threads().ParallelRanges(tensor.numel() / (width * length) * strips,
                                   DivideRoundingUp(1 << 15, most * length), visit_range);
}

// Calls step(state of the sequence, offset of the element, its index) for each element.
template <typename T, typename State>
void ScanBundle(Context& context, const Bundle bundle, State start, auto step) {
  Pacer pacer(context);
  if (bundle.stride > 1) {
    State states[Bundle::kMostColumns];
    std::fill_n(states, bundle.count, start);
    RunLoopOver<T>([&, bundle, step] {
      for (int64_t i = 0; i < bundle.length; ++i) {
        pacer.Count(bundle.count);
#pragma clang loop unroll(disable) interleave_count(1)
        for (int64_t k = 0; k < bundle.count; ++k)
          step(states[k], bundle.first + i * bundle.stride + k, i);
      }
    });
    return;
  }
  State states[Bundle::kRows] = {start, start, start, start};
  pacer.Repeat(bundle.length, [&](int64_t i) {
#pragma clang loop unroll(full)
    for (int64_t k = 0; k < Bundle::kRows; ++k) {
      if (k < bundle.count) step(states[k], bundle.first + k * bundle.length + i, i);
    }
  });
}

// Row-major, and of a dtype that there is a loop for.
Tensor Scannable(Context& context, const Tensor& self) {
  const DType dtype = self.dtype();
  return Contiguous(context, ToDType(context, self,
                                     Category(dtype) < 2 ? DType::kInt64
                                     : IsComplex(dtype)  ? DType::kComplex128
                                                         : ArithmeticDType(dtype)));
}

template <typename... Types>
Tensor Scan(Context& context, const Tensor& self, int64_t dim, DType dtype, Scalar identity,
            auto combine) {
  const Tensor input = Scannable(context, ToDType(context, self, dtype));
  const Tensor result = context.Empty(input.dtype(), input.sizes());
  DispatchDType<Types...>(input.dtype(), [&]<typename T>() {
    const auto step = [combine, x = input.data<T>(), y = result.mutable_data<T>()](
                          Accumulator<T>& total, int64_t at, int64_t) {
      y[at] = total = combine(total, Accumulator<T>(x[at]));
    };
    ForEachBundle(context, input, dim, [&](const Bundle& bundle) {
      ScanBundle<T>(context, bundle, As<Accumulator<T>>(identity), step);
    });
  });
  return ToDType(context, result, dtype);
}

// The last of equal extremes wins, and so does NaN.
template <bool kLargest>
std::tuple<Tensor, Tensor> RunningExtreme(Context& context, const Tensor& self, int64_t dim) {
  const Tensor input = Scannable(context, self);
  const Tensor values = context.Empty(input.dtype(), input.sizes());
  const Tensor indices = context.Empty(DType::kInt64, input.sizes());
  DispatchDType<float, double, int64_t>(input.dtype(), [&]<typename T>() {
    struct Best {
      T value;
      int64_t index;
    };
    const auto step = [x = input.data<T>(), y = values.mutable_data<T>(),
                       places = indices.mutable_data<int64_t>()](Best& best, int64_t at,
                                                                 int64_t index) {
      const T next = x[at];
      if (index == 0 || IsNan(next) || (kLargest ? next >= best.value : next <= best.value))
        best = {next, index};
      y[at] = best.value;
      places[at] = best.index;
    };
    ForEachBundle(context, input, dim,
                  [&](const Bundle& bundle) { ScanBundle<Best>(context, bundle, Best(), step); });
  });
  return {ToDType(context, values, self.dtype()), indices};
}

}  // namespace

Tensor CumSum(Context& context, const Tensor& self, int64_t dim, std::optional<DType> dtype) {
  return Scan<float, double, int64_t, Complex128>(context, self, dim, TotalDType(self, dtype), 0,
                                                  kPlus);
}

Tensor CumProd(Context& context, const Tensor& self, int64_t dim, std::optional<DType> dtype) {
  return Scan<float, double, int64_t, Complex128>(context, self, dim, TotalDType(self, dtype), 1,
                                                  kTimes);
}

MRT_OPERATOR("aten::cumsum", CumSum);
MRT_OPERATOR("aten::cumprod", CumProd);
MRT_OPERATOR("aten::cummax", RunningExtreme<true>);
MRT_OPERATOR("aten::cummin", RunningExtreme<false>);
MRT_OPERATOR("aten::{,_}logcumsumexp", [](Context& context, const Tensor& self, int64_t dim) {
  return Scan<float, double>(context, self, dim, self.dtype(), -kInfinity, LogAddExp);
});

}  // namespace mrt::ops
