// Losses whose targets are the numbers of classes.
#include <algorithm>

#include "cc/ops/define.h"
#include "cc/ops/elementwise/arithmetic.h"
#include "cc/ops/elementwise/comparison.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/nn/loss.h"
#include "cc/ops/nn/nn.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

int64_t ClassDim(const Tensor& scores) { return scores.rank() == 1 ? 0 : 1; }

Tensor ClassWeights(Context& context, const Tensor& scores, const OptionalTensor& weight) {
  const Dims shape = {scores.size(ClassDim(scores))};
  if (!weight) return Full(context, scores.dtype(), shape, 1);
  MRT_CHECK(weight->sizes() == shape, *weight, " is not a weight for each class of ", scores);
  return ToDType(context, *weight, scores.dtype());
}

Tensor WeightedSumOverClasses(Context& context, const Tensor& terms, const OptionalTensor& weight) {
  const int64_t dim = ClassDim(terms);
  return Sum(
      context,
      Mul(context, terms, ViewAlong(ClassWeights(context, terms, weight), dim, terms.rank())),
      Dims{dim});
}

// The loss, and the total weight of the targets that count. A share of `smoothing` of each target
// is spread over all classes.
std::tuple<Tensor, Tensor> NegativeLogLikelihood(Context& context, const Tensor& log_probabilities,
                                                 Tensor target, const OptionalTensor& weight,
                                                 int64_t reduction, int64_t ignored_class,
                                                 double smoothing) {
  LayerDType(log_probabilities);
  const int64_t dim = ClassDim(log_probabilities);
  const int64_t classes = log_probabilities.size(dim);
  Dims shape = log_probabilities.sizes();
  shape.erase(shape.begin() + dim);
  if (shape.empty() && target.rank() == 1) target = Squeeze(target, 0);
  MRT_CHECK(target.sizes() == shape && IsInteger(target.dtype()), target,
            " is not a class for each item of ", log_probabilities);
  target = RowMajorAs(context, target, DType::kInt64);
  const Tensor ignored = Eq(context, target, ignored_class);
  const Tensor labels = Where(context, ignored, 0, target);
  const Tensor picked =
      Squeeze(Gather(context, log_probabilities, dim, Unsqueeze(labels, dim)), dim);
  const Tensor weights = Where(
      context, ignored, 0, Take(context, ClassWeights(context, log_probabilities, weight), labels));
  Tensor likelihoods = Mul(context, picked, weights);
  if (smoothing > 0) {
    likelihoods = Add(context, Mul(context, likelihoods, 1 - smoothing),
                      WeightedSumOverClasses(context, log_probabilities, weight),
                      smoothing / static_cast<double>(classes));
  }
  const Tensor losses = Where(context, ignored, 0, Neg(context, likelihoods));
  const Tensor total = Sum(context, weights);
  return {reduction == kMeanLoss ? Div(context, Sum(context, losses), total)
                                 : ReduceLoss(context, losses, reduction),
          total};
}

Tensor CrossEntropy(Context& context, const Tensor& scores, const Tensor& target,
                    const OptionalTensor& weight, int64_t reduction, int64_t ignored_class,
                    double smoothing) {
  MRT_CHECK(smoothing <= 1, "label smoothing cannot be ", smoothing);
  const int64_t dim = ClassDim(scores);
  const Tensor log_probabilities = LogSoftmax(context, scores, dim);
  if (target.sizes() != scores.sizes()) {
    return std::get<0>(NegativeLogLikelihood(context, log_probabilities, target, weight, reduction,
                                             ignored_class, smoothing));
  }
  MRT_CHECK(IsFloating(target.dtype()) && ignored_class < 0,
            "targets in the shape of the input must be probabilities, and none can be ignored");
  const Tensor smoothed = Add(context, Mul(context, target, 1 - smoothing),
                              smoothing / static_cast<double>(scores.size(dim)));
  const Tensor likelihoods =
      WeightedSumOverClasses(context, Mul(context, log_probabilities, smoothed), weight);
  return ReduceLoss(context, Neg(context, likelihoods), reduction);
}

