#include "cc/formats/megengine/operator_types.h"

#include <algorithm>
#include <charconv>

#include "cc/formats/megengine/type_hash.h"

namespace mrt::megengine {
namespace {

using enum Kind;
using P = wire::Parameters;
constexpr uint32_t kMany = OperatorType::kMany;

constexpr OperatorType kTypes[] = {
    {"Host2DeviceCopy", kInput, P::Input, 0, 0, 2},
    {"ImmutableTensor", kConstant, P::NONE, 0, 0, 2},
    {"SharedDeviceTensor", kWeight, P::NONE, 0, 0},
    {"VolatileSharedDeviceTensor", kWeight, P::NONE, 0, 0},
    {"SharedDeviceTensorWithFormat", kWeight, P::NONE, 0, 0, 2},
    {"MultipleDeviceTensorHolder", kWeight, P::NONE, 0, 0, 2},
    {"MultipleDeviceTensorWithFormatHolder", kWeight, P::NONE, 0, 0, 2},
    {"ConvolutionV2", kConvolution, P::Convolution, 2, 2, 2},
    {"ConvBiasForwardV4", kConvBias, P::ConvBias, 2, 4, 2},
    {"ConvolutionBackwardDataV2", kTransposedConvolution, P::Convolution, 2, 3, 2},
    {"Convolution3D", kConvolution3D, P::Convolution3D, 2, 2, 2},
    {"PoolingV1", kPooling, P::Pooling, 1, 1},
    {"AdaptivePoolingV1", kAdaptivePooling, P::AdaptivePooling, 2, 2},
    {"ResizeV2", kResize, P::Resize, 2, 2},
    {"WarpPerspectiveV2", kWarpPerspective, P::WarpPerspective, 3, 4},
    {"MatrixMulV2", kMatrixMul, P::MatrixMul, 2, 2},
    {"BatchedMatrixMulV2", kBatchedMatrixMul, P::MatrixMul, 2, 2},
    {"Dot", kDot, P::Empty, 2, 2},
    {"MatrixInverse", kMatrixInverse, P::Empty, 1, 1},
    {"BatchNormV1", kBatchNorm, P::BatchNorm, 3, 5},
    {"LayerNorm", kLayerNorm, P::LayerNorm, 1, 3},
    {"GroupNorm", kGroupNorm, P::GroupNorm, 1, 3, 2},
    {"InstanceNorm", kInstanceNorm, P::GroupNorm, 1, 3, 2},
    {"GeneralNorm", kGeneralNorm, P::GeneralNorm, 1, 3},
    {"LRN", kLocalResponseNorm, P::LocalResponseNorm, 1, 1},
    {"Softmax", kSoftmax, P::Softmax, 1, 1, 2},
    {"Elemwise", kElemwise, P::Elemwise, 1, 4},
    {"ElemwiseMultiType", kElemwiseMultiType, P::ElemwiseMultiType, 1, 6},
    {"PowC", kPowC, P::PowC, 1, 1},
    {"TypeCvtV2", kTypeCvt, P::DataType, 1, 1},
    {"ReduceV2", kReduce, P::Reduce, 1, 2},
    {"Argmax", kArgmax, P::Axis, 1, 1},
    {"Argmin", kArgmin, P::Axis, 1, 1},
    {"Argsort", kArgsort, P::Argsort, 1, 1},
    {"TopK", kTopK, P::TopK, 2, 2},
    {"CumsumV1", kCumsum, P::Cumsum, 1, 1},
    {"CondTake", kCondTake, P::CondTake, 2, 2},
    {"Linspace", kLinspace, P::Linspace, 3, 3},
    {"Alloc", kAlloc, P::PlainType, 1, 1},
    {"AssertEqual", kAssertEqual, P::AssertEqual, 3, 3},
    {"Identity", kIdentity, P::Empty, 1, 1},
    {"Copy", kIdentity, P::Empty, 1, 1},
    {"MarkDynamicVar", kIdentity, P::Empty, 1, 1},
    {"MarkNoBroadcastElemwise", kIdentity, P::Empty, 1, 1},
    {"GetVarShapeV1", kGetVarShape, P::OptionalAxis, 1, kMany},
    {"ReshapeV1", kReshape, P::OptionalAxis, 2, 2},
    {"Broadcast", kBroadcast, P::Empty, 2, 2},
    {"Dimshuffle", kDimshuffle, P::Dimshuffle, 1, 1},
    {"AxisAddRemove", kAxisAddRemove, P::AxisChanges, 1, 1},
    {"Concat", kConcat, P::Axis, 1, kMany},
    {"Split", kSplit, P::Axis, 2, kMany},
    {"Padding", kPadding, P::Padding, 1, 1},
    {"Subtensor", kSubtensor, P::IndexItems, 1, kMany},
    {"SetSubtensor", kSetSubtensor, P::IndexItems, 2, kMany},
    {"IncrSubtensor", kIncrSubtensor, P::IndexItems, 2, kMany},
    {"IndexingMultiAxisVec", kIndexVectors, P::IndexItems, 1, kMany},
    {"IndexingSetMultiAxisVec", kSetIndexVectors, P::IndexItems, 2, kMany},
    {"IndexingIncrMultiAxisVec", kIncrIndexVectors, P::IndexItems, 2, kMany},
    {"MeshIndexing", kIndexMesh, P::IndexItems, 1, kMany},
    {"SetMeshIndexing", kSetIndexMesh, P::IndexItems, 2, kMany},
    {"IncrMeshIndexing", kIncrIndexMesh, P::IndexItems, 2, kMany},
    {"IndexingOneHot", kIndexOneHot, P::Axis, 2, 2},
};

// A file of version 1 holds no names, so an error can name only what is listed here.
constexpr std::string_view kOtherNames =
    "AdaptivePoolingBackwardV1 AddUpdate AffineInt ArgsortBackward AtlasRuntimeOpr "
    "BatchConvBiasForwardV1 BatchNormBackwardV1 BatchedIncrMeshIndexing BatchedMeshIndexing "
    "BatchedSetMeshIndexing BetaRNG CambriconRuntimeOpr CheckNonFinite CondExecMark CondExecMerge "
    "CondExecPred CondExecPredLogical Convolution3DBackwardData Convolution3DBackwardFilter "
    "ConvolutionBackwardFilterV2 CorrelationForward Cross CvtColor DctChannelSelectV1 "
    "DeformableConvForwardV1 DeformablePSROIPoolingForward Diag Dropout ExternCOprRunner Eye "
    "FakeQuant Fill GammaRNG GaussianBlur GaussianRNGV1 GroupLocalV2 Images2Neibs IndexingRemap "
    "IndexingSetOneHot LSQ LSTMCellForward LSTMForward LocalShareForwardV1 LocalV2 Loop "
    "MaskConvolutionV2 MaskPropagate MaskedFill MultiHeadAttn NMSKeepMGB NvOf ParamPackConcat "
    "ParamPackSplit PermutationRNG PersistentOutputStorage PoissonRNG PoolingBackwardV1 "
    "RNNCellForward RNNForward ROIAlignV1 ROIPooling RegionRestrictedConvolution RelayoutFormatV1 "
    "RemapV1 Resize3D ResizeBackward Rotate SVD ShuffleRNG SlidingWindowTranspose TQT "
    "TensorRTRuntimeOpr UniformRNGV1 VirtualDep WarpAffineV2 ";

std::string_view WithoutSuffix(std::string_view name) {
  const bool has_suffix = name.end()[-2] == 'V' && name.back() >= '0' && name.back() <= '9';
  return name.substr(0, name.size() - (has_suffix ? 2 : 0));
}

uint64_t HashWithTerminator(std::string_view name) { return TypeHash(std::string(name) + '\0'); }

// Up to MegEngine 1.7 and from 1.8 on.
bool NamesInVersion1(uint64_t id, std::string_view suffixed_name) {
  return id == TypeHash(WithoutSuffix(suffixed_name)) || id == HashWithTerminator(suffixed_name);
}

}  // namespace

std::string_view OperatorType::name() const { return WithoutSuffix(suffixed_name); }

uint64_t OperatorType::Id(uint32_t version) const {
  return version == 1 ? TypeHash(name()) : HashWithTerminator(name());
}

const OperatorType& TypeOf(Kind kind) {
  return *std::ranges::find(kTypes, kind, &OperatorType::kind);
}

const OperatorType* FindType(uint64_t id, uint32_t version) {
  const auto* found = std::ranges::find_if(kTypes, [&](const OperatorType& type) {
    return version == 0 ? NamesInVersion1(id, type.suffixed_name)
                        : version <= type.newest_version && id == type.Id(version);
  });
  return found == std::end(kTypes) ? nullptr : found;
}

std::string NameOfId(uint64_t id) {
  const auto is_named = [&](std::string_view name) {
    return NamesInVersion1(id, name) || id == HashWithTerminator(WithoutSuffix(name));
  };
  for (const OperatorType& type : kTypes) {
    if (is_named(type.suffixed_name)) return std::string(type.name());
  }
  for (std::string_view rest = kOtherNames; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    if (is_named(name)) return std::string(WithoutSuffix(name));
  }
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), id, 16).ptr);
}

uint64_t PlugInId() { return HashWithTerminator("dynamic"); }

}  // namespace mrt::megengine
