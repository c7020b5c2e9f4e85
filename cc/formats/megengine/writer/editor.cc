#include "cc/formats/megengine/writer/editor.h"

#include "cc/core/scalar.h"

namespace mrt::megengine {

Tensor TensorFrom(DType dtype, const Dims& shape, const std::vector<double>& elements) {
  char* data;
  Bytes bytes = Bytes::Allocate(elements.size() * ElementSize(dtype), &data);
  DispatchDType<float, Half, BFloat16, int32_t, int16_t, int8_t, uint8_t, bool>(
      dtype, [&]<typename T>() {
        std::ranges::transform(elements, reinterpret_cast<T*>(data), [](double element) {
          if constexpr (std::integral<T> && !std::same_as<T, bool>) {
            MRT_REQUIRE(element >= INT32_MIN && element <= INT32_MAX, kUnsupported,
                        "MegEngine's integers have 32 bits, and cannot hold ", element);
            return static_cast<T>(static_cast<int32_t>(element));
          } else {
            return static_cast<T>(static_cast<float>(element));
          }
        });
      });
  return {Storage::Writable(std::move(bytes)), dtype, shape, DenseStrides(shape)};
}

std::vector<double> ElementsOfRowMajor(const Tensor& tensor) {
  MRT_CHECK(tensor.IsContiguous(), tensor, " is not row-major");
  std::vector<double> elements(tensor.numel());
  for (int64_t i = 0; i < tensor.numel(); ++i)
    elements[i] =
        Scalar::Load(tensor.dtype(), tensor.bytes() + i * tensor.element_size()).ToFloat();
  return elements;
}

VariableIds Editor::Append(Step step) {
  for (size_t count = OutputCount(step); count > 0; --count)
    step.outputs.push_back(graph_.NewVariable());
  return graph_.steps.emplace_back(std::move(step)).outputs;
}

VariableId Editor::AddTensor(Kind kind, StoredTensor tensor) {
  MRT_REQUIRE(std::ssize(tensor.shape) <= kMostAxes, kUnsupported,
              "MegEngine has no tensors of shape ", tensor.shape);
  Step step{.kind = kind, .tensor = std::move(tensor)};
  if (kind == Kind::kInput) step.parameters.Set(wire::InputT());
  return Append(std::move(step))[0];
}

VariableId Editor::Constant(DType dtype, const Dims& shape, const std::vector<double>& elements) {
  return AddTensor(Kind::kConstant, {"", shape, {dtype}, TensorFrom(dtype, shape, elements)});
}

VariableId Editor::Ints(const Dims& ints) {
  return Constant(DType::kInt32, {std::ssize(ints)}, {ints.begin(), ints.end()});
}

VariableId Editor::Reshape(VariableId x, const Dims& shape) {
  MRT_REQUIRE(std::ssize(shape) <= kMostAxes, kUnsupported, "MegEngine has no tensors of shape ",
              shape);
  const int64_t* inferred = std::ranges::find(shape, -1);
  return Reshape(x, Ints(shape), inferred == shape.end() ? kNoAxis : inferred - shape.begin());
}

VariableId Editor::Shuffle(VariableId x, const Dims& pattern, int64_t rank) {
  return Add(Kind::kDimshuffle,
             wire::DimshuffleT{{}, {pattern.begin(), pattern.end()}, static_cast<uint32_t>(rank)},
             {x});
}

VariableId Editor::Index(Kind kind, VariableIds leading, const std::vector<Subscript>& subscripts) {
  wire::IndexItemsT parameters;
  for (const auto& [axis, begin, end, step, index] : subscripts) {
    parameters.items.emplace_back(axis, begin.has_value(), end.has_value(), step.has_value(),
                                  index.has_value());
    for (const std::optional<VariableId>& part : {begin, end, step, index}) {
      if (part) leading.push_back(*part);
    }
  }
  return Add(kind, std::move(parameters), std::move(leading));
}

VariableId Editor::Slice(VariableId x, int64_t axis, int64_t begin, int64_t end, int64_t step) {
  return Index(Kind::kSubtensor, {x}, {{axis, Ints({begin}), Ints({end}), Ints({step})}});
}

}  // namespace mrt::megengine
