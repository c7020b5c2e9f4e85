// Products of operands of a fixed rank, and their scaled sums with another tensor.
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/engine/map.h"
#include "cc/ops/matmul/epilogue.h"
#include "cc/ops/matmul/matmul.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

void CheckRanks(const Tensor& a, int64_t a_rank, const Tensor& b, int64_t b_rank) {
  MRT_CHECK(a.rank() == a_rank && b.rank() == b_rank, "expected a ", a_rank, "-d and a ", b_rank,
            "-d tensor, but got ", a, " and ", b);
  MRT_CHECK(a_rank < 3 || a.size(0) == b.size(0), "the batches ", a, " and ", b, " differ in size");
}

template <int kLeftRank, int kRightRank>
Tensor Product(Context& context, const Tensor& a, const Tensor& b) {
  CheckRanks(a, kLeftRank, b, kRightRank);
  return Matmul(context, a, b);
}

Tensor Outer(Context& context, const Tensor& a, const Tensor& b) {
  CheckRanks(a, 1, b, 1);
  return Mul(context, Unsqueeze(a, 1), b);
}

bool Equals(const Scalar& scalar, double value) {
  return scalar.ToComplex() == ComplexNumber{value, 0};
}

// beta * self + alpha * product. With a beta of zero, NaN in `self` is ignored.
Tensor ScaledSum(Context& context, const Tensor& self, const Tensor& product, const Scalar& beta,
                 const Scalar& alpha) {
  const auto scaled = [&](const Tensor& tensor, const Scalar& factor) {
    return Equals(factor, 1) ? tensor
                             : Mul(context, tensor, ToTensor(context, factor, product.dtype()));
  };
  const Tensor addend = ToDType(context, self, product.dtype()).BroadcastTo(product.sizes());
  if (Equals(beta, 0)) return scaled(product, alpha);
  return Add(context, scaled(product, alpha), scaled(addend, beta));
}

template <int kLeftRank, int kRightRank>
Tensor AddProduct(Context& context, const Tensor& self, const Tensor& a, const Tensor& b,
                  const Scalar& beta, const Scalar& alpha) {
  CheckRanks(a, kLeftRank, b, kRightRank);
  MRT_CHECK(self.dtype() == a.dtype() && a.dtype() == b.dtype(), "the dtypes of ", self, ", ", a,
            " and ", b, " differ");
  if (kRightRank == 2 && Equals(beta, 1) && Equals(alpha, 1))
    return Linear(context, a, Transpose(b, 0, 1), self);
  const DType wide = ProductDType(a.dtype());
  const Tensor product = Matmul(context, ToDType(context, a, wide), ToDType(context, b, wide));
  return ToDType(context, ScaledSum(context, self, product, beta, alpha), a.dtype());
}

// The sum over the batch is one product, of the matrices laid side by side.
Tensor AddBatchOfProducts(Context& context, const Tensor& self, const Tensor& a, const Tensor& b,
                          const Scalar& beta, const Scalar& alpha) {
  CheckRanks(a, 3, b, 3);
  MRT_CHECK(a.size(2) == b.size(1), "cannot multiply ", a, " by ", b, ": their shapes do not fit");
  return AddProduct<2, 2>(context, self, Flatten(context, Transpose(a, 0, 1), 1, 2),
                          Flatten(context, b, 0, 1), beta, alpha);
}

