// The MegEngine operators that mrt knows, and the ids by which files name them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parameters_generated.h"

namespace mrt::megengine {

enum class Kind : uint8_t {
  kInput,
  kConstant,
  kWeight,
  kConvolution,
  kConvBias,
  kTransposedConvolution,
  kConvolution3D,
  kPooling,
  kAdaptivePooling,
  kResize,
  kWarpPerspective,
  kMatrixMul,
  kBatchedMatrixMul,
  kDot,
  kMatrixInverse,
  kBatchNorm,
  kLayerNorm,
  kGroupNorm,
  kInstanceNorm,
  kGeneralNorm,
  kLocalResponseNorm,
  kSoftmax,
  kElemwise,
  kElemwiseMultiType,
  kPowC,
  kTypeCvt,
  kReduce,
  kArgmax,
  kArgmin,
  kArgsort,
  kTopK,
  kCumsum,
  kCondTake,
  kLinspace,
  kAlloc,
  kAssertEqual,
  kIdentity,
  kGetVarShape,
  kReshape,
  kBroadcast,
  kDimshuffle,
  kAxisAddRemove,
  kConcat,
  kSplit,
  kPadding,
  kSubtensor,
  kSetSubtensor,
  kIncrSubtensor,
  kIndexVectors,
  kSetIndexVectors,
  kIncrIndexVectors,
  kIndexMesh,
  kSetIndexMesh,
  kIncrIndexMesh,
  kIndexOneHot,
};

struct OperatorType {
  static constexpr uint32_t kMany = UINT32_MAX;

  // Without the suffix, such as V2, that counts the changes to its parameters.
  std::string_view name() const;

  // In a file of version 2, where an operator has a version of its own.
  uint64_t Id(uint32_t version) const;

  std::string_view suffixed_name;
  Kind kind;
  wire::Parameters parameters;
  uint32_t least_inputs;
  uint32_t most_inputs;
  uint32_t newest_version = 1;
};

// Several types may be of one kind. This is the one to write.
const OperatorType& TypeOf(Kind kind);

// Version 0 stands for a file of version 1, whose operators have none. Null if it is unknown.
const OperatorType* FindType(uint64_t id, uint32_t version);

// The name of any of MegEngine's own operators, or else the id in hexadecimal.
std::string NameOfId(uint64_t id);

// A plug-in's operator has this id, and its name in its first blob.
uint64_t PlugInId();

}  // namespace mrt::megengine
