#include <cmath>

#include "cc/core/scalar.h"
#include "cc/passes/packed.h"
#include "cc/passes/passes.h"

namespace mrt::passes {
namespace {

using ir::Node;
using Channels = std::vector<double>;

// y = scale * x + shift, for each channel.
struct Affine {
  Channels scale;
  Channels shift;
};

// A vector along `dim` of the tensor.
Channels ReadChannels(const Tensor& tensor, int64_t dim) {
  Channels values(tensor.size(dim));
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = tensor.data<float>()[i * tensor.stride(dim)];
  return values;
}

class Folder {
 public:
  Folder(const Environment& environment, ir::Function& function)
      : environment_(environment), function_(function) {}

  bool Absorb(Node& node, const Node& consumer, size_t operand) {
    if (operand != 0 || packed::HasResidual(function_, node) ||
        packed::HasActivation(function_, node))
      return false;
    std::vector<Value> weights = function_.constant(node.inputs[packed::kWeights])->AsTuple();
    const int64_t count = weights[packed::kWeight].AsTensor().size(0);
    const bool is_convolution = node.Is(packed::kConvolution);
    const std::optional<Affine> affine = consumer.Is("aten::batch_norm") && is_convolution
                                             ? FromBatchNorm(consumer, count)
                                             : FromArithmetic(node, consumer, count);
    if (!affine) return false;

    const auto apply = [&](Value& vector, double absent, const Channels* shift) {
      const Channels old =
          vector.is_none() ? Channels(count, absent) : ReadChannels(vector.AsTensor(), 0);
      const Tensor folded = environment_.evaluator.context().Empty(DType::kFloat32, {count});
      float* values = folded.mutable_data<float>();
      for (int64_t i = 0; i < count; ++i)
        values[i] = old[i] * affine->scale[i] + (shift ? (*shift)[i] : 0);
      vector = folded;
    };
    apply(weights[packed::kBias], 0, &affine->shift);
    if (is_convolution) apply(weights[packed::kScale], 1, nullptr);
    node.inputs[packed::kWeights] = function_.NewConstant(Value::NewTuple(std::move(weights)));
    return true;
  }

 private:
  const Tensor* StableFloats(ir::Var var) const {
    const Tensor* tensor = packed::FloatConstant(function_, var);
    return tensor && environment_.mutability.IsStable(*function_.constant(var)) ? tensor : nullptr;
  }

  std::optional<Channels> Statistic(ir::Var var, int64_t count,
                                    std::optional<double> absent) const {
    const Value* constant = function_.constant(var);
    if (constant && constant->is_none() && absent) return Channels(count, *absent);
    const Tensor* tensor = StableFloats(var);
    if (!tensor || tensor->sizes() != Dims{count}) return std::nullopt;
    return ReadChannels(*tensor, 0);
  }

  // A BatchNorm in training writes its statistics, so they are not stable.
  std::optional<Affine> FromBatchNorm(const Node& norm, int64_t count) const {
    const Value* training = function_.constant(norm.inputs[5]);
    const Value* epsilon = function_.constant(norm.inputs[7]);
    // Without a batch dimension, it would normalise the rows and not the channels.
    if (function_.variables[norm.outputs[0]].rank != 4 || !epsilon || !training ||
        Scalar::From(*training).ToBool())
      return std::nullopt;
    std::optional<Channels> scale = Statistic(norm.inputs[1], count, 1);
    std::optional<Channels> shift = Statistic(norm.inputs[2], count, 0);
    const std::optional<Channels> mean = Statistic(norm.inputs[3], count, std::nullopt);
    const std::optional<Channels> variance = Statistic(norm.inputs[4], count, std::nullopt);
    if (!scale || !shift || !mean || !variance) return std::nullopt;
    for (int64_t i = 0; i < count; ++i) {
      (*scale)[i] /= std::sqrt((*variance)[i] + Scalar::From(*epsilon).ToFloat());
      (*shift)[i] -= (*mean)[i] * (*scale)[i];
    }
    return Affine{*std::move(scale), *std::move(shift)};
  }

  // x * constant or x + constant, where the constant varies only along the channels.
  std::optional<Affine> FromArithmetic(const Node& node, const Node& consumer,
                                       int64_t count) const {
    const bool is_convolution = node.Is(packed::kConvolution);
    const bool scales =
        packed::PureName(consumer) == "aten::mul" && consumer.inputs.size() == 2 && is_convolution;
    const bool shifts = packed::PureName(consumer) == "aten::add" && consumer.inputs.size() == 3;
    const Tensor* operand = scales || shifts ? StableFloats(consumer.inputs[1]) : nullptr;
    const Value* alpha = shifts ? function_.constant(consumer.inputs[2]) : nullptr;
    if (!operand || (shifts && (!alpha || Scalar::From(*alpha).ToFloat() != 1)))
      return std::nullopt;

    const int64_t least_rank = is_convolution ? 3 : 1;
    const int64_t rank = std::max<int64_t>(function_.variables[node.outputs[0]].rank, least_rank);
    if (operand->rank() < least_rank || operand->rank() > rank || operand->numel() != count ||
        operand->size(-least_rank) != count) {
      return std::nullopt;
    }
    const Channels values = ReadChannels(*operand, -least_rank);
    return scales ? Affine{values, Channels(count, 0)} : Affine{Channels(count, 1), values};
  }

  const Environment& environment_;
  ir::Function& function_;
};

}  // namespace

void FoldAffine(const Environment& environment, ir::Function& function) {
  Folder folder(environment, function);
  packed::AbsorbConsumers(function, [&](Node& node, const Node& consumer, size_t operand) {
    return folder.Absorb(node, consumer, operand);
  });
}

}  // namespace mrt::passes
