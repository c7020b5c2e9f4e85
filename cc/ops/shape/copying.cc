#include "cc/ops/define.h"
#include "cc/ops/engine/copy.h"

namespace mrt::ops {

MRT_OPERATOR("aten::contiguous", Contiguous);

MRT_OPERATOR("aten::clone",
             [](Context& context, const Tensor& self, std::optional<MemoryFormat> format) {
               return Clone(context, self, format.value_or(MemoryFormat::kPreserve));
             });

MRT_OPERATOR("aten::copy_",
             [](Context& context, const Tensor& self, const Tensor& source, Ignored) {
               Copy(context, source, self);
               return self;
             });

MRT_OPERATOR("aten::fill_.Scalar", [](Context& context, const Tensor& self, const Scalar& value) {
  Fill(context, self, value);
  return self;
});

}  // namespace mrt::ops
