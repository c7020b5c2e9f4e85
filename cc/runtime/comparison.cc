#include "cc/runtime/comparison.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "cc/base/limits.h"
#include "cc/core/scalar.h"
#include "cc/ir/modules.h"
#include "cc/ops/operator.h"
#include "cc/runtime/inspect.h"
#include "cc/runtime/tensors.h"

namespace mrt {
namespace {

const Value& FieldOf(const Value& record, const char* key) {
  const Value* field = record.AsDict().Find(key);
  MRT_CHECK(field, "a run or a step lacks its \"", key, "\"");
  return *field;
}

// All that is no container and not None, in order. A dict gives its values.
void AppendLeaves(const Value& value, std::vector<Value>& leaves, int& depth) {
  constexpr size_t kMostLeaves = 1'000'000;
  if (!value.is_container()) {
    MRT_REQUIRE(leaves.size() < kMostLeaves, kLimitExceeded, "a result has too many items");
    if (!value.is_none()) leaves.push_back(value);
    return;
  }
  const NestingGuard guard(depth, "a result");
  const std::vector<Value>& items = value.AsContainer().items();
  const size_t stride = value.is(Value::kDict) ? 2 : 1;
  for (size_t i = stride - 1; i < items.size(); i += stride) AppendLeaves(items[i], leaves, depth);
}

std::vector<Value> LeavesOf(const Value& value) {
  std::vector<Value> leaves;
  int depth = 0;
  AppendLeaves(value, leaves, depth);
  return leaves;
}

// How far some numbers are from their reference.
class Distance {
 public:
  void Add(double reference, double number) {
    // Equal infinities, as in a mask, agree. So do two NaNs.
    const bool agree = reference == number || (std::isnan(reference) && std::isnan(number));
    const double gap = agree ? 0 : std::abs(reference - number);
    if (!std::isfinite(gap)) return AddMismatch();
    largest_ = std::max(largest_, gap);
    squared_gaps_ += gap * gap;
    if (std::isfinite(reference)) squared_references_ += reference * reference;
  }

  void Add(const Tensor& reference, const Tensor& tensor) {
    if (reference.sizes() != tensor.sizes()) return AddMismatch();
    const bool is_complex = IsComplex(reference.dtype()) || IsComplex(tensor.dtype());
    const DType dtype = is_complex ? DType::kComplex128 : DType::kFloat64;
    const Tensor a = ConvertTensor(reference, dtype), b = ConvertTensor(tensor, dtype);
    const auto* left = reinterpret_cast<const double*>(a.bytes());
    const auto* right = reinterpret_cast<const double*>(b.bytes());
    for (int64_t i = 0; i < a.numel() * (is_complex ? 2 : 1); ++i) Add(left[i], right[i]);
  }

  void AddMismatch() { largest_ = HUGE_VAL; }

  double largest() const { return largest_; }
  double relative() const {
    if (largest_ == 0 || largest_ == HUGE_VAL) return largest_;
    const double ratio = squared_gaps_ / squared_references_;
    return std::isnan(ratio) ? HUGE_VAL : std::sqrt(ratio);
  }

