// Options that reach beyond the load's result, attributes, and operators outside a model.
#include <sys/wait.h>
#include <unistd.h>

#include "c_api/testing.h"

namespace mrt::testing {
namespace {

using Options = std::shared_ptr<mrt_options>;

Options NewOptions() { return Own(mrt_options_release, mrt_options_new); }

Source Fixture(const std::string& path) {
  return NewSource(mrt_source_open_path, ("testdata/" + path).c_str());
}

TEST(Loads, EndWhenCancelledOrLateInEveryFormat) {
  for (const char* path : {"models/convnet.ptl", "models/convnet.ff", "models/convnet.pt",
                           "mrt/v1_convnet.mrt", "megengine/layers.v2.mge"}) {
    const Source source = Fixture(path);
    for (const mrt_status status : {MRT_ERROR_CANCELLED, MRT_ERROR_DEADLINE_EXCEEDED}) {
      const Options options = NewOptions();
      EXPECT_OK(status == MRT_ERROR_CANCELLED ? mrt_options_cancel(options.get())
                                              : mrt_options_set_timeout(options.get(), 1e-9));
      mrt_model* model = nullptr;
      mrt_value* report = nullptr;
      EXPECT_EQ(mrt_model_load(source.get(), options.get(), &model), status) << path;
      EXPECT_EQ(mrt_inspect(source.get(), options.get(), &report), status) << path;
      EXPECT_EQ(mrt_convert(source.get(), options.get(), nullptr, "/dev/null", &report), status);
    }
  }
}

// Wherever the deadline falls, no phase may take it for a fault of the file and go on.
TEST(Loads, EitherTimeOutOrAreWhole) {
  const Source source = Fixture("models/settings.pt");
  const Options options = NewOptions();
  EXPECT_OK(mrt_options_set_eval(options.get(), true));
  mrt_model* loaded = nullptr;
  for (double seconds = 1e-6; !loaded; seconds *= 1.05) {
    EXPECT_OK(mrt_options_set_timeout(options.get(), seconds));
    const mrt_status status = mrt_model_load(source.get(), options.get(), &loaded);
    ASSERT_EQ(status, loaded ? MRT_OK : MRT_ERROR_DEADLINE_EXCEEDED) << mrt_last_error();
  }
  const Session session = Start(Model(loaded, mrt_model_release), 1);
  EXPECT_NE(Call(session, "advance", New(mrt_value_new_int, 1)), nullptr);
}

TEST(Log, GetsWarningsAndWhatAModelPrints) {
  std::vector<std::string> lines;
  const Options options = NewOptions();
  const mrt_log_callback log = [](void* user_data, mrt_log_level level, const char* line) {
    static_cast<std::vector<std::string>*>(user_data)->push_back(std::to_string(level) + line);
  };
  EXPECT_OK(mrt_options_set_log(options.get(), log, nullptr, &lines));
  Call(Start(Load(Fixture("models/settings.ptl"), options.get()), 1), "advance",
       New(mrt_value_new_int, 7));
  ASSERT_EQ(lines.size(), 2);
  EXPECT_TRUE(lines[0].starts_with("1the model runs as in training")) << lines[0];
  EXPECT_EQ(lines[1], "0step 7");
}

TEST(Attributes, AreReadAndAssignedByDottedName) {
  const Options options = NewOptions();
  EXPECT_OK(mrt_options_set_eval(options.get(), true));
  const Session session = Start(Load(Fixture("models/settings.pt"), options.get()), 1);
  EXPECT_OK(
      mrt_session_set_attribute(session.get(), "voice.gain", New(mrt_value_new_int, 0).get()));
  double gain = 1;
  EXPECT_OK(mrt_value_get_float(New(mrt_session_get_attribute, session.get(), "voice.gain").get(),
                                &gain));
  EXPECT_EQ(gain, 0);
  EXPECT_EQ(Floats(Call(session, "forward", Vector({1, 2}))), (std::vector<float>{0, 0}));
}

TEST(Models, SayWhetherTheyHaveState) {
  for (const auto& [name, expected] : {std::pair{"convnet.ptl", false}, {"toolbox.ptl", true}}) {
    bool has_state = !expected;
    EXPECT_OK(mrt_model_has_state(Load(std::string("testdata/models/") + name).get(), &has_state));
    EXPECT_EQ(has_state, expected) << name;
  }
}

TEST(Operators, AreCalledByNameAndKeepTheirAliases) {
  const auto call = [](const char* name, const Value& a, const Value& b) {
    mrt_value* arguments[] = {a.get(), b.get()};
    return New(mrt_call_operator, name, arguments, 2, 0);
  };
  const Value vector = Vector({1, 2});
  EXPECT_EQ(Floats(call("aten::mul", vector, vector)), (std::vector<float>{1, 4}));
  call("aten::add_", call("aten::unsqueeze", vector, New(mrt_value_new_int, 0)),
       New(mrt_value_new_float, 0.5));
  EXPECT_EQ(Floats(vector), (std::vector<float>{1.5, 2.5}));

  mrt_value* argument = vector.get();
  mrt_value* result = nullptr;
  EXPECT_EQ(mrt_call_operator("aten::mul", &argument, 1, 0, &result), MRT_ERROR_INVALID_ARGUMENT);
  for (const char* name : {"aten::nothing", "aten::relu.other", "mrt::pack_linear", ""})
    EXPECT_EQ(mrt_call_operator(name, &argument, 1, 0, &result), MRT_ERROR_MISSING_OPERATOR);
}

// qemu and the sanitizers cannot start threads after a fork, so the child only lets go of them.
TEST(Fork, AChildReleasesASessionWhoseWorkersItLacks) {
  Session session = Start(Load("testdata/models/convnet.ptl"), 2);
  Call(session, "forward", Picture(1, 40));
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    session.reset();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace mrt::testing