Tensor AddOuter(Context& context, const Tensor& self, const Tensor& a, const Tensor& b,
                const Scalar& beta, const Scalar& alpha) {
  const DType dtype = PromoteTypes(self.dtype(), PromoteTypes(a.dtype(), b.dtype()));
  for (const Scalar& factor : {beta, alpha}) {
    MRT_CHECK(CanCast(factor.dtype(), dtype) || (dtype == DType::kBool && factor.is_integral()),
              "beta and alpha must suit ", dtype, " tensors");
    MRT_CHECK(factor.dtype() != DType::kBool || dtype == DType::kBool,
              "beta and alpha may be bools only for bool tensors");
  }
  Tensor sum = ScaledSum(context, self, Outer(context, ToDType(context, a, dtype), b), beta, alpha);
  const Dims strides = MapStrides(sum.sizes(), {&self, 1});
  if (strides == sum.strides()) return sum;
  Tensor like_self = context.EmptyStrided(dtype, sum.sizes(), strides);
  Copy(context, sum, like_self);
  return like_self;
}

}  // namespace

MRT_OPERATOR("aten::dot", Product<1, 1>);
MRT_OPERATOR("aten::mv", Product<2, 1>);
MRT_OPERATOR("aten::mm", Product<2, 2>);
MRT_OPERATOR("aten::bmm", Product<3, 3>);
MRT_OPERATOR("aten::{outer,ger}", Outer);
MRT_OPERATOR("aten::addmv", AddProduct<2, 1>);
MRT_OPERATOR("aten::addmm", AddProduct<2, 2>);
MRT_OPERATOR("aten::baddbmm", AddProduct<3, 3>);
MRT_OPERATOR("aten::addbmm", AddBatchOfProducts);
MRT_OPERATOR("aten::addr", AddOuter);

MRT_OPERATOR("aten::_addmm_activation", [](Context& context, const Tensor& self, const Tensor& a,
                                           const Tensor& b, const Scalar& beta, const Scalar& alpha,
                                           bool use_gelu) {
  const Epilogue epilogue = {
      .activation = {use_gelu ? kernels::Activation::kGelu : kernels::Activation::kClamp, 0}};
  return epilogue.ApplyTo(context, AddProduct<2, 2>(context, self, a, b, beta, alpha));
});

MRT_OPERATOR("aten::_int_mm", [](Context& context, const Tensor& a, const Tensor& b) {
  MRT_CHECK(a.dtype() == DType::kInt8 && b.dtype() == DType::kInt8,
            "expected int8 matrices, but got ", a, " and ", b);
  return Product<2, 2>(context, ToDType(context, a, DType::kInt32),
                       ToDType(context, b, DType::kInt32));
});

MRT_FACTS("aten::{dot,mv,mm,bmm}",
          [](const Inputs& inputs) { return ProductFacts(inputs[0], inputs[1]); });
MRT_FACTS("aten::{addmm,baddbmm}",
          [](const Inputs& inputs) { return ProductFacts(inputs[1], inputs[2]); });

MRT_IDENTITY("mm(x, w) => linear(x, t(w)) where constant(w) and dim(w) == 2");
MRT_IDENTITY(
    "addmm(b, x, w) => linear(x, t(w), b) where constant(w) and dim(w) == 2 and dim(b) == 1 and "
    "size(b, 0) == size(w, 1)");
// As core ATen has a product of heads.
MRT_IDENTITY(
    "{view.default,reshape}(bmm({view.default,reshape}(a, s), {view.default,reshape}(b, t)), u) => "
    "reshape(a @ b, u) where dim(a) == 4 and dim(b) == 4 and size(a, 0) == size(b, 0) and size(a, "
    "1) == size(b, 1) and size(reshape(a, s), 1) == size(a, 2) and size(reshape(a, s), 2) == "
    "size(a, 3) and size(reshape(b, t), 1) == size(b, 2) and size(reshape(b, t), 2) == size(b, 3)");
MRT_IDENTITY("{addmm,baddbmm}(x, a, b, 0, alpha) := a @ b * alpha");
MRT_IDENTITY("{addmm,baddbmm}(x, a, b, beta, alpha) := add(x * beta, a @ b, alpha)");
MRT_IDENTITY("{dot,mv,mm,bmm}(a, b) := a @ b");
MRT_IDENTITY("outer(a, b) := unsqueeze(a, 1) * b");

}  // namespace mrt::ops
