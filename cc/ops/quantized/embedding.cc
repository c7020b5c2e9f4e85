// Embedding tables in which each row has a scale and an offset of its own.
//
// An EmbeddingPackedParamsBase object's slots are its state: (1, [weight], [], [bits]). The weight
// holds a value in each byte, whatever the bits. Graph-mode quantization uses a plain uint8 matrix
// instead, with the values of a row packed and followed by the two parameters.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "cc/kernels/rows.h"
#include "cc/ops/copy/copy.h"
#include "cc/ops/define.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// value = stored * scale + offset. Below 8 bits, both are kept as float16.
struct RowParameters {
  static int64_t Size(int64_t bits) { return bits == 8 ? 2 * sizeof(float) : 2 * sizeof(Half); }

  static RowParameters Read(const uint8_t* bytes, int64_t bits) {
    const auto read = [&]<typename T>(T) {
      T pair[2];
      std::memcpy(pair, bytes, sizeof pair);
      return RowParameters{pair[0], pair[1]};
    };
    return bits == 8 ? read(float()) : read(Half());
  }

  void Write(uint8_t* bytes, int64_t bits) const {
    const float floats[] = {scale, offset};
    const Half halves[] = {Half(scale), Half(offset)};
    std::memcpy(bytes, bits == 8 ? static_cast<const void*>(floats) : halves, Size(bits));
  }

  float scale;
  float offset;
};

const Value& OnlyItem(const Object& packed, size_t slot) {
  const std::vector<Value>& list = packed.slot(slot).AsSequence();
  MRT_CHECK(list.size() == 1, "the state of a quantized embedding is malformed");
  return list[0];
}

class Table {
 public:
  Table(Context& context, const Object& packed)
      : weight_(OnlyItem(packed, 1).AsTensor()), bits_(OnlyItem(packed, 3).AsInt()) {
    MRT_CHECK(weight_.dtype() == DType::kQUInt8 && weight_.rank() == 2 &&
                  weight_.quantizer().scheme != Quantizer::kPerTensor &&
                  weight_.quantizer().axis == 0,
              "the embedding table ", weight_, " is not a quint8 matrix that is quantized by row");
    rows_ = Contiguous(context, ViewAsStored(weight_));
    columns_ = rows_.size(1);
  }

  Table(Context& context, const Tensor& matrix, int64_t bits) : bits_(bits) {
    MRT_CHECK(matrix.dtype() == DType::kUInt8 && matrix.rank() == 2 &&
                  matrix.size(1) >= RowParameters::Size(bits),
              matrix, " is not a packed embedding table");
    rows_ = Contiguous(context, matrix);
    columns_ = CheckedMul(matrix.size(1) - RowParameters::Size(bits), 8 / bits);
  }

  int64_t columns() const { return columns_; }

  void AddRow(int64_t row, float factor, float* sums) const {
    MRT_CHECK(row >= 0 && row < rows_.size(0), "index ", row, " is out of range for a table of ",
              rows_.size(0), " rows");
    const uint8_t* bytes = rows_.data<uint8_t>() + row * rows_.size(1);
    const RowParameters parameters = ParametersOf(row, bytes);
    const float scale = factor * parameters.scale, offset = factor * parameters.offset;
    if (weight_.defined() || bits_ == 8) {
      for (int64_t i = 0; i < columns_; ++i) sums[i] += bytes[i] * scale + offset;
    } else {
      for (int64_t i = 0; i < columns_; ++i)
        sums[i] += (bytes[i * bits_ / 8] >> i * bits_ % 8 & ((1 << bits_) - 1)) * scale + offset;
    }
  }

 private:
  RowParameters ParametersOf(int64_t row, const uint8_t* bytes) const {
    if (!weight_.defined()) return RowParameters::Read(bytes + columns_ * bits_ / 8, bits_);
    const float scale = weight_.quantizer().scales[row];
    const float offset = -static_cast<float>(weight_.quantizer().zero_points[row]) * scale;
    return bits_ == 8 ? RowParameters{scale, offset} : RowParameters{Half(scale), Half(offset)};
  }

  Tensor weight_;  // Undefined if the parameters are in the rows.
  Tensor rows_;
  int64_t bits_;
  int64_t columns_;
};

