// Replays calls that PyTorch made, as generate.py recorded them.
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
  return {parts.storage(), dtype, sizes, DenseStrides(sizes), 0, quantizer};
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

testing::AssertionResult Replays(const Json& call) {
  const std::vector<Value> results = Decode(call[2]).AsSequence();
  try {
    const Value actual = CallOperator(call[0].get<std::string>(), Decode(call[1]).AsSequence());
    return Matches(actual, results.size() == 1 ? results[0] : Value::NewTuple(results));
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
