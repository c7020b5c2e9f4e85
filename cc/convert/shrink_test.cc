#include <cmath>

#include "cc/testing/models.h"

namespace mrt {
namespace {

struct Shrunk {
  Shrunk(Model& original, const ConvertOptions& options)
      : layers(WriteMrt(original, options, [&](std::string_view part) { file += part; }).layers),
        model(std::make_shared<Model>(Bytes::CopyOf(file), LoadOptions())) {}

  // As "name:weights", with the reason if there is one.
  std::string Summary() const {
    std::vector<std::string> lines;
    for (const Value& layer : layers.AsSequence()) {
      const auto field = [&](const char* key) { return *layer.AsDict().Find(key); };
      lines.push_back(Concat(field("name").AsString(), ":", field("weights").AsString(),
                             field("reason").is_none() ? "" : ":" + field("reason").AsString()));
    }
    return Join(lines);
  }

  std::string file;
  Value layers;
  std::shared_ptr<Model> model;
};

struct Promise {
  WeightKind kind;
  const char* name;
  double size;  // As a share of float32's.
  double tolerance;
};
constexpr Promise kPromises[] = {{WeightKind::kFloat16, "float16", 0.62, 1e-3},
                                 {WeightKind::kInt8, "int8", 0.42, 0.02},
                                 {WeightKind::kInt4, "int4", 0.36, 0.2}};

std::shared_ptr<Model> Linear(const Tensor& weight) {
  return LoadSource(
      "class M(Module):\n  w : Tensor\n  def forward(self, x: Tensor) -> Tensor:\n"
      "    return torch.linear(x, self.w)\n",
      {{"w", weight}});
}

TEST(Shrink, EveryKindOfLayerGetsSmallerAndKeepsItsResult) {
  const auto original = LoadFixture("layers.ptl");
  const std::vector<Value> inputs = LoadFixtureValue("layers.inputs.pt").AsTuple();
  const Value expected = LoadFixtureValue("layers.expected.pt");
  for (const Promise& promise : kPromises) {
    const Shrunk shrunk(*original, {.weights = promise.kind});
    EXPECT_LT(shrunk.file.size(), promise.size * Converted(*original).size()) << promise.name;
    EXPECT_TRUE(Matches(Forward(shrunk.model, inputs), expected, promise.tolerance));
    EXPECT_EQ(shrunk.file, Shrunk(*original, {.weights = promise.kind}).file);

    // Files that releases wrote. A failure here is mended in the reader.
    const auto stored = std::make_shared<Model>(
        MapFile(Concat("testdata/mrt/v1_layers_", promise.name, ".mrt")), LoadOptions());
    EXPECT_TRUE(Matches(Forward(stored, inputs), expected, promise.tolerance));
  }
}

TEST(Shrink, SaysWhatItLeftAloneAndWhy) {
  const auto original = LoadFixture("layers.ptl");
  EXPECT_EQ(Shrunk(*original, {.weights = WeightKind::kInt4}).Summary(),
            "image.0:float32:too small, image.2:int4, image.4:int4, image.5:int4, "
            "table:int8:sensitive, memory:int4, memory:int4");
  EXPECT_EQ(
      Shrunk(*original, {.weights = WeightKind::kInt8, .kept_layers = {"image", "h?ad"}}).Summary(),
      "image.0:float32:kept, image.2:float32:kept, image.4:float32:kept, "
      "image.5:float32:kept, table:float32:kept, memory:int8, memory:int8");
  EXPECT_ERROR(Shrunk(*original, {.weights = WeightKind::kInt8, .kept_layers = {"imag"}}),
               kInvalidArgument, "no layer with weights matches the pattern 'imag'");
}

TEST(Shrink, AShrunkFileShrinksFurtherAndNeverGrows) {
  const Shrunk halves(*Linear(RandomTensor({64, 128}, 1)), {.weights = WeightKind::kFloat16});
  const Shrunk bytes(*halves.model, {.weights = WeightKind::kInt8});
  EXPECT_EQ(bytes.Summary(), ":int8");
  const Shrunk again(*bytes.model, {.weights = WeightKind::kFloat16});
  EXPECT_EQ(again.Summary(), ":int8:small already");
  const Value x = RandomTensor({2, 128}, 2);
  EXPECT_TRUE(Matches(Forward(again.model, {x}), Forward(bytes.model, {x}), 0));
}

TEST(Shrink, AnyShapeAndNumberOfRows) {
  uint32_t seed = 0;
  for (const Dims& shape : {Dims{1, 4100}, Dims{250, 33}, Dims{47, 131}, Dims{300, 288}}) {
    const auto original = Linear(RandomTensor(shape, ++seed));
    for (const Promise& promise : kPromises) {
      const Shrunk shrunk(*original, {.weights = promise.kind});
      for (const int64_t rows : {0, 1, 3, 4, 13, 230}) {
        const Value x = RandomTensor({rows, shape[1]}, ++seed);
        EXPECT_TRUE(Matches(Forward(shrunk.model, {x}), Forward(original, {x}),
                            promise.tolerance * (shape[0] == 1 ? 10 : 1)))
            << Concat(shape, " ", promise.name, " ", rows);
      }
    }
  }
}

TEST(Shrink, OddWeights) {
  const auto with = [](float odd) {
    const Tensor weight = RandomTensor({64, 128}, 1);
    std::fill_n(weight.mutable_data<float>(), 128, 0);  // A dead output.
    weight.mutable_data<float>()[1000] = odd;
    return Linear(weight);
  };
  EXPECT_ERROR(Shrunk(*with(NAN), {.weights = WeightKind::kInt8}), kInvalidArgument,
               "cannot shrink layer 0, '': a weight is infinite or NaN");
  EXPECT_EQ(Shrunk(*with(1e6), {.weights = WeightKind::kFloat16}).Summary(), ":float32:sensitive");
  const Value x = RandomTensor({1, 128}, 2);
  for (const float odd : {0.0F, 1e-42F, 3e38F}) {
    const auto original = with(odd);
    EXPECT_TRUE(Matches(Forward(Shrunk(*original, {.weights = WeightKind::kInt8}).model, {x}),
                        Forward(original, {x}), 0.02))
        << odd;
  }
}

}  // namespace
}  // namespace mrt
