// Questions about a tensor that do not read its elements.
#include <algorithm>

#include "cc/ops/define.h"
#include "cc/ops/engine/operand.h"

namespace mrt::ops {

MRT_OPERATOR("aten::{,sym_}size", [](const Tensor& self) { return self.sizes(); });
MRT_OPERATOR("aten::{,sym_}size.int",
             [](const Tensor& self, int64_t dim) { return self.size(dim); });
MRT_OPERATOR("aten::{,sym_}stride", [](const Tensor& self) { return self.strides(); });
MRT_OPERATOR("aten::{,sym_}stride.int",
             [](const Tensor& self, int64_t dim) { return self.stride(dim); });
MRT_OPERATOR("aten::{,sym_}numel", [](const Tensor& self) { return self.numel(); });
MRT_OPERATOR("aten::{,sym_}storage_offset", [](const Tensor& self) { return self.offset(); });
MRT_OPERATOR("aten::{dim,dense_dim}", [](const Tensor& self) { return self.rank(); });
MRT_OPERATOR("aten::len.Tensor", [](const Tensor& self) { return self.size(0); });
MRT_OPERATOR("aten::_infer_size", BroadcastShapes);

MRT_OPERATOR("aten::is_same_size",
             [](const Tensor& self, const Tensor& other) { return self.sizes() == other.sizes(); });

MRT_OPERATOR("aten::_shape_as_tensor", [](Context& context, const Tensor& self) {
  Tensor shape = context.Empty(DType::kInt64, {self.rank()});
  std::ranges::copy(self.sizes(), shape.mutable_data<int64_t>());
  return shape;
});

MRT_OPERATOR("aten::is_contiguous", [](const Tensor& self) { return self.IsContiguous(); });
MRT_OPERATOR("aten::{is_contiguous.memory_format,sym_is_contiguous}",
             [](const Tensor& self, MemoryFormat format) { return self.IsContiguous(format); });
MRT_OPERATOR("aten::is_non_overlapping_and_dense",
             [](const Tensor& self) { return self.IsDense(); });

MRT_OPERATOR("aten::is_set_to", [](const Tensor& self, const Tensor& other) {
  return self.storage().get() == other.storage().get() && self.offset() == other.offset() &&
         self.sizes() == other.sizes() && self.strides() == other.strides();
});

MRT_OPERATOR("prim::dtype", [](const Tensor& self) { return self.dtype(); });
MRT_OPERATOR("{aten::element_size,prim::itemsize}",
             [](const Tensor& self) { return self.element_size(); });
MRT_OPERATOR("prim::nbytes",
             [](const Tensor& self) { return CheckedMul(self.numel(), self.element_size()); });
MRT_OPERATOR("aten::is_floating_point",
             [](const Tensor& self) { return IsFloating(self.dtype()); });
MRT_OPERATOR("aten::is_complex", [](const Tensor& self) { return IsComplex(self.dtype()); });
MRT_OPERATOR("prim::is_quantized", [](const Tensor& self) { return IsQuantized(self.dtype()); });

MRT_OPERATOR("aten::is_signed", [](const Tensor& self) {
  const DType stored = StoredDType(self.dtype());
  return stored != DType::kUInt8 && stored != DType::kBool;
});

MRT_OPERATOR("aten::can_cast", CanCast);
MRT_OPERATOR("aten::promote_types", PromoteTypes);
MRT_OPERATOR("aten::result_type.{Tensor,Scalar,Scalar_Tensor,Scalar_Scalar}",
             [](const Operand& a, const Operand& b) { return CommonDType({a, b}); });

// Every tensor is a strided one on the CPU, and there is neither autograd nor autocast.
MRT_OPERATOR("prim::device", [](const Tensor&) { return Value::NewDevice(); });
MRT_OPERATOR("aten::get_device", [](const Tensor&) { return -1; });
MRT_OPERATOR("{prim::layout,aten::sparse_dim,aten::output_nr}", [](const Tensor&) { return 0; });
MRT_OPERATOR("{prim::is_cpu,aten::is_leaf}", [](const Tensor&) { return true; });
MRT_OPERATOR("prim::{name,grad}", [](const Tensor&) { return Value(); });
MRT_OPERATOR("aten::is_pinned", [](const Tensor&, Ignored) { return false; });
MRT_OPERATOR("aten::is_scripting", [] { return true; });
MRT_OPERATOR("aten::set_grad_enabled", [](Ignored) {});
MRT_OPERATOR("aten::has_torch_function", [](Arguments) { return false; });

MRT_OPERATOR("prim::is_{cuda,ipu,maia,meta,mtia,sparse,vulkan,xla,xpu}",
             [](const Tensor&) { return false; });
MRT_OPERATOR("prim::requires_grad", [](const Tensor&) { return false; });
MRT_OPERATOR("aten::{is_conj,is_neg,is_distributed,is_inference,retains_grad}",
             [](const Tensor&) { return false; });

MRT_OPERATOR(
    "aten::{is_grad_enabled,is_autocast_enabled,is_autocast_cpu_enabled,is_vulkan_available,"
    "_get_tracing_state}",
    [] { return false; });

MRT_TRAITS(
    "aten::{{,sym_}{stride.*,storage_offset},is_contiguous.memory_format,sym_is_contiguous,is_non_"
    "overlapping_and_dense,is_set_to} #strides #outline");
MRT_TRAITS("aten::set_grad_enabled #effect");
MRT_TRAITS(
    "aten::{_shape_as_tensor,element_size,get_device,is_{complex,conj,inference,leaf,neg,signed}} "
    "#outline");
MRT_TRAITS("prim::{device,itemsize,layout,nbytes,requires_grad} #outline");
MRT_TRAITS("prim::is_{cpu,cuda,ipu,maia,meta,mtia,quantized,sparse,vulkan,xla,xpu} #outline");
MRT_FACTS("aten::{,sym_}size #outline", [](const Inputs& inputs) {
  return Facts{.rank = inputs[0].rank, .sizes = inputs[0].sizes};
});
MRT_FACTS("aten::{,sym_}size.int #outline",
          [](const Inputs& inputs) { return Facts::OfInt(inputs[0].size(inputs[1].value)); });
MRT_FACTS("aten::len.Tensor #outline",
          [](const Inputs& inputs) { return Facts::OfInt(inputs[0].size(0)); });
MRT_FACTS("aten::dim #outline", [](const Inputs& inputs) { return Facts::OfInt(inputs[0].rank); });
MRT_FACTS("aten::{,sym_}numel #outline", [](const Inputs& inputs) {
  return Facts::OfInt(inputs[0].has_rank() ? ProductOfSizes(inputs[0].sizes) : kUnknown);
});
MRT_FACTS("prim::dtype #outline", [](const Inputs& inputs) {
  return Facts::OfInt(inputs[0].dtype ? static_cast<int>(*inputs[0].dtype) : kUnknown);
});
MRT_FACTS("aten::is_floating_point #outline", [](const Inputs& inputs) {
  return inputs[0].dtype ? Facts::Of(IsFloating(*inputs[0].dtype)) : Facts();
});
MRT_FACTS("aten::is_contiguous #strides #outline",
          [](const Inputs& inputs) { return inputs[0].row_major ? Facts::Of(true) : Facts(); });
MRT_FACTS("aten::is_same_size", [](const Inputs& inputs) {
  const bool is_same = inputs[0].has_rank() && inputs[0].rank == inputs[1].rank &&
                       inputs[0].sizes == inputs[1].sizes &&
                       std::ranges::count(inputs[0].sizes, kUnknown) == 0;
  return is_same ? Facts::Of(true) : Facts();
});
// Bytecode has instructions for these, which PyTorch's lists of operators therefore leave out.
MRT_BECOMES("* -> aten::dim prim::{device,dtype,is_cuda}");

}  // namespace mrt::ops
