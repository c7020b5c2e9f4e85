#pragma once

#include <map>
#include <string>

#include "cc/formats/pt2/json.h"
#include "cc/formats/pt2/package.h"

namespace mrt::pt2 {

// Parameters, buffers and constants by their dotted names. A tensor subclass is its inner tensors,
// each under the name of its field: "linear.weight.scale".
using Weights = std::map<std::string, Tensor>;

// Whether the two are alike in all but their storages.
bool HaveSameLayout(const Tensor& a, const Tensor& b);

// Tensors point into the file, and those that name one record share its storage.
class WeightReader {
 public:
  explicit WeightReader(Package& package) : package_(package) {}

  Weights Read(const Package::Entry& program);

 private:
  void ReadIndex(const Package::Table& table, Weights& weights);
  Tensor ReadRaw(const std::string& record, Json description);
  const Value& ReadPickled(const std::string& record);
  void Add(const std::string& name, const Value& value, Weights& weights);

  Package& package_;
  std::map<std::string, Value> records_;  // A raw one as the first tensor that lies in it.
  int64_t room_for_names_ = 0;
};

}  // namespace mrt::pt2
