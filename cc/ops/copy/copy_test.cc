#include "cc/ops/copy/copy.h"

#include <algorithm>
#include <random>

#include "cc/testing/operators.h"

namespace mrt::ops {
namespace {

double ElementAt(const Tensor& tensor, int64_t index) {
  int64_t offset = 0;
  for (int64_t dim = tensor.rank(); dim-- > 0; index /= tensor.size(dim)) {
    offset += index % tensor.size(dim) * tensor.stride(dim);
  }
  return Scalar::Load(tensor.dtype(), tensor.bytes() + offset * tensor.element_size()).ToFloat();
}

TEST(Copy, MovesEveryElementBetweenAnyTwoLayouts) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Dims sizes(random() % 5);
    for (int64_t& size : sizes) size = random() % 6;
    if (round == 0) sizes = {3, 170, 201};  // Enough for several threads.
    const Tensor from = Scattered(sizes, DType::kFloat32, random);
    const Tensor to = Scattered(sizes, round % 2 ? DType::kFloat64 : DType::kFloat32, random);
    Copy(TestContext(), from, to);
    for (int64_t i = 0; i < to.numel(); ++i) ASSERT_EQ(ElementAt(to, i), ElementAt(from, i));
  }
}

TEST(Copy, ReadsAnOverlappingSourceBeforeWriting) {
  const Tensor tensor = TensorOf({2, 2}, {1, 2, 3, 4});
  Copy(TestContext(), tensor.View({2, 2}, {1, 2}, 0), tensor);
  EXPECT_EQ(ElementsOf(tensor), (std::vector<double>{1, 3, 2, 4}));
  EXPECT_ERROR(Copy(TestContext(), tensor, tensor.View({2, 2}, {0, 1}, 0)), kInvalidArgument,
               "expanded");
}

TEST(Copy, PermutesDenseTensorsOfAnyProportions) {
  std::mt19937 random(2);
  for (int round = 0; round < 100; ++round) {
    Dims sizes(4), order = {0, 1, 2, 3};
    for (size_t dim = 0; dim < 4; ++dim) sizes[dim] = 1 + random() % (dim % 2 ? 40 : 4);
    std::ranges::shuffle(order, random);
    const DType dtype = round % 3 ? DType::kFloat32 : DType::kFloat16;
    const Tensor from = ToDType(TestContext(), RandomTensor(sizes, round), dtype)
                            .View(sizes, DenseStridesInOrder(sizes, order), 0);
    const Tensor to = Clone(TestContext(), from, MemoryFormat::kRowMajor);
    for (int64_t i = 0; i < to.numel(); ++i) ASSERT_EQ(ElementAt(to, i), ElementAt(from, i));
  }
}

}  // namespace
}  // namespace mrt::ops
