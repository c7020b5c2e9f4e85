#include "cc/formats/pt2/weights.h"

#include "cc/base/interrupt.h"
#include "cc/formats/pt2/codes.h"
#include "cc/formats/pt2/saved.h"
#include "cc/formats/stored/blame.h"
#include "cc/formats/stored/stored_tensor.h"

namespace mrt::pt2 {
namespace {

// A pickle can share its parts, so that a small one unfolds into any number of names.
constexpr int64_t kNameBytesForOne = 16;

Dims FixedSizes(Json sizes) {
  Dims dims;
  for (const Json size : sizes.Items()) dims.push_back(size["as_int"].Int());
  return dims;
}

}  // namespace

bool HaveSameLayout(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.sizes() == b.sizes() && a.strides() == b.strides() &&
         a.offset() == b.offset() && a.storage()->size() == b.storage()->size() &&
         !IsQuantized(a.dtype());
}

Weights WeightReader::Read(const Package::Entry& program) {
  Weights weights;
  for (const Package::Table& table : program.tables) {
    if (package_.SizeOf(table.record) == 0) continue;
    BlameFile(table.record, [&] {
      table.folder.empty() ? Add("", ReadPickled(table.record), weights)
                           : ReadIndex(table, weights);
    });
  }
  return weights;
}

void WeightReader::ReadIndex(const Package::Table& table, Weights& weights) {
  const Bytes text = package_.ReadJson(table.record);
  room_for_names_ += kNameBytesForOne * std::ssize(text.view());
  const JsonDocument index(text.view());
  for (const auto& [name, entry] : index.root()["config"].Members()) {
    const std::optional<Json> description = entry.Find("tensor_meta");
    if (!description) continue;  // An object, which the graph that takes it is refused for.
    const std::string record = table.folder + entry["path_name"].Text();
    Add(name.Text(),
        entry["use_pickle"].Bool() ? ReadPickled(record) : Value(ReadRaw(record, *description)),
        weights);
  }
}

Tensor WeightReader::ReadRaw(const std::string& record, Json description) {
  ReadLayout(description["layout"]);
  const DType dtype = ReadDType(description["dtype"]);
  Value& first = records_[record];
  const Tensor tensor(first.is_none()
                          ? StorageFromFile(package_.Read(record, zip::Reader::kUnchecked), dtype)
                          : first.AsTensor().storage(),
                      dtype, FixedSizes(description["sizes"]), FixedSizes(description["strides"]),
                      description["storage_offset"]["as_int"].Int());
  if (first.is_none()) first = tensor;
  return tensor;
}

const Value& WeightReader::ReadPickled(const std::string& record) {
  Value& value = records_[record];
  if (value.is_none()) {
    const Bytes bytes = package_.Read(record, zip::Reader::kUnchecked);
    room_for_names_ += kNameBytesForOne * std::ssize(bytes.view());
    value = ReadSaved(bytes);
    MRT_CHECK(!value.is_none(), record, " holds nothing");
  }
  return value;
}

void WeightReader::Add(const std::string& name, const Value& value, Weights& weights) {
  Checkpoint();
  CheckName(name);
  room_for_names_ -= std::ssize(name) + kNameBytesForOne;
  MRT_REQUIRE(room_for_names_ >= 0, kLimitExceeded,
              "the weights have more names than a file of this size can");
  if (value.is(Value::kTensor)) weights[name] = value.AsTensor();
  for (size_t i = 0; value.is(Value::kDict) && i < value.AsDict().size(); ++i) {
    const Value& key = value.AsDict().key(i);
    Add(Concat(name, name.empty() ? "" : ".",
               key.is(Value::kString) ? key.AsString() : Concat(key)),
        value.AsDict().value(i), weights);
  }
}

}  // namespace mrt::pt2
