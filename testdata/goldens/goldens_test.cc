// Replays calls that PyTorch made, as generate.py recorded them.
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cc/core/scalar.h"
#include "cc/testing/operators.h"

namespace mrt {
namespace {

using Json = nlohmann::json;

Value Decode(const Json& json);

Tensor DecodeTensor(const Json& json) {
  int number = 0;
  while (!json.contains(DTypeName(DTypeFromNumber(number)))) ++number;
  const DType dtype = DTypeFromNumber(number);
  const Dims sizes = Decode(json[DTypeName(dtype)]).AsInts();
  std::vector<double> elements;
  for (const Json& element : json["of"])
    elements.push_back(Scalar::From(Decode(element)).ToFloat());
  const Tensor parts = TensorOf({std::ssize(elements)}, elements, StoredDType(RealDType(dtype)));
  Ref<const Native> quantizer;
  if (IsQuantized(dtype))
    quantizer = Quantizer::PerTensor(json["quantizer"][0], json["quantizer"][1]);
  Tensor row_major(parts.storage(), dtype, sizes, DenseStrides(sizes), 0, quantizer);
  if (!json.contains("strides")) return row_major;
  // One element at a time, since they may overlap.
  const Dims strides = Decode(json["strides"]).AsInts();
  int64_t span = 1;
  for (size_t dim = 0; dim < sizes.size(); ++dim) span += (sizes[dim] - 1) * strides[dim];
  const Tensor memory = Tensor::Allocate(TestContext().allocator(), dtype, {span}, {1}, quantizer);
  const int64_t size = memory.element_size();
  for (int64_t i = 0; i < row_major.numel(); ++i) {
    int64_t place = 0;
    for (size_t dim = 0; dim < sizes.size(); ++dim)
      place += i / row_major.strides()[dim] % sizes[dim] * strides[dim];
    std::memcpy(memory.mutable_bytes() + place * size, row_major.bytes() + i * size, size);
  }
  return memory.View(sizes, strides, 0);
}

Value Decode(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.contains("float")) return std::stod(json["float"].get<std::string>());
  if (json.contains("device")) return Value::NewDevice(json["device"]);
  if (json.is_object()) return DecodeTensor(json);
  std::vector<Value> items;
  for (const Json& item : json) items.push_back(Decode(item));
  return Value::NewList(std::move(items));
}

// The strides of all the tensors in a value, but for dimensions of size 1.
void AppendStrides(Dims& strides, const Value& value) {
  if (value.is_container()) {
    for (const Value& item : value.AsSequence()) AppendStrides(strides, item);
  }
  for (int64_t dim = 0; value.is(Value::kTensor) && dim < value.AsTensor().rank(); ++dim) {
    if (value.AsTensor().size(dim) > 1) strides.push_back(value.AsTensor().stride(dim));
  }
}

testing::AssertionResult Replays(const Json& call) {
  const std::vector<Value> results = Decode(call[2]).AsSequence();
  try {
    const Value actual = CallOperator(call[0].get<std::string>(), Decode(call[1]).AsSequence());
    const Value expected = results.size() == 1 ? results[0] : Value::NewTuple(results);
    Dims strides, expected_strides;
    AppendStrides(strides, actual);
    AppendStrides(expected_strides, expected);
    if (strides == expected_strides) return Matches(actual, expected);
    return testing::AssertionFailure() << Concat("strides ", strides, ", not ", expected_strides);
  } catch (const Error& error) {
    return testing::AssertionFailure() << error.what();
  }
}

TEST(Goldens, OperatorsGiveWhatPyTorchGave) {
  std::ifstream file("testdata/goldens/operators.jsonl");
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) {
    const Json call = Json::parse(line);
    EXPECT_TRUE(Replays(call)) << call[0];
  }
  EXPECT_GT(count, 400);
}

}  // namespace
}  // namespace mrt
