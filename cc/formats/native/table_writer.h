// Numbers the texts, types, values and operators of a program, and stores each once.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cc/formats/native/numbering.h"
#include "cc/formats/native/writer.h"

namespace mrt::native {

// Numbers follow the order of first use and no address, so equal programs give equal bytes.
class TableWriter {
 public:
  TableWriter(flatbuffers::FlatBufferBuilder& builder, const CompiledModel& model,
              const Reach& reach)
      : builder_(builder), model_(model), reach_(reach) {}

  uint32_t AddText(const std::string& text);
  uint32_t AddType(const TypeRef& type);
  uint32_t AddValue(const Value& value);
  uint32_t AddOperator(const Operator* op);
  uint32_t AddLocation(const Place& place);

  // The bytes must outlive this.
  wire::Range AddWeights(std::string_view bytes);

  // Absent if it is empty, which saves its length and its offset.
  template <typename T>
  flatbuffers::Offset<flatbuffers::Vector<T>> List(const std::vector<T>& items) {
    CheckRoom(items.size() * sizeof(T));
    return items.empty() ? 0 : builder_.CreateVector(items);
  }
  flatbuffers::Offset<flatbuffers::Vector<uint32_t>> TextList(
      const std::vector<std::string>& texts);

  // Ends the tables, starts the Program, and lets `add_rest` add its other fields.
  void Finish(FunctionRef<void(wire::ProgramBuilder&)> add_rest);

  const std::vector<std::string_view>& weights() const { return weights_; }

 private:
  template <typename Table>
  using Offsets = std::vector<flatbuffers::Offset<Table>>;

  struct StorageUse {
    wire::Range range;
    DType widest;
    bool changes = false;
  };

  void CheckRoom(size_t bytes) const;
  Packing Restoration(const Object& object) const;
  uint32_t AddArgument(const Value& argument);
  uint32_t AddStorage(const Tensor& tensor);
  uint32_t AddQuantizer(const Tensor& tensor);
  flatbuffers::Offset<wire::Tensor> WriteTensor(const Tensor& tensor);
  flatbuffers::Offset<wire::Value> WriteContainer(const Value& value);
  flatbuffers::Offset<wire::Value> WriteLeaf(const Value& value);

  flatbuffers::FlatBufferBuilder& builder_;
  const CompiledModel& model_;
  const Reach& reach_;

  Offsets<flatbuffers::String> texts_;
  Offsets<wire::Type> types_;
  Offsets<wire::Quantizer> quantizers_;
  Offsets<wire::Value> values_;
  Offsets<wire::Operator> operator_table_;
  Offsets<wire::Location> locations_;
  std::vector<StorageUse> storages_;
  std::vector<std::string_view> weights_;
  uint64_t weights_size_ = 0;

  std::unordered_map<std::string, uint32_t> text_numbers_;
  std::map<std::vector<uint32_t>, uint32_t> type_numbers_;
  std::map<Place, uint32_t> location_numbers_;
  std::map<std::pair<Value::Kind, uint64_t>, uint32_t> leaf_numbers_;
  std::unordered_map<const void*, uint32_t> numbers_by_address_;
  std::unordered_map<std::string_view, uint64_t> weight_offsets_;
  std::vector<Value> kept_;  // So that no address above is used again.
};

}  // namespace mrt::native
