#include "cc/testing/operators.h"

#include <cmath>
#include <numeric>

#include "cc/ops/copy/copy.h"

namespace mrt {
namespace {

testing::AssertionResult ElementsMatch(const std::vector<double>& actual,
                                       const std::vector<double>& expected, double tolerance) {
  double peak = 0;
  for (const double value : expected)
    peak = std::isfinite(value) ? std::max(peak, std::abs(value)) : peak;
  for (size_t i = 0; i < expected.size(); ++i) {
    const bool same =
        actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]));
    if (!same && !(std::abs(actual[i] - expected[i]) <= tolerance * peak)) {
      return testing::AssertionFailure()
             << Concat("element ", i, " is ", actual[i], ", not ", expected[i]);
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace

Context& TestContext() {
  static Context context(2);
  return context;
}

Value CallOperator(std::string_view name, std::vector<Value> arguments) {
  static OperatorSet operators(LinkedOperators());
  const Operator* op = operators.Find(name);
  MRT_REQUIRE(op, kNotFound, name, " has no signature");
  std::vector<Value> results = Call(*op, TestContext(), std::move(arguments));
  TestContext().threads().Rest();
  return results.size() == 1 ? results[0] : Value::NewTuple(std::move(results));
}

Tensor TensorOf(const Dims& sizes, const std::vector<double>& elements, DType dtype) {
  const Tensor wide = TestContext().Empty(DType::kFloat64, sizes);
  MRT_CHECK(wide.numel() == std::ssize(elements), "shape ", sizes, " has not ", elements.size(),
            " elements");
  std::copy(elements.begin(), elements.end(), wide.mutable_data<double>());
  return ops::ToDType(TestContext(), wide, dtype);
}

std::vector<double> ElementsOf(const Tensor& tensor) {
  // Quantized tensors give their stored integers, and complex ones both parts.
  const Tensor plain(tensor.storage(), StoredDType(tensor.dtype()), tensor.sizes(),
                     tensor.strides(), tensor.offset());
  const bool complex = IsComplex(tensor.dtype());
  const Tensor wide =
      TestContext().Empty(complex ? DType::kComplex128 : DType::kFloat64, tensor.sizes());
  ops::Copy(TestContext(), plain, wide);
  const auto* first = reinterpret_cast<const double*>(wide.bytes());
  return {first, first + wide.numel() * (complex ? 2 : 1)};
}

Tensor RandomTensor(const Dims& sizes, uint32_t seed) {
  std::mt19937 random(seed);
  Tensor tensor = TestContext().Empty(DType::kFloat32, sizes);
  std::generate_n(tensor.mutable_data<float>(), tensor.numel(),
                  [&] { return static_cast<float>(random() >> 8) * 0x1p-23F - 1; });
  return tensor;
}

Tensor Scattered(const Dims& sizes, DType dtype, std::mt19937& random) {
  Dims order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  Dims padded = sizes;
  for (int64_t& size : padded) size += random() % 2;
  const Tensor whole = ops::ToDType(TestContext(), RandomTensor(padded, random()), dtype);
  return whole.View(sizes, DenseStridesInOrder(padded, order), 0);
}

testing::AssertionResult Matches(const Value& actual, const Value& expected, double tolerance) {
  const auto differs = [&] {
    return testing::AssertionFailure() << Concat(actual, " is not ", expected);
  };
  if (actual.kind() != expected.kind()) return differs();
  if (expected.is(Value::kFloat))
    return ElementsMatch({actual.AsFloat()}, {expected.AsFloat()}, tolerance);
  if (expected.is(Value::kString)) {
    return actual.AsString() == expected.AsString() ? testing::AssertionSuccess() : differs();
  }
  if (expected.is_container()) {
    const std::vector<Value>& items = actual.AsContainer().items();
    if (items.size() != expected.AsContainer().items().size()) return differs();
    for (size_t i = 0; i < items.size(); ++i) {
      auto result = Matches(items[i], expected.AsContainer().items()[i], tolerance);
      if (!result) return result << " in item " << i;
    }
    return testing::AssertionSuccess();
  }
  if (Concat(actual) != Concat(expected)) return differs();
  if (!expected.is(Value::kTensor)) return testing::AssertionSuccess();
  const bool exact = Category(expected.AsTensor().dtype()) < Category(DType::kFloat32);
  return ElementsMatch(ElementsOf(actual.AsTensor()), ElementsOf(expected.AsTensor()),
                       exact ? 0 : tolerance);
}

}  // namespace mrt
