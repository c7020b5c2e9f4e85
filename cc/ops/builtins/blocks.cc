// What the managers of `with` blocks call: autocast's casts, and the profiler's marks.
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"

namespace mrt::ops {

MRT_OPERATOR("aten::get_autocast_dtype", [](std::string_view device_type) {
  return device_type == "cpu" ? DType::kBFloat16 : DType::kFloat16;
});

MRT_OPERATOR("aten::_autocast_to_reduced_precision",
             [](Context& context, const Tensor& self, Ignored, bool enabled, Ignored, DType dtype) {
               return enabled && self.dtype() == DType::kFloat32 ? ToDType(context, self, dtype)
                                                                 : self;
             });

MRT_OPERATOR("aten::_autocast_to_full_precision", [](Context& context, const Tensor& self, Ignored,
                                                     bool enabled) {
  const bool is_reduced = self.dtype() == DType::kFloat16 || self.dtype() == DType::kBFloat16;
  return enabled && is_reduced ? ToDType(context, self, DType::kFloat32) : self;
});

// PyTorch's profiler is not here to record anything. Its code asserts that the handle is not None.
MRT_OPERATOR(
    "profiler::_record_function_enter{,_new}(name: str, args: Optional[str] = None) -> Any",
    [](Ignored, Ignored) { return true; });
MRT_OPERATOR("profiler::_record_function_exit{,._RecordFunction}(handle: Any) -> ()",
             [](Ignored) {});

}  // namespace mrt::ops
