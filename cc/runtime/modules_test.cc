#include "cc/testing/exported.h"

namespace mrt {
namespace {

using Paths = std::vector<std::string>;

// For each call of an operator whose name starts so: "layer, layer > result".
Paths PathsOf(const std::shared_ptr<Model>& model, std::string_view prefix) {
  Paths paths;
  for (const ir::Node& node : model->MethodCode("forward").function.body.nodes) {
    if (!node.op || !node.op->name().starts_with(prefix)) continue;
    const ir::Modules modules = model->ModulesOf(node.location);
    paths.push_back(Concat(Join(modules.layers), " > ", modules.result));
  }
  return paths;
}

void ExpectPaths(const std::shared_ptr<Model>& model, std::string_view prefix, const Paths& paths) {
  EXPECT_EQ(PathsOf(model, prefix), paths);
  EXPECT_EQ(PathsOf(Reloaded(Reloaded(model)), prefix), paths);
}

TEST(Modules, SourceNamesEveryOperator) {
  const auto model = LoadFixture("convnet.ptl", {.prefer_source = true});
  ExpectPaths(model, "mrt::", {"stem.0 > stem.2", "branch.0, branch.3 > ", "head.2 > head.2"});
  ExpectPaths(model, "aten::flatten", {"head.0 > head.0"});
  ExpectPaths(model, "aten::mean", {" > "});
}

TEST(Modules, BytecodeIsNamedByItsWeights) {
  for (const char* name : {"convnet.ptl", "convnet.traced.ptl", "convnet.v4.ptl", "convnet.ff"}) {
    SCOPED_TRACE(name);
    ExpectPaths(LoadFixture(name),
                "mrt::", {"stem.0 > ", "branch.0, branch.3 > ", "head.2 > head.2"});
  }
  LoadOptions unfused;
  unfused.passes.Set("fuse", false);
  ExpectPaths(LoadFixture("convnet.ptl", unfused), "aten::hardswish", {"branch > branch"});
  EXPECT_EQ(PathsOf(LoadFixture("quantized.ptl"), "mrt::byte_layer").at(1),
            "layers.module.1 > layers.module.1");
}

TEST(Modules, DebugRecordsNameOperatorsWithoutWeights) {
  ExpectPaths(LoadFixture("debuggable.ptl"), "aten::view", {"head > head"});
}

TEST(Modules, ExportsNameTiedLayersApart) {
  const auto model = LoadExported("2.9.1/layers.pt2");
  ExpectPaths(model, "mrt::conv2d", {"features.0 > features.2"});
  ExpectPaths(model, "mrt::linear", {" > ", "head > head"});
  ExpectPaths(model, "aten::embedding", {"embed > embed"});
}

TEST(Modules, AreStrippedWithLocations) {
  const Bytes file =
      Converted(*LoadFixture("convnet.ptl", {.prefer_source = true}), {.stripped = UINT32_MAX});
  EXPECT_EQ(file.view().find("branch.3"), std::string_view::npos);
  EXPECT_EQ(PathsOf(std::make_shared<Model>(file, LoadOptions()), "mrt::linear"), Paths{" > "});
}

}  // namespace
}  // namespace mrt