Tensor Indices(Context& context, const Tensor& tensor) {
  MRT_CHECK(tensor.dtype() == DType::kInt64 || tensor.dtype() == DType::kInt32,
            "expected int32 or int64 indices, but got ", tensor);
  return Contiguous(context, ToDType(context, tensor, DType::kInt64));
}

Tensor LookUp(Context& context, const Table& table, const Tensor& indices) {
  const Tensor rows = Indices(context, indices);
  Dims sizes = rows.sizes();
  sizes.push_back(table.columns());
  Tensor output = Full(context, DType::kFloat32, sizes, 0);
  for (int64_t i = 0; i < rows.numel(); ++i)
    table.AddRow(rows.data<int64_t>()[i], 1, output.mutable_data<float>() + i * table.columns());
  return output;
}

struct Bags {
  Tensor indices;
  std::optional<Tensor> offsets;
  std::optional<Tensor> factors;
  std::optional<Tensor> mapping;  // From an index to its row in a pruned table, or to -1.
  bool has_last_offset;
};

Tensor SumBags(Context& context, const Table& table, const Bags& bags) {
  const Tensor indices = Indices(context, bags.indices);
  MRT_CHECK(indices.rank() == (bags.offsets ? 1 : 2),
            "expected a vector of indices with offsets, or a matrix without, but got ", indices);
  const Tensor offsets = bags.offsets ? Indices(context, *bags.offsets) : Tensor();
  const Tensor mapping = bags.mapping ? Indices(context, *bags.mapping) : Tensor();
  const Tensor factors = bags.factors
                             ? Contiguous(context, ToDType(context, *bags.factors, DType::kFloat32))
                             : Tensor();
  MRT_CHECK(!bags.factors || factors.numel() == indices.numel(),
            "expected a weight for each index, but got ", factors);
  const auto start = [&](int64_t bag) {
    if (!bags.offsets) return bag * indices.size(1);
    return bag < offsets.numel() ? offsets.data<int64_t>()[bag] : indices.numel();
  };
  const int64_t count =
      bags.offsets ? offsets.numel() - (bags.has_last_offset ? 1 : 0) : indices.size(0);
  Tensor output = Full(context, DType::kFloat32, {count, table.columns()}, 0);
  for (int64_t bag = 0; bag < count && table.columns() > 0; ++bag) {
    context.CheckInterrupt();
    MRT_CHECK(start(bag) >= 0 && start(bag) <= start(bag + 1) && start(bag + 1) <= indices.numel(),
              "the offsets must rise from 0 to at most ", indices.numel());
    for (int64_t i = start(bag); i < start(bag + 1); ++i) {
      int64_t row = indices.data<int64_t>()[i];
      // A mapping of one item stands for a table that was not pruned after all.
      if (bags.mapping && mapping.numel() != 1) {
        MRT_CHECK(row >= 0 && row < mapping.numel(), "index ", row, " is out of range for ",
                  mapping.numel(), " rows");
        row = mapping.data<int64_t>()[row];
        if (row == -1) continue;
      }
      table.AddRow(row, bags.factors ? factors.data<float>()[i] : 1,
                   output.mutable_data<float>() + bag * table.columns());
    }
  }
  return output;
}

// PyTorch sums the bags whatever the mode says.
template <typename Weight, int... kBits>
Tensor EmbeddingBag(Context& context, const Weight& weight, const Tensor& indices,
                    const std::optional<Tensor>& offsets, Ignored, Ignored, bool pruned,
                    const std::optional<Tensor>& factors, const std::optional<Tensor>& mapping,
                    bool has_last_offset) {
  return SumBags(context, Table(context, weight, kBits...),
                 {indices, offsets, factors, pruned ? mapping : std::nullopt, has_last_offset});
}