 private:
  double largest_ = 0;
  double squared_gaps_ = 0;
  double squared_references_ = 0;
};

// The distance of two leaves. An index or a text that differs at all is simply wrong.
Distance DistanceOfLeaves(const Value& reference, const Value& leaf) {
  Distance distance;
  bool is_exact = false;
  if (reference.is(Value::kTensor) && leaf.is(Value::kTensor)) {
    distance.Add(reference.AsTensor(), leaf.AsTensor());
    const DType dtype = reference.AsTensor().dtype();
    is_exact = !IsFloating(dtype) && !IsComplex(dtype) && !IsQuantized(dtype);
  } else if (reference.is(Value::kFloat) && leaf.is(Value::kFloat)) {
    distance.Add(reference.AsFloat(), leaf.AsFloat());
  } else {
    const auto text = [](const Value& value) {
      return value.is(Value::kString) ? value.AsString() : Concat(value);
    };
    if (reference.kind() != leaf.kind() || text(reference) != text(leaf)) distance.AddMismatch();
  }
  if (is_exact && distance.largest() > 0) distance.AddMismatch();
  return distance;
}

Distance WorstOfResults(const Value& reference, const Value& candidate) {
  const std::vector<Value> expected = LeavesOf(reference), actual = LeavesOf(candidate);
  Distance worst;
  if (expected.size() != actual.size()) worst.AddMismatch();
  for (size_t i = 0; i < std::min(expected.size(), actual.size()); ++i) {
    const Distance distance = DistanceOfLeaves(expected[i], actual[i]);
    if (distance.relative() > worst.relative()) worst = distance;
  }
  return worst;
}

// One tensor that a step has made.
struct Sample {
  const Value* step;
  ir::Modules modules;
  Tensor tensor;
  bool is_first;  // Of that step's results.
};

std::vector<Sample> SamplesOf(const Value& run) {
  std::vector<Sample> samples;
  for (const Value& step : FieldOf(run, "steps").AsSequence()) {
    ir::Modules modules{.result = FieldOf(step, "result_module").AsString()};
    for (const Value& layer : FieldOf(step, "layers").AsSequence())
      modules.layers.push_back(layer.AsString());
    MRT_CHECK(!modules.layers.empty(), "a step has no layers");
    bool is_first = true;
    for (const Value& leaf : LeavesOf(FieldOf(step, "results"))) {
      if (leaf.is(Value::kTensor) && leaf.AsTensor().numel() > 0)
        samples.push_back({&step, modules, leaf.AsTensor(), std::exchange(is_first, false)});
    }
  }
  return samples;
}

int64_t CountFusions(const std::vector<Sample>& samples) {
  int64_t count = 0;
  for (const Sample& sample : samples) {
    const ir::Modules& modules = sample.modules;
    count += std::ssize(modules.layers) - (modules.result == modules.layers.back() ? 1 : 0);
  }
  return count;
}

bool IsProduct(const Sample& sample) {
  const Value* operations = sample.step->AsDict().Find("operations");
  return operations && Scalar::From(*operations).ToFloat() > 0;
}

// Such a step cannot go wrong by itself, and the other run may well do without it.
bool OnlyPassesOn(const Sample& sample, OperatorSet& operators) {
  const std::string& name = FieldOf(*sample.step, "operator").AsString();
  const Operator* op = operators.Find(name);
  return name == "aten::clone" || name == "pt2::expect" ||
         (op && (op->signature.view || op->signature.view_or_copy));
}

// What lies inside a module may be spelled in many ways, but its products and its result stay.
bool IsLandmark(const std::vector<Sample>& samples, size_t at) {
  const Sample& sample = samples[at];
  const DType dtype = sample.tensor.dtype();
  if (!sample.is_first || !(IsFloating(dtype) || IsComplex(dtype) || IsQuantized(dtype)))
    return false;
  if (IsProduct(sample)) return true;
  while (at < samples.size() && samples[at].step == sample.step) ++at;
  return at == samples.size() || samples[at].modules != sample.modules;
}

// A file may know only a module that encloses the true one.
bool MayBeOneModule(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  return a.empty() || (b.starts_with(a) && (b.size() == a.size() || b[a.size()] == '.'));
}

bool AreNamedAlike(const Sample& a, const Sample& b) {
  return a.modules.layers.back() == b.modules.layers.back() &&
         a.modules.result == b.modules.result &&
         FieldOf(*a.step, "operator").AsString() == FieldOf(*b.step, "operator").AsString();
}

// The places of the samples that could be the same value, from `cursor` outward. The bounds keep
// the work for a long loop in proportion to its length.
std::vector<size_t> Counterparts(const Sample& sample, const std::vector<Sample>& others,
                                 size_t cursor) {
  constexpr size_t kFurthest = 2000, kMost = 48;
  std::vector<size_t> alike, related;
  for (size_t turn = 0; turn < 2 * kFurthest && alike.size() < kMost; ++turn) {
    const size_t at = turn % 2 == 0 ? cursor + turn / 2 : cursor - 1 - turn / 2;
    if (at >= others.size() || others[at].tensor.sizes() != sample.tensor.sizes() ||
        !MayBeOneModule(others[at].modules.result, sample.modules.result))
      continue;
    if (AreNamedAlike(sample, others[at])) alike.push_back(at);
    if (related.size() < kMost) related.push_back(at);
  }
  return alike.empty() ? related : alike;
}

struct Pair {
  const Sample* sample;
  const Sample* counterpart;
  Distance distance;
};

// Each landmark of `leading`, with the nearest of its counterparts.
std::vector<Pair> PairUp(const std::vector<Sample>& leading, const std::vector<Sample>& others,
                         bool reference_leads) {
  std::vector<Pair> pairs;
  size_t cursor = 0;
  OperatorSet operators(LinkedOperators());
  for (size_t at = 0; at < leading.size(); ++at) {
    if (!IsLandmark(leading, at) || OnlyPassesOn(leading[at], operators)) continue;
    std::optional<Distance> nearest;
    for (const size_t other : Counterparts(leading[at], others, cursor)) {
      const Tensor &a = leading[at].tensor, &b = others[other].tensor;
      Distance distance;
      distance.Add(reference_leads ? a : b, reference_leads ? b : a);
      if (nearest && distance.relative() >= nearest->relative()) continue;
      nearest = distance;
      cursor = other;
    }
    if (nearest) pairs.push_back({&leading[at], &others[cursor], *nearest});
  }
  return pairs;
}

// A step may be folded away in the other run, and then meets some unrelated tensor. That
// shows as a large error which, unlike a real one, leaves no trace in anything after it.
std::vector<Pair> WithoutStrangers(const std::vector<Pair>& pairs, double error_of_result) {
  constexpr double kLarge = 0.1, kMostFading = 4;
  std::vector<Pair> kept;
  double later = error_of_result;
  for (auto pair = pairs.rbegin(); pair != pairs.rend(); ++pair) {
    const double error = pair->distance.relative();
    if (!IsProduct(*pair->sample) && error > std::max(kLarge, kMostFading * later)) continue;
    later = std::max(later, error);
    kept.push_back(*pair);
  }
  std::ranges::reverse(kept);
  return kept;
}

Value DescribeDistance(const Distance& distance) {
  return MakeRecord({{"error", distance.relative()}, {"largest_difference", distance.largest()}});
}

Value DescribePair(const Pair& pair) {
  // One of the files may have lost its names.
  const Sample& named = pair.sample->modules.layers[0].empty() ? *pair.counterpart : *pair.sample;
  Value row = DescribeDistance(pair.distance);
  for (const char* key : {"operator", "layers", "result_module"})
    row.AsDict().Set(key, FieldOf(*named.step, key));
  row.AsDict().Set("shape", Value::NewIntList(named.tensor.sizes()));
  return row;
}

}  // namespace

Value CompareRuns(const Value& reference, const Value& candidate, double tolerance) {
  MRT_CHECK(tolerance >= 0, "a tolerance cannot be ", tolerance);
  std::vector<Sample> leading = SamplesOf(candidate), others = SamplesOf(reference);
  // What the more fused run makes, the other makes too; but not the reverse.
  const bool reference_leads = CountFusions(others) > CountFusions(leading);
  if (reference_leads) std::swap(leading, others);
  const Distance worst = WorstOfResults(FieldOf(reference, "result"), FieldOf(candidate, "result"));

  std::vector<Value> rows;
  Value first_divergence;
  for (const Pair& pair :
       WithoutStrangers(PairUp(leading, others, reference_leads), worst.relative())) {
    if (pair.distance.relative() > tolerance && first_divergence.is_none())
      first_divergence = rows.size();
    rows.push_back(DescribePair(pair));
  }
  return MakeRecord({{"steps", Value::NewList(std::move(rows))},
                     {"first_divergence", first_divergence},
                     {"result", DescribeDistance(worst)},
                     {"agrees", worst.relative() <= tolerance}});
}

}  // namespace mrt
