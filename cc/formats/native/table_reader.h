// Turns a program's tables into types, values and operators.
#pragma once

#include <span>

#include "cc/formats/native/numbering.h"
#include "cc/ir/program.h"

namespace mrt::native {

// Every lookup checks its number. `program` has passed the flatbuffer verifier, and outlives this.
class TableReader {
 public:
  // Adds to the recipe what the runtime has to restore, and what may change.
  TableReader(const wire::Program& program, size_t program_size, Bytes weights,
              OperatorSet& operators, ir::Recipe& recipe);

  std::string TextAt(uint32_t number);
  std::vector<std::string> TextsAt(const flatbuffers::Vector<uint32_t>* numbers);
  const TypeRef& TypeAt(uint32_t number) const { return At(types_, number, "type").type; }
  const Value& ValueAt(uint32_t number) const { return At(values_, number, "value").value; }
  const Operator* OperatorAt(uint32_t number) const { return At(operators_, number, "operator"); }
  Bytes BytesAt(const wire::Range& range) const;

  std::span<const Operator* const> operators() const { return std::span(operators_).subspan(1); }

  // Tables may share their vectors and texts, so a small file could describe a huge program. All
  // that is read counts against an allowance that the file's size sets.
  void Spend(uint64_t amount);

  // The items of a vector, which may be absent.
  template <typename T>
  auto Items(const flatbuffers::Vector<T>* vector) {
    struct Range {
      auto begin() const { return first; }
      auto end() const { return last; }
      flatbuffers::Vector<T>::const_iterator first, last;
    };
    if (!vector) return Range();
    // The flatbuffer verifier knows only that the count before the items is aligned.
    MRT_CHECK_FILE(
        !std::is_arithmetic_v<T> || reinterpret_cast<uintptr_t>(vector->Data()) % alignof(T) == 0,
        "its numbers are not aligned");
    Spend(uint64_t{vector->size()} * sizeof(Value));
    return Range{vector->begin(), vector->end()};
  }

 private:
  struct SizedType {
    TypeRef type;
    uint64_t size = 0;  // Of its text, roughly.
  };
  struct NestedValue {
    Value value;
    int depth = 0;
  };

  template <typename T>
  static const T& At(const std::vector<T>& table, uint32_t number, const char* what) {
    MRT_CHECK_FILE(number < table.size(), "there is no ", what, " number ", number);
    return table[number];
  }

  Dims ReadDims(const flatbuffers::Vector<int64_t>* vector);
  const Operator* ReadOperator(const wire::Operator& stored, OperatorSet& operators);
  SizedType ReadType(const wire::Type& stored);
  Ref<const Quantizer> ReadQuantizer(const wire::Quantizer& stored);
  Tensor ReadTensor(const wire::Tensor& stored);
  NestedValue ReadValue(const wire::Value& stored, ir::Recipe& recipe);
  Value ReadContainer(const wire::Value& stored, std::vector<Value> items, ir::Recipe& recipe);

  const wire::Program& program_;
  const Bytes weights_;
  uint64_t allowance_;

  // Each starts with what number 0 stands for.
  std::vector<const Operator*> operators_{nullptr};
  std::vector<SizedType> types_{1};
  std::vector<Ref<Storage>> storages_{1};
  std::vector<Ref<const Quantizer>> quantizers_{1};
  std::vector<NestedValue> values_{1};
};

}  // namespace mrt::native
