// Random tensors. A session has one generator, so `generator` arguments are ignored.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "cc/ops/copy/copy.h"
#include "cc/ops/creation/creation.h"
#include "cc/ops/creation/distributions.h"
#include "cc/ops/define.h"
#include "cc/ops/engine/pacer.h"
#include "cc/ops/shape/shape.h"

namespace mrt::ops {
namespace {

using OptionalFormat = std::optional<MemoryFormat>;

// The bits of magnitude that the dtype holds exactly.
int Digits(DType dtype) {
  switch (dtype) {
    case DType::kBool:
      return 1;
    case DType::kUInt8:
    case DType::kBFloat16:
      return 8;
    case DType::kFloat16:
      return 11;
    case DType::kFloat32:
      return 24;
    case DType::kFloat64:
      return 53;
    default:
      MRT_CHECK(IsInteger(dtype), "cannot draw random ", dtype, " elements");
      return static_cast<int>(8 * ElementSize(dtype) - 1);
  }
}

// In row-major order, so that a seed gives the same numbers in any layout.
template <typename T>
Tensor FillByRuns(Context& context, const Tensor& self, FunctionRef<void(std::span<T>)> draw) {
  Copy(context,
       GenerateRuns<T>(context, self.dtype(), self.sizes(),
                       [&](int64_t, std::span<T> run) { draw(run); }),
       self);
  return self;
}

Tensor FillByDrawing(Context& context, const Tensor& self, FunctionRef<double()> draw) {
  return FillByRuns<double>(context, self,
                            [&](std::span<double> run) { std::ranges::generate(run, draw); });
}

// The parts of a complex element are drawn independently.
Tensor FloatsOf(const Tensor& self) {
  MRT_CHECK(IsFloating(RealDType(self.dtype())), "this distribution needs floats, not ", self);
  return IsComplex(self.dtype()) ? ViewAsReal(self) : self;
}

Tensor FillFloats(Context& context, const Tensor& self, FunctionRef<double()> draw) {
  FillByDrawing(context, FloatsOf(self), draw);
  return self;
}

// A parameter of a distribution that differs by element, as row-major doubles.
Tensor Parameters(Context& context, const Tensor& tensor, const Dims& sizes) {
  MRT_CHECK(IsFloating(tensor.dtype()), "a distribution's parameters must be floats, not ", tensor);
  Tensor wide = context.Empty(DType::kFloat64, sizes);
  Copy(context, tensor, wide);
  return wide;
}

template <double (*kDraw)(Context&, double)>
Tensor DrawEach(Context& context, const Tensor& parameter, Ignored) {
  const Tensor wide = Parameters(context, parameter, parameter.sizes());
  return Generate(context, parameter.dtype(), parameter.sizes(),
                  [&](int64_t i) { return kDraw(context, wide.data<double>()[i]); });
}

Tensor DrawEachPair(Context& context, const Tensor& a, const Tensor& b, DType dtype,
                    FunctionRef<double(double, double)> draw) {
  const Dims sizes = BroadcastShapes(a.sizes(), b.sizes());
  const Tensor first = Parameters(context, a, sizes);
  const Tensor second = Parameters(context, b, sizes);
  return Generate(context, dtype, sizes, [&](int64_t i) {
    return draw(first.data<double>()[i], second.data<double>()[i]);
  });
}

double DrawBernoulli(Context& context, double probability) {
  MRT_CHECK(probability >= 0 && probability <= 1, probability, " is not a probability");
  return DrawUniform(context) < probability ? 1 : 0;
}

Tensor FillUniform(Context& context, const Tensor& self, double from, double to, Ignored = {}) {
  MRT_CHECK(from <= to && std::isfinite(to - from), "cannot draw from ", from, " up to ", to);
  const int digits = Digits(RealDType(self.dtype()));
  return FillFloats(context, self,
                    [&] { return from + (to - from) * DrawUniform(context, digits); });
}

Tensor FillNormal(Context& context, const Tensor& self, double mean, double deviation,
                  Ignored = {}) {
  MRT_CHECK(deviation >= 0, "a standard deviation cannot be ", deviation);
  if (IsComplex(self.dtype())) deviation /= std::numbers::sqrt2;
  if (RealDType(self.dtype()) == DType::kFloat64)
    return FillFloats(context, self, [&] { return mean + deviation * DrawNormal(context); });
  FillByRuns<float>(context, FloatsOf(self), [&](std::span<float> run) {
    DrawNormals(context, mean, deviation, run.data(), std::ssize(run));
  });
  return self;
}

// Without an end, up to where the dtype stops holding every integer.
Tensor FillIntegers(Context& context, const Tensor& self, int64_t from, std::optional<int64_t> end,
                    Ignored = {}) {
  const DType dtype = self.dtype();
  const auto exact =
      static_cast<int64_t>((uint64_t{1} << Digits(dtype)) - (IsFloating(dtype) ? 0 : 1));
  MRT_CHECK(end ? from < *end : from <= exact, "there are no integers from ", from, " up to ",
            end.value_or(exact));
  const int64_t last = end ? *end - 1 : exact;
  const int64_t lowest = dtype == DType::kBool || dtype == DType::kUInt8 ? 0 : -exact - 1;
  MRT_CHECK(IsFloating(dtype) || (from >= lowest && last <= exact), "integers from ", from, " to ",
            last, " do not fit ", dtype);
  return FillByRuns<int64_t>(context, self, [&](std::span<int64_t> run) {
    for (int64_t& element : run)
      element =
          WrappingAdd(from, static_cast<int64_t>(DrawInteger(context, WrappingSub(last, from))));
  });
}

Tensor Rand(Context& context, const Dims& sizes, TensorOptions options) {
  return FillUniform(context, context.Empty(options.dtype.value_or(DType::kFloat32), sizes), 0, 1);
}

Tensor Normal(Context& context, double mean, double deviation, const Dims& sizes, Ignored,
              TensorOptions options) {
  return FillNormal(context, context.Empty(options.dtype.value_or(DType::kFloat32), sizes), mean,
                    deviation);
}

Tensor NormalByElement(Context& context, const Value& mean, const Value& deviation, Ignored) {
  const DType dtype = (mean.is(Value::kTensor) ? mean : deviation).AsTensor().dtype();
  const auto as_tensor = [&](const Value& value) {
    return value.is(Value::kTensor) ? value.AsTensor()
                                    : Full(context, DType::kFloat64, {}, Scalar::From(value));
  };
  const Dims sizes = BroadcastShapes(as_tensor(mean).sizes(), as_tensor(deviation).sizes());
  const Tensor centers = Parameters(context, as_tensor(mean), sizes),
               spreads = Parameters(context, as_tensor(deviation), sizes);
  const Tensor draws =
      ToDType(context, FillNormal(context, context.Empty(ArithmeticDType(dtype), sizes), 0, 1),
              DType::kFloat64);
  return GenerateRuns<double>(context, dtype, sizes,
                              [center = centers.data<double>(), spread = spreads.data<double>(),
                               draw = draws.data<double>()](int64_t i, std::span<double> run) {
                                for (double& element : run) {
                                  MRT_CHECK(spread[i] >= 0, "a standard deviation cannot be ",
                                            spread[i]);
                                  element = center[i] + spread[i] * draw[i];
                                  ++i;
                                }
                              });
}

Tensor RandInt(Context& context, int64_t low, int64_t high, const Dims& sizes,
               TensorOptions options) {
  return FillIntegers(context, context.Empty(options.dtype.value_or(DType::kInt64), sizes), low,
                      high);
}

Tensor RandIntLike(Context& context, const Tensor& like, int64_t low, int64_t high,
                   TensorOptions options, OptionalFormat format) {
  return FillIntegers(context, EmptyLike(context, like, options.dtype, format), low, high);
}

Tensor RandPerm(Context& context, int64_t count, TensorOptions options) {
  const Tensor order = Arange(context, count);
  int64_t* items = order.mutable_data<int64_t>();
  Pacer(context).Repeat(
      count - 1, [&](int64_t i) { std::swap(items[i + 1], items[DrawInteger(context, i + 1)]); });
  return ToDType(context, order, options.dtype.value_or(DType::kInt64));
}

void SampleWithReplacement(Context& context, Pacer& pacer, std::span<double> weights,
                           std::span<int64_t> samples) {
  std::partial_sum(weights.begin(), weights.end(), weights.begin(), pacer.Counting(std::plus()));
  for (int64_t& sample : samples) {
    pacer.Count();
    const double point = (1 - DrawUniform(context)) * weights.back();
    sample = std::lower_bound(weights.begin(), weights.end() - 1, point) - weights.begin();
  }
}

// The categories race, each at the speed of its weight, and the first to finish are the sample.
void SampleWithoutReplacement(Context& context, Pacer& pacer, std::span<double> weights,
                              std::span<int64_t> samples) {
  pacer.Repeat(std::ssize(weights), [&](int64_t i) { weights[i] /= DrawExponential(context); });
  const Tensor order = Arange(context, std::ssize(weights));
  int64_t* first = order.mutable_data<int64_t>();
  std::partial_sort(first, first + samples.size(), first + weights.size(),
                    pacer.Counting([&](int64_t a, int64_t b) { return weights[a] > weights[b]; }));
  pacer.Repeat(std::ssize(samples), [&](int64_t i) { samples[i] = first[i]; });
}

Tensor Multinomial(Context& context, const Tensor& self, int64_t count, bool replacement, Ignored) {
  MRT_CHECK(self.rank() == 1 || self.rank() == 2, "expected rows of weights, but got ", self);
  const int64_t categories = self.size(-1);
  MRT_CHECK(count > 0 && categories > 0 && (replacement || count <= categories), "cannot draw ",
            count, " samples from ", categories, " categories");
  const Tensor wide = Parameters(context, self, self.sizes());
  Dims shape = self.sizes();
  shape.back() = count;
  Tensor result = context.Empty(DType::kInt64, shape);
  Pacer pacer(context);
  for (int64_t row = 0; row < self.numel() / categories; ++row) {
    const std::span weights(wide.mutable_data<double>() + row * categories, categories);
    double total = 0, least = 0;
    pacer.Repeat(categories, [&](int64_t i) {
      total += weights[i];
      least = std::min(least, weights[i]);
    });
    MRT_CHECK(total > 0 && std::isfinite(total) && least >= 0,
              "weights must be finite, not negative, and not all zero");
    const auto sample = replacement ? SampleWithReplacement : SampleWithoutReplacement;
    sample(context, pacer, weights, std::span(result.mutable_data<int64_t>() + row * count, count));
  }
  return result;
}

}  // namespace

Tensor Bernoulli(Context& context, DType dtype, const Dims& sizes, double probability) {
  return Generate(context, dtype, sizes,
                  [&](int64_t) { return DrawBernoulli(context, probability); });
}

MRT_OPERATOR("aten::manual_seed", [](Context& context, int64_t seed) { context.Seed(seed); });

MRT_OPERATOR("aten::{,_no_grad_}uniform_", FillUniform);
MRT_OPERATOR("aten::{,_no_grad_}normal_", FillNormal);
MRT_OPERATOR("aten::random_.from", FillIntegers);

MRT_OPERATOR("aten::random_.to", [](Context& context, const Tensor& self, int64_t end, Ignored) {
  return FillIntegers(context, self, 0, end);
});

MRT_OPERATOR("aten::random_", [](Context& context, const Tensor& self, Ignored) {
  return FillIntegers(context, self, 0, {});
});

MRT_OPERATOR("aten::bernoulli_.float", [](Context& context, const Tensor& self, double p, Ignored) {
  return FillByDrawing(context, self, [&] { return DrawBernoulli(context, p); });
});

MRT_OPERATOR("aten::bernoulli_.Tensor", [](Context& context, const Tensor& self, const Tensor& p,
                                           Ignored) {
  Copy(context, DrawEach<DrawBernoulli>(context, p.BroadcastTo(self.sizes()), {}), self);
  return self;
});

MRT_OPERATOR("aten::exponential_", [](Context& context, const Tensor& self, double rate, Ignored) {
  MRT_CHECK(rate > 0, "an exponential distribution cannot have rate ", rate);
  return FillFloats(context, self, [&] { return DrawExponential(context) / rate; });
});

MRT_OPERATOR("aten::geometric_", [](Context& context, const Tensor& self, double p, Ignored) {
  MRT_CHECK(p > 0 && p < 1, "a geometric distribution cannot have probability ", p);
  return FillByDrawing(context, self,
                       [&] { return std::ceil(-DrawExponential(context) / std::log1p(-p)); });
});

MRT_OPERATOR("aten::cauchy_",
             [](Context& context, const Tensor& self, double median, double scale, Ignored) {
               MRT_CHECK(scale > 0, "a Cauchy distribution cannot have scale ", scale);
               return FillFloats(context, self, [&] {
                 return median + scale * std::tan(std::numbers::pi * (DrawUniform(context) - 0.5));
               });
             });

MRT_OPERATOR("aten::log_normal_",
             [](Context& context, const Tensor& self, double mean, double deviation, Ignored) {
               MRT_CHECK(deviation > 0, "a standard deviation cannot be ", deviation);
               return FillFloats(context, self,
                                 [&] { return std::exp(mean + deviation * DrawNormal(context)); });
             });

MRT_OPERATOR("aten::bernoulli.p", [](Context& context, const Tensor& self, double p, Ignored) {
  return Bernoulli(context, self.dtype(), self.sizes(), p);
});
MRT_OPERATOR("aten::bernoulli", DrawEach<DrawBernoulli>);
MRT_OPERATOR("aten::poisson", DrawEach<DrawPoisson>);
MRT_OPERATOR("aten::_standard_gamma", DrawEach<DrawGamma>);
MRT_OPERATOR("aten::multinomial", Multinomial);
MRT_OPERATOR("aten::normal.{Tensor_float,float_Tensor,Tensor_Tensor}", NormalByElement);
MRT_OPERATOR("aten::normal.float_float", Normal);

MRT_OPERATOR("aten::binomial", [](Context& context, const Tensor& trials, const Tensor& p,
                                  Ignored) {
  return DrawEachPair(context, trials, p, trials.dtype(), [&](double count, double chance) {
    return DrawBinomial(context, count, chance);
  });
});

MRT_OPERATOR("aten::rand", Rand);
MRT_OPERATOR("aten::rand.generator",
             [](Context& context, const Dims& sizes, Ignored, TensorOptions options) {
               return Rand(context, sizes, options);
             });

MRT_OPERATOR("aten::randn", [](Context& context, const Dims& sizes, TensorOptions options) {
  return Normal(context, 0, 1, sizes, {}, options);
});

MRT_OPERATOR("aten::randn.generator",
             [](Context& context, const Dims& sizes, Ignored, TensorOptions options) {
               return Normal(context, 0, 1, sizes, {}, options);
             });

MRT_OPERATOR("aten::randint.low", RandInt);

MRT_OPERATOR("aten::randint",
             [](Context& context, int64_t high, const Dims& sizes, TensorOptions options) {
               return RandInt(context, 0, high, sizes, options);
             });

MRT_OPERATOR("aten::randint.generator",
             [](Context& context, int64_t high, const Dims& sizes, Ignored, TensorOptions options) {
               return RandInt(context, 0, high, sizes, options);
             });

MRT_OPERATOR("aten::randint.low_generator",
             [](Context& context, int64_t low, int64_t high, const Dims& sizes, Ignored,
                TensorOptions options) { return RandInt(context, low, high, sizes, options); });

MRT_OPERATOR("aten::randperm", RandPerm);
MRT_OPERATOR("aten::randperm.generator",
             [](Context& context, int64_t count, Ignored, TensorOptions options) {
               return RandPerm(context, count, options);
             });

MRT_OPERATOR("aten::rand_like", [](Context& context, const Tensor& like, TensorOptions options,
                                   OptionalFormat format) {
  return FillUniform(context, EmptyLike(context, like, options.dtype, format), 0, 1);
});

MRT_OPERATOR("aten::randn_like", [](Context& context, const Tensor& like, TensorOptions options,
                                    OptionalFormat format) {
  return FillNormal(context, EmptyLike(context, like, options.dtype, format), 0, 1);
});

MRT_OPERATOR("aten::randint_like.low_dtype", RandIntLike);

MRT_OPERATOR("aten::randint_like{,.Tensor}", [](Context& context, const Tensor& like,
                                                const Value& high, TensorOptions options,
                                                OptionalFormat format) {
  const int64_t end = high.is(Value::kTensor) ? Item(high.AsTensor()).ToInt() : high.AsInt();
  return RandIntLike(context, like, 0, end, options, format);
});

MRT_TRAITS("aten::manual_seed #effect");
// Numbers are drawn in the order of memory.
MRT_TRAITS("aten::{rand_like,randn_like,randint_like.*} #strides");

}  // namespace mrt::ops