Tensor PackRows(Context& context, const Tensor& weight, int64_t bits) {
  MRT_CHECK(IsFloating(weight.dtype()) && weight.rank() == 2 && weight.size(1) > 0 &&
                weight.size(1) % (8 / bits) == 0,
            "cannot pack ", weight, " into whole bytes of ", bits, "-bit values");
  const Tensor values = Contiguous(context, ToDType(context, weight, DType::kFloat32));
  const int64_t columns = weight.size(1), size = columns / (8 / bits);
  Tensor matrix =
      Full(context, DType::kUInt8, {weight.size(0), size + RowParameters::Size(bits)}, 0);
  const auto kept = [&](float value) {
    return bits == 8 ? value : static_cast<float>(Half(value));
  };
  const float highest = (1 << bits) - 1;
  for (int64_t row = 0; row < weight.size(0); ++row) {
    const float* x = values.data<float>() + row * columns;
    uint8_t* bytes = matrix.mutable_data<uint8_t>() + row * matrix.size(1);
    const float offset = kept(kernels::RowMin(x, columns));
    float scale = kept((kernels::RowMax(x, columns) - offset) / highest);
    if (scale == 0 && bits < 8) scale = 1;
    for (int64_t i = 0; i < columns; ++i) {
      const auto stored = static_cast<int>(
          std::fmin(std::fmax(std::nearbyint((x[i] - offset) / scale), 0.0F), highest));
      bytes[i * bits / 8] |= stored << i * bits % 8;
    }
    RowParameters{scale, offset}.Write(bytes + size, bits);
  }
  return matrix;
}

template <int kBits>
Tensor PackNarrowRows(Context& context, const Tensor& weight, bool searches_range, Ignored,
                      Ignored) {
  MRT_REQUIRE(!searches_range, kUnsupported, "optimized_qparams is not supported");
  return PackRows(context, weight, kBits);
}

template <int kBits>
Tensor UnpackRows(Context& context, const Tensor& matrix) {
  const Table table(context, matrix, kBits);
  Tensor output = Full(context, DType::kFloat32, {matrix.size(0), table.columns()}, 0);
  for (int64_t row = 0; row < matrix.size(0); ++row)
    table.AddRow(row, 1, output.mutable_data<float>() + row * table.columns());
  return output;
}

void SetEmbeddingState(Object& self, const Value& state) {
  const std::vector<Value>& items = state.AsTuple();
  MRT_CHECK(items.size() == 4 && items[0].AsInt() == 1,
            "the state of a quantized embedding is malformed");
  for (size_t i = 0; i < items.size(); ++i) self.SetSlot(i, items[i]);
}

}  // namespace

MRT_OPERATOR("quantized::EmbeddingPackedParamsBase.__setstate__(self: Any!, state: Any^) -> ()",
             SetEmbeddingState);

MRT_OPERATOR("quantized::embedding_bag_prepack", [](const Tensor& weight) {
  Ref<Object> object =
      Object::Wrap("__torch__.torch.classes.quantized.EmbeddingPackedParamsBase", nullptr);
  SetEmbeddingState(*object, Value::NewTuple({1, Value::NewList({weight}), Value::NewList(),
                                              Value::NewIntList({8})}));
  return object;
});
MRT_OPERATOR("quantized::embedding_bag_unpack",
             [](const Object& packed) { return OnlyItem(packed, 1); });

MRT_OPERATOR("quantized::embedding_{byte,4bit}",
             [](Context& context, const Object& packed, const Tensor& indices, Ignored) {
               return LookUp(context, Table(context, packed), indices);
             });
MRT_OPERATOR("quantized::embedding_bag_{byte,4bit}", EmbeddingBag<Object>);
MRT_OPERATOR("quantized::embedding_bag_byte_rowwise_offsets", EmbeddingBag<Tensor, 8>);
MRT_OPERATOR("quantized::embedding_bag_4bit_rowwise_offsets", EmbeddingBag<Tensor, 4>);
MRT_OPERATOR("quantized::embedding_bag_2bit_rowwise_offsets", EmbeddingBag<Tensor, 2>);

MRT_OPERATOR("quantized::embedding_bag_byte_prepack",
             [](Context& context, const Tensor& weight) { return PackRows(context, weight, 8); });
MRT_OPERATOR("quantized::embedding_bag_4bit_prepack", PackNarrowRows<4>);
MRT_OPERATOR("quantized::embedding_bag_2bit_prepack", PackNarrowRows<2>);
MRT_OPERATOR("quantized::embedding_bag_byte_unpack", UnpackRows<8>);
MRT_OPERATOR("quantized::embedding_bag_4bit_unpack", UnpackRows<4>);
MRT_OPERATOR("quantized::embedding_bag_2bit_unpack", UnpackRows<2>);

MRT_TRAITS("quantized::embedding_bag_{prepack,{byte,4bit,2bit}_{prepack,unpack}} weight&");
MRT_TRAITS("quantized::embedding_bag_unpack W_prepack&");
MRT_BECOMES("quantized::embedding_* -> quantized::EmbeddingPackedParamsBase.__setstate__");

}  // namespace mrt::ops
