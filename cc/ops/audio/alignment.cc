// torchaudio's searches over the alignments of a transcript with the frames of a recording.
#include "cc/ops/define.h"
#include "cc/ops/engine/numbers.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/indexing/indexing.h"
#include "cc/ops/nn/nn.h"
#include "cc/ops/nn/rows.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

// As row-major int64, each from 0 up to `limit`.
Tensor CheckedIntegers(Context& context, const Tensor& tensor, const Dims& sizes, int64_t limit,
                       const char* role) {
  MRT_CHECK(IsInteger(tensor.dtype()) && tensor.sizes() == sizes, "the ", role,
            " must be integers of shape ", sizes, ", not ", tensor);
  Tensor wide = RowMajorAs(context, tensor, DType::kInt64);
  for (const int64_t number : std::span(wide.data<int64_t>(), wide.numel()))
    MRT_CHECK(number >= 0 && number < limit, number, " is out of range for the ", role);
  return wide;
}

// The likeliest CTC path, by Viterbi's algorithm, and its score at each frame. Even states are
// blanks, and odd ones tokens.
std::tuple<Tensor, Tensor> ForcedAlign(Context& context, const Tensor& emissions,
                                       const Tensor& targets, const Tensor& input_lengths,
                                       const Tensor& target_lengths, int64_t blank) {
  MRT_CHECK(emissions.rank() == 3 && emissions.size(0) == 1 && targets.rank() == 2,
            "forced_align needs a batch of one recording and one transcript, not ", emissions,
            " and ", targets);
  const int64_t frames = emissions.size(1), classes = emissions.size(2), length = targets.size(1);
  MRT_CHECK(Item(input_lengths).ToInt() == frames && Item(target_lengths).ToInt() == length,
            "the lengths must be those of ", emissions, " and ", targets);
  MRT_CHECK(blank >= 0 && blank < classes, "the blank ", blank, " is not a class of ", emissions);
  const Tensor tokens = CheckedIntegers(context, targets, {1, length}, classes, "targets");
  const auto label = [&](int64_t state) {
    return state % 2 == 0 ? blank : tokens.data<int64_t>()[state / 2];
  };
  const int64_t states = 2 * length + 1;
  int64_t least_frames = length;
  for (int64_t s = 3; s < states; s += 2) least_frames += label(s) == label(s - 2) ? 1 : 0;
  MRT_CHECK(frames >= std::max<int64_t>(least_frames, 1), "a transcript of ", length,
            " tokens does not fit in ", frames, " frames");

  const Tensor scores = RowMajorAs(context, emissions, LayerDType(emissions));
  const Scratch<int8_t> advances = context.AllocateScratch<int8_t>(CheckedMul(frames, states));
  int64_t state = DispatchDType<float, double>(scores.dtype(), [&]<typename T>() {
    const Tensor totals = Full(context, scores.dtype(), {states}, -kInfinity);
    T* const best = totals.mutable_data<T>();
    best[0] = 0;
    Pacer pacer(context);
    for (int64_t frame = 0; frame < frames; ++frame) {
      pacer.Count(states);
      for (int64_t s = states - 1; s >= 0; --s) {
        const int most = s >= 2 && label(s) != label(s - 2) ? 2 : s >= 1 ? 1 : 0;
        int advance = 0;
        for (int k = 1; k <= most; ++k) advance = best[s - k] > best[s - advance] ? k : advance;
        advances[frame * states + s] = advance;
        best[s] = best[s - advance] + scores.data<T>()[frame * classes + label(s)];
      }
    }
    return length == 0 || best[states - 1] > best[states - 2] ? states - 1 : states - 2;
  });
  const Tensor path = context.Empty(DType::kInt64, {1, frames});
  for (int64_t frame = frames - 1; frame >= 0; state -= advances[frame-- * states + state])
    path.mutable_data<int64_t>()[frame] = label(state);
  return {ToDType(context, path, targets.dtype()),
          Squeeze(Gather(context, emissions, 2, Unsqueeze(path, 2)), 2)};
}

// The negative logarithm of the likelihood of each transcript, summed over a transducer's lattice.
// The second result would be the gradient.
std::tuple<Tensor, Value> TransducerLoss(Context& context, const Tensor& logits,
                                         const Tensor& targets, const Tensor& logit_lengths,
                                         const Tensor& target_lengths, int64_t blank,
                                         Ignored /*clamp*/, bool normalise) {
  MRT_CHECK(logits.rank() == 4 && logits.numel() > 0,
            "expected logits of [batch, frames, tokens + 1, classes], but got ", logits);
  const int64_t batch = logits.size(0), places = logits.size(2), classes = logits.size(3);
  MRT_CHECK(blank >= 0 && blank < classes, "the blank ", blank, " is not a class of ", logits);
  const Tensor tokens = CheckedIntegers(context, targets, {batch, places - 1}, classes, "targets");
  const Tensor frames =
      CheckedIntegers(context, logit_lengths, {batch}, logits.size(1) + 1, "logit lengths");
  const Tensor lengths =
      CheckedIntegers(context, target_lengths, {batch}, places, "target lengths");
  const Tensor wide = RowMajorAs(context, logits, DType::kFloat64);
  const Tensor scores = normalise ? LogSoftmax(context, wide, -1) : wide;

  const Tensor costs = context.Empty(DType::kFloat64, {batch});
  const Scratch<double> reached = context.AllocateScratch<double>(places);
  Pacer pacer(context);
  for (int64_t item = 0; item < batch; ++item) {
    const int64_t length = lengths.data<int64_t>()[item];
    const int64_t* token = tokens.data<int64_t>() + item * (places - 1);
    std::fill_n(reached.data(), places, -kInfinity);
    reached[0] = 0;
    for (int64_t frame = 0; frame < frames.data<int64_t>()[item]; ++frame) {
      pacer.Count(places);
      const double* score =
          scores.data<double>() + (item * logits.size(1) + frame) * places * classes;
      for (int64_t u = 0; u < length; ++u)
        reached[u + 1] = LogAddExp(reached[u + 1], reached[u] + score[u * classes + token[u]]);
      for (int64_t u = 0; u <= length; ++u) reached[u] += score[u * classes + blank];
    }
    costs.mutable_data<double>()[item] = -reached[length];
  }
  return {ToDType(context, costs, logits.dtype()), Value()};
}

}  // namespace

MRT_OPERATOR(
    "torchaudio::forced_align(log_probs: Tensor, targets: Tensor, input_lengths: Tensor, "
    "target_lengths: Tensor, blank: int) -> Tensor, Tensor",
    ForcedAlign);
MRT_OPERATOR(
    "torchaudio::rnnt_loss{,_forward}(logits: Tensor, targets: Tensor, logit_lengths: Tensor, "
    "target_lengths: Tensor, blank: int, clamp: float, fused_log_softmax: bool = True) "
    "-> Tensor, Optional[Tensor]",
    TransducerLoss);

}  // namespace mrt::ops
