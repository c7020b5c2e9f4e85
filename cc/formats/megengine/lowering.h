// Writes IR for a graph, with PyTorch's operators wherever those mean the same, so that the passes
// can pack, fuse and lay it out. All but the first function do one step, given its inputs.
#pragma once

#include "cc/formats/megengine/builder.h"

namespace mrt::megengine {

// Gives every variable of the graph. `source` is asked for each input, constant and weight. The
// position of each node's location is that of its step.
Variables LowerGraph(Builder& b, const Graph& graph, FunctionRef<Symbol(const Step&)> source);

// lower_elementwise.cc
Variable LowerElemwise(Builder& b, const Step& step, const Variables& in);
Variable LowerMultiType(Builder& b, const Step& step, const Variables& in);
Variable LowerTypeCvt(Builder& b, const Variable& x, ElementType type);

// lower_products.cc
Variable LowerConvolution(Builder& b, const Step& step, const Variables& in);
Variable LowerMatrixMul(Builder& b, const Step& step, const Variables& in);

// lower_pictures.cc
Variable LowerPooling(Builder& b, const Step& step, const Variables& in);
Variable LowerAdaptivePooling(Builder& b, const Step& step, const Variables& in);
Variable LowerResize(Builder& b, const Step& step, const Variables& in);
Variable LowerWarpPerspective(Builder& b, const Step& step, const Variables& in);

// From a layout to NCHW, and back. The first refuses those that were made for one accelerator.
Symbol ToChannelsFirst(Builder& b, Symbol picture, wire::Layout layout);
Symbol FromChannelsFirst(Builder& b, Symbol picture, wire::Layout layout);

// lower_norms.cc
Variable LowerBatchNorm(Builder& b, const Step& step, const Variables& in);
Variable LowerLayerNorm(Builder& b, const Step& step, const Variables& in);
Variable LowerGroupNorm(Builder& b, const Step& step, const Variables& in);
Variable LowerGeneralNorm(Builder& b, const Step& step, const Variables& in);
Variable LowerLocalResponseNorm(Builder& b, const Step& step, const Variables& in);

// lower_reductions.cc
Variable LowerReduce(Builder& b, const Step& step, const Variables& in);
Variable LowerCumsum(Builder& b, const Step& step, const Variables& in);
Variables LowerArgsort(Builder& b, const Step& step, const Variables& in);
Variables LowerTopK(Builder& b, const Step& step, const Variables& in);
Variables LowerCondTake(Builder& b, const Step& step, const Variables& in);

// lower_shapes.cc
Variable LowerReshape(Builder& b, const Step& step, const Variables& in);
Variable LowerDimshuffle(Builder& b, const Step& step, const Variables& in);
Variable LowerAxisAddRemove(Builder& b, const Step& step, const Variables& in);
Variable LowerConcat(Builder& b, const Step& step, const Variables& in);
Variables LowerSplit(Builder& b, const Step& step, const Variables& in);
Variable LowerPadding(Builder& b, const Step& step, const Variables& in);
Variable LowerIndexing(Builder& b, const Step& step, const Variables& in);

inline constexpr ElementType kIndexType = {DType::kInt32};

}  // namespace mrt::megengine
