#include "cc/ops/reduction/scans.h"

#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/reduction/sums.h"

namespace mrt::ops {
namespace {

// A row-major copy in the widest dtype of its category, to be scanned in place.
Tensor WideCopy(Context& context, const Tensor& self) {
  const DType widest = Category(self.dtype()) < 2 ? DType::kInt64 : DType::kFloat64;
  Tensor wide = context.Empty(PromoteTypes(self.dtype(), widest), self.sizes());
  Copy(context, self, wide);
  return wide;
}

// Calls step(offset of an element, offset of the one before it along `dim`, index along `dim`).
template <typename Step>
void ForEachSuccessor(Context& context, const Tensor& row_major, int64_t dim, Step step) {
  dim = WrapDim(dim, row_major.rank());
  const int64_t count = row_major.numel();
  if (count <= 1) return;
  const int64_t length = row_major.size(dim);
  const int64_t stride = row_major.stride(dim);
  Pacer pacer(context);
  for (int64_t lane = 0; lane < count; lane += length * stride) {
    for (int64_t index = 1; index < length; ++index) {
      pacer.Count(stride);
      const int64_t first = lane + index * stride;
#pragma clang loop unroll(disable) vectorize(disable)
      for (int64_t at = first; at < first + stride; ++at) step(at, at - stride, index);
    }
  }
}

template <typename... Types>
Tensor Scan(Context& context, const Tensor& self, int64_t dim, DType dtype, auto combine) {
  const Tensor wide = WideCopy(context, ToDType(context, self, dtype));
  DispatchDType<Types...>(wide.dtype(), [&]<typename T>() {
    ForEachSuccessor(context, wide, dim,
                     [combine, data = wide.mutable_data<T>()](int64_t at, int64_t before, int64_t) {
                       data[at] = combine(data[before], data[at]);
                     });
  });
  return ToDType(context, wide, dtype);
}

// The last of equal extremes wins, and so does NaN.
template <bool kLargest>
std::tuple<Tensor, Tensor> RunningExtreme(Context& context, const Tensor& self, int64_t dim) {
  const Tensor values = WideCopy(context, self);
  const Tensor indices = Full(context, DType::kInt64, self.sizes(), 0);
  DispatchDType<double, int64_t>(values.dtype(), [&]<typename T>() {
    T* const value = values.mutable_data<T>();
    int64_t* const place = indices.mutable_data<int64_t>();
    ForEachSuccessor(context, values, dim, [=](int64_t at, int64_t before, int64_t index) {
      const bool wins =
          IsNan(value[at]) || (kLargest ? value[at] >= value[before] : value[at] <= value[before]);
      place[at] = wins ? index : place[before];
      value[at] = value[wins ? at : before];
    });
  });
  return {ToDType(context, values, self.dtype()), indices};
}

}  // namespace

Tensor CumSum(Context& context, const Tensor& self, int64_t dim, std::optional<DType> dtype) {
  return Scan<double, int64_t, Complex128>(context, self, dim, TotalDType(self, dtype), kPlus);
}

Tensor CumProd(Context& context, const Tensor& self, int64_t dim, std::optional<DType> dtype) {
  return Scan<double, int64_t, Complex128>(context, self, dim, TotalDType(self, dtype), kTimes);
}

MRT_OPERATOR("aten::cumsum", CumSum);
MRT_OPERATOR("aten::cumprod", CumProd);
MRT_OPERATOR("aten::cummax", RunningExtreme<true>);
MRT_OPERATOR("aten::cummin", RunningExtreme<false>);
MRT_OPERATOR("aten::{,_}logcumsumexp", [](Context& context, const Tensor& self, int64_t dim) {
  return Scan<double>(context, self, dim, self.dtype(), LogAddExp);
});

}  // namespace mrt::ops
