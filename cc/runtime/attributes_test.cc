#include "cc/testing/models.h"

namespace mrt {
namespace {

class Attribute : public testing::TestWithParam<const char*> {
 protected:
  static std::shared_ptr<Model> Load(LoadOptions options = {}) {
    options.eval = true;
    return LoadFixture(GetParam(), options);
  }

  static bool Gives(Session& session, double first, double second) {
    return Matches(CallMethod(session, "forward", {TensorOf({2}, {1, 2})}),
                   TensorOf({2}, {first, second}), 1e-4);
  }
};

INSTANTIATE_TEST_SUITE_P(Formats, Attribute, testing::Values("settings.pt", "settings.ptl"));

TEST_P(Attribute, AFoldedOneIsAssignedInOneSessionUntilItsReset) {
  const auto model = Load();
  Session session(model, 1), other(model, 1);
  EXPECT_TRUE(Gives(session, 2, 4));
  session.SetAttribute("voice.gain", 3);
  EXPECT_TRUE(Matches(session.GetAttribute("voice.gain"), 3.0));
  EXPECT_TRUE(Gives(session, 3, 6));
  session.SetAttribute("voice.norm.bias", TensorOf({2}, {1, 0}));
  EXPECT_TRUE(Gives(session, 6, 6));
  EXPECT_TRUE(Gives(other, 2, 4));
  session.Reset();
  EXPECT_TRUE(Gives(session, 2, 4));
}

TEST_P(Attribute, AFlagMayOpenABranchThatWritesAndStateSurvivesIt) {
  const auto model = Load();
  Session session(model, 1), other(model, 1);
  EXPECT_EQ(CallMethod(session, "advance", {10}).AsInt(), 13);
  session.SetAttribute("voice.counts", true);
  EXPECT_TRUE(Gives(session, 3, 5));
  session.SetAttribute("name", "loud");
  EXPECT_TRUE(Gives(session, 4, 6));
  EXPECT_EQ(CallMethod(session, "advance", {100}).AsInt(), 113);
  EXPECT_TRUE(Matches(session.GetAttribute("voice.calls"), TensorOf({}, {2})));
  EXPECT_TRUE(Matches(other.GetAttribute("voice.calls"), TensorOf({}, {0})));
}

TEST_P(Attribute, ValuesAreCopiedBothWays) {
  Session session(Load(), 1);
  const Tensor given = TensorOf({}, {5});
  session.SetAttribute("voice.calls", given);
  *given.mutable_data<float>() = 7;
  *session.GetAttribute("voice.calls").AsTensor().mutable_data<float>() = 9;
  EXPECT_TRUE(Gives(session, 7, 9));
}

TEST_P(Attribute, WrongNamesAndTypesAreRefused) {
  Session session(Load(), 1);
  EXPECT_ERROR(session.GetAttribute("voice.gian"), kNotFound, "no attribute named \"gian\"");
  EXPECT_ERROR(session.GetAttribute("name.size"), kNotFound, "has no attributes");
  for (const char* name : {"", ".", "voice.", ".voice"})
    EXPECT_ERROR(session.SetAttribute(name, 1), kNotFound, "no attribute named \"\"");
  EXPECT_ERROR(session.SetAttribute("voice.gain", "high"), kInvalidArgument, "must be of type");
  EXPECT_ERROR(session.SetAttribute("voice", 1), kInvalidArgument, "must be of type");
  EXPECT_ERROR(Load({.kept_attributes = {"gain"}}), kNotFound, "no attribute named");
  EXPECT_TRUE(Gives(session, 2, 4));
}

TEST_P(Attribute, AConvertedModelShowsItsSettingsAndTakesThoseThatWereKept) {
  Session session(Reloaded(Load({.kept_attributes = {"voice.gain"}})), 1);
  EXPECT_TRUE(Matches(session.GetAttribute("name"), "default"));
  session.SetAttribute("voice.gain", 0.5);
  EXPECT_TRUE(Gives(session, 0.5, 1));
  EXPECT_ERROR(session.SetAttribute("voice.counts", true), kUnsupported, "--keep-attribute");
  EXPECT_ERROR(session.GetAttribute("voice.norm.bias"), kNotFound, "--keep-attribute");
}

TEST_P(Attribute, TrainingModeGetsAWarningUnlessEvalEndsIt) {
  EXPECT_TRUE(Load()->facts().warnings.empty());
  const auto training = LoadFixture(GetParam());
  for (const auto& model : {training, Reloaded(training)}) {
    const std::string warning = Join(model->facts().warnings);
    for (const char* word : {"aten::batch_norm", "aten::dropout", "--eval"})
      EXPECT_NE(warning.find(word), std::string::npos) << warning;
  }
  EXPECT_ERROR(Model(Converted(*training), {.eval = true}), kUnsupported, "Convert the original");
  EXPECT_NO_THROW(Model(Converted(*Load()), {.eval = true}));
}

TEST(Diagnosis, AForwardThatMustFailGetsAWarning) {
  const auto warnings = [](const char* statement) {
    const std::string source = Concat("class M(Module):\n  def forward(self, n: int) -> int:\n    ",
                                      statement, "\n    return n\n");
    return Join(LoadSource(source)->facts().warnings);
  };
  EXPECT_EQ(warnings("ops.prim.RaiseException(\"no\")"), "forward always fails: it raises \"no\"");
  EXPECT_TRUE(warnings("_0 = __torch__.torch.classes.a.B.__new__(__torch__.torch.classes.a.B)\n"
                       "    _1 = (_0).__init__(n, )")
                  .ends_with("the C++ class __torch__.torch.classes.a.B"));
  EXPECT_EQ(warnings("if torch.gt(n, 0):\n      ops.prim.RaiseException(\"no\")"), "");
}

}  // namespace
}  // namespace mrt
