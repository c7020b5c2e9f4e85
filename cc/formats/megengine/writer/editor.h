// Appends steps to a graph.
#pragma once

#include "cc/formats/megengine/graph.h"

namespace mrt::megengine {

// Python's begin:end:step along an axis, or the index or indices to take there.
struct Subscript {
  int64_t axis;
  std::optional<VariableId> begin, end, step, index;
};

class Editor {
 public:
  explicit Editor(Graph& graph) : graph_(graph) {}

  template <typename Parameters>
  VariableId Add(Kind kind, Parameters parameters, VariableIds inputs) {
    return AddForAll(kind, std::move(parameters), std::move(inputs))[0];
  }

  template <typename Parameters>
  VariableIds AddForAll(Kind kind, Parameters parameters, VariableIds inputs) {
    Step step{.kind = kind, .inputs = std::move(inputs)};
    step.parameters.Set(std::move(parameters));
    return Append(std::move(step));
  }

  VariableId AddTensor(Kind kind, StoredTensor tensor);
  VariableId Constant(DType dtype, const Dims& shape, const std::vector<double>& elements);
  VariableId Number(double number, DType dtype = DType::kFloat32) {
    return Constant(dtype, {1}, {number});
  }
  VariableId Ints(const Dims& ints);

  VariableId Elemwise(wire::Mode mode, VariableIds operands) {
    return Add(Kind::kElemwise, wire::ElemwiseT{{}, mode}, std::move(operands));
  }
  VariableId Reduce(wire::Reduction mode, VariableId x, int64_t axis) {
    return Add(Kind::kReduce, wire::ReduceT{{}, mode, static_cast<int32_t>(axis)}, {x});
  }
  VariableId Concat(VariableIds parts, int64_t axis) {
    return Add(Kind::kConcat, wire::AxisT{{}, static_cast<int32_t>(axis)}, std::move(parts));
  }
  VariableId Reshape(VariableId x, VariableId shape, int32_t inferred_axis = kNoAxis) {
    return Add(Kind::kReshape, wire::OptionalAxisT{{}, inferred_axis}, {x, shape});
  }
  VariableId Reshape(VariableId x, const Dims& shape);  // One size may be -1.
  VariableId Shape(VariableId x) { return Add(Kind::kGetVarShape, wire::OptionalAxisT(), {x}); }
  VariableId Shuffle(VariableId x, const Dims& pattern, int64_t rank);

  // MegEngine refuses to load a cast, a broadcast or a reshape that it can see changes nothing.
  VariableId Broadcast(VariableId x, const Dims& from, const Dims& to) {
    return from == to ? x : Add(Kind::kBroadcast, wire::EmptyT(), {x, Ints(to)});
  }
  VariableId Cast(VariableId x, DType from, DType to) {
    return from == to ? x : Add(Kind::kTypeCvt, ElementType{to}.ToWire(), {x});
  }

  // `leading` is the tensor, and for a write the values. The axes must descend.
  VariableId Index(Kind kind, VariableIds leading, const std::vector<Subscript>& subscripts);
  VariableId Slice(VariableId x, int64_t axis, int64_t begin, int64_t end, int64_t step = 1);

  // Another variable with the same elements.
  VariableId Copy(VariableId x) {
    return Index(Kind::kSubtensor, {x}, {{.axis = 0, .step = Ints({1})}});
  }

 private:
  VariableIds Append(Step step);

  Graph& graph_;
};

// A row-major tensor of a dtype that MegEngine has. Integers out of range are refused.
Tensor TensorFrom(DType dtype, const Dims& shape, const std::vector<double>& elements);
std::vector<double> ElementsOfRowMajor(const Tensor& tensor);

}  // namespace mrt::megengine