// Calls `loss` with each row of scores and its labels, and divides by the number of classes.
Tensor MarginLoss(Context& context, const Tensor& scores, const Tensor& target, int64_t reduction,
                  FunctionRef<double(std::span<const double>, std::span<const int64_t>)> loss) {
  LayerDType(scores);
  const int64_t rows = scores.rank() == 2 ? scores.size(0) : 1;
  const int64_t classes = scores.rank() == 0 ? 1 : scores.size(-1);
  MRT_CHECK(scores.rank() <= 2 && classes > 0, "expected rows of scores, but got ", scores);
  const Tensor wide = RowMajorAs(context, scores, DType::kFloat64);
  const Tensor labels = AsIndices(context, target);
  const Tensor losses = context.Empty(DType::kFloat64, scores.rank() == 2 ? Dims{rows} : Dims{});
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t count = labels.numel() / rows;
    const std::span own(labels.data<int64_t>() + row * count, count);
    losses.mutable_data<double>()[row] =
        loss(std::span(wide.data<double>() + row * classes, classes), own) /
        static_cast<double>(classes);
  }
  return ToDType(context, ReduceLoss(context, losses, reduction), scores.dtype());
}

void CheckLabel(int64_t label, int64_t classes) {
  MRT_CHECK(label >= 0 && label < classes, "target ", label, " is not among ", classes, " classes");
}

Tensor MultiMarginLoss(Context& context, const Tensor& scores, const Tensor& target, double power,
                       double margin, const OptionalTensor& weight, int64_t reduction) {
  MRT_CHECK(power == 1 || power == 2, "p must be 1 or 2, not ", power);
  MRT_CHECK(target.rank() <= 1 && target.numel() == (scores.rank() == 2 ? scores.size(0) : 1),
            target, " is not a class for each row of ", scores);
  const Tensor weights = RowMajorAs(
      context, ClassWeights(context, scores.rank() == 0 ? Unsqueeze(scores, 0) : scores, weight),
      DType::kFloat64);
  const Tensor losses = MarginLoss(context, scores, target, reduction, [&](auto row, auto labels) {
    CheckLabel(labels[0], std::ssize(row));
    double sum = 0;
    for (int64_t other = 0; other < std::ssize(row); ++other) {
      const double shortfall = margin - row[labels[0]] + row[other];
      if (other != labels[0] && shortfall > 0)
        sum += power == 1 ? shortfall : shortfall * shortfall;
    }
    return sum * weights.data<double>()[labels[0]];
  });
  return reduction == kUnreduced ? Reshape(context, losses, target.sizes()) : losses;
}

// A row's labels end at the first -1.
Tensor MultilabelMarginLoss(Context& context, const Tensor& scores, const Tensor& target,
                            int64_t reduction) {
  MRT_CHECK(scores.rank() == 2 ? target.sizes() == scores.sizes()
                               : target.rank() <= 1 && target.numel() == scores.numel(),
            "a target of ", target, " does not fit ", scores);
  return MarginLoss(context, scores, target, reduction, [&](auto row, auto labels) {
    for (const int64_t label : labels) CheckLabel(label == -1 ? 0 : label, std::ssize(row));
    labels = labels.first(std::ranges::find(labels, -1) - labels.begin());
    double sum = 0;
    for (int64_t other = 0; other < std::ssize(row); ++other) {
      context.CheckInterrupt();
      if (std::ranges::count(labels, other) > 0) continue;
      for (const int64_t label : labels) sum += std::max(0.0, 1 - row[label] + row[other]);
    }
    return sum;
  });
}

}  // namespace

MRT_OPERATOR("aten::cross_entropy_loss", CrossEntropy);
MRT_OPERATOR("aten::multi_margin_loss", MultiMarginLoss);
MRT_OPERATOR("aten::multilabel_margin_loss", MultilabelMarginLoss);

MRT_OPERATOR("aten::nll_loss{,2d,_nd}", [](Context& context, const Tensor& input,
                                           const Tensor& target, const OptionalTensor& weight,
                                           int64_t reduction, int64_t ignored) {
  return std::get<0>(NegativeLogLikelihood(context, input, target, weight, reduction, ignored, 0));
});

MRT_OPERATOR("aten::nll_loss{,2d}_forward",
             [](Context& context, const Tensor& input, const Tensor& target,
                const OptionalTensor& weight, int64_t reduction, int64_t ignored) {
               return NegativeLogLikelihood(context, input, target, weight, reduction, ignored, 0);
             });

}  // namespace mrt::ops
