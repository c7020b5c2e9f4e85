// Connectionist temporal classification: the likelihood of a text, over all of its alignments.
#include <algorithm>

#include "cc/ops/define.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/nn/loss.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// `frames` is [time, classes]. The states are the labels, with a blank before, between and after.
double LogLikelihood(Context& context, const Tensor& frames, std::span<const int64_t> labels,
                     int64_t blank) {
  for (const int64_t label : labels) {
    MRT_CHECK(label >= 0 && label < frames.size(1), "target ", label, " is not among ",
              frames.size(1), " classes");
  }
  const int64_t states = 2 * std::ssize(labels) + 1;
  const Tensor memory = Full(context, DType::kFloat64, {states}, -kInfinity);
  double* paths = memory.mutable_data<double>();
  paths[0] = 0;
  for (int64_t time = 0; time < frames.size(0); ++time) {
    context.CheckInterrupt();
    const double* frame = frames.data<double>() + time * frames.stride(0);
    for (int64_t state = states; state-- > 0;) {
      const bool is_label = state % 2 == 1;
      if (state >= 1) paths[state] = LogAddExp(paths[state], paths[state - 1]);
      // The blank between two labels may be skipped only if they differ.
      if (is_label && state >= 3 && labels[state / 2] != labels[state / 2 - 1]) {
        paths[state] = LogAddExp(paths[state], paths[state - 2]);
      }
      paths[state] += frame[is_label ? labels[state / 2] : blank];
    }
  }
  return states == 1 ? paths[0] : LogAddExp(paths[states - 1], paths[states - 2]);
}

Dims LengthsFrom(Context& context, const Value& lengths, int64_t batch) {
  Dims numbers;
  if (!lengths.is(Value::kTensor)) {
    numbers = lengths.AsInts();
  } else if (lengths.AsTensor().numel() == batch) {
    const Tensor dense = AsIndices(context, lengths.AsTensor());
    numbers.append(dense.data<int64_t>(), dense.data<int64_t>() + batch);
  }
  MRT_CHECK(std::ssize(numbers) == batch, lengths, " is not a length for each of ", batch,
            " sequences");
  return numbers;
}

// The targets are either padded rows, or all in one vector.
Tensor CtcLoss(Context& context, const Tensor& log_probabilities, const Tensor& targets,
               const Value& input_lengths, const Value& target_lengths, int64_t blank,
               int64_t reduction, bool zero_infinity) {
  LayerDType(log_probabilities);
  const bool batched = log_probabilities.rank() == 3;
  const Tensor input = RowMajorAs(
      context, batched ? log_probabilities : Unsqueeze(log_probabilities, 1), DType::kFloat64);
  MRT_CHECK(input.rank() == 3 && input.numel() > 0 && blank >= 0 && blank < input.size(2),
            log_probabilities, " are not frames of classes that include the blank ", blank);
  const int64_t batch = input.size(1);
  const Dims frame_counts = LengthsFrom(context, input_lengths, batch);
  const Dims label_counts = LengthsFrom(context, target_lengths, batch);
  const Tensor all_labels = AsIndices(context, targets);
  const Tensor losses = context.Empty(DType::kFloat64, batched ? Dims{batch} : Dims{});
  int64_t used = 0;
  for (int64_t i = 0; i < batch; ++i) {
    const Tensor labels = targets.rank() == 2
                              ? Narrow(Select(all_labels, 0, i), 0, 0, label_counts[i])
                              : Narrow(all_labels, 0, used, label_counts[i]);
    used += label_counts[i];
    double loss = -LogLikelihood(context, Narrow(Select(input, 1, i), 0, 0, frame_counts[i]),
                                 std::span(labels.data<int64_t>(), labels.numel()), blank);
    if (zero_infinity && loss == kInfinity) loss = 0;
    if (reduction == kMeanLoss) loss /= static_cast<double>(std::max<int64_t>(label_counts[i], 1));
    losses.mutable_data<double>()[i] = loss;
  }
  return ToDType(context, ReduceLoss(context, losses, reduction), log_probabilities.dtype());
}

}  // namespace

MRT_OPERATOR("aten::ctc_loss.{IntList,Tensor}", CtcLoss);

}  // namespace mrt::ops
