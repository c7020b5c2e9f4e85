// Watching a call, listing weights and saving state, as a program in C does.
#include <map>

#include "c_api/testing.h"

namespace mrt::testing {
namespace {

constexpr const char* kConvNet = "testdata/models/convnet.ptl";

Value Field(const Value& record, const char* key) { return New(mrt_value_find, record.get(), key); }
Value Item(const Value& list, size_t index) { return New(mrt_value_item, list.get(), index); }

template <typename T>
T Get(mrt_status (*getter)(const mrt_value*, T*), const Value& value) {
  T result{};
  EXPECT_OK(getter(value.get(), &result));
  return result;
}

std::string Text(const Value& value) {
  const char* text = "";
  EXPECT_OK(mrt_value_get_string(value.get(), &text, nullptr));
  return text;
}

// The last step of each operator.
using Steps = std::map<std::string, Value>;

mrt_status Keep(void* steps, const mrt_value* lent) {
  const Value step = New(mrt_value_share, lent);
  (*static_cast<Steps*>(steps))[Text(Field(step, "operator"))] = step;
  return MRT_OK;
}

TEST(Watcher, GetsLayersArithmeticAndResultsOfItsOwn) {
  const Session session = Start(Load(kConvNet), 1);
  const Value picture = Picture(4);  // [1, 3, 8, 8]
  const std::vector<float> unwatched = Floats(Call(session, "forward", picture));
  Steps steps;
  EXPECT_OK(mrt_session_set_watcher(session.get(), true, Keep, nullptr, &steps));
  EXPECT_EQ(Floats(Call(session, "forward", picture)), unwatched);
  EXPECT_OK(mrt_session_set_watcher(session.get(), false, nullptr, nullptr, nullptr));
  Call(session, "forward", Picture(5));

  const Value chain = steps.at("mrt::conv2d_chain");
  EXPECT_EQ(Text(Item(Field(chain, "layers"), 0)), "branch.0");
  EXPECT_EQ(Text(Item(Field(chain, "layers"), 1)), "branch.3");
  EXPECT_EQ(Text(Field(chain, "shapes")), "float32[1, 8, 4, 4]");
  EXPECT_EQ(Get(mrt_value_get_float, Field(chain, "operations")), 2 * 8 * 16 * (9 + 8));
  EXPECT_EQ(Get(mrt_value_get_float, Field(steps.at("mrt::conv2d"), "operations")),
            2 * 8 * 16 * 27);
  EXPECT_EQ(Floats(Item(Field(steps.at("mrt::linear"), "results"), 0)), unwatched);
}

TEST(Watcher, MayEndTheCallAndIsReleased) {
  Session session = Start(Load(kConvNet), 1);
  int releases = 0;
  const auto refuse = [](void*, const mrt_value*) { return mrt_fail(MRT_ERROR_CANCELLED, "no"); };
  const auto release = [](void* count) { ++*static_cast<int*>(count); };
  EXPECT_OK(mrt_session_set_watcher(session.get(), false, refuse, release, &releases));
  const Value picture = Picture(4);
  mrt_value *argument = picture.get(), *result;
  EXPECT_EQ(mrt_session_call(session.get(), "forward", &argument, 1, &result), MRT_ERROR_CANCELLED);
  EXPECT_EQ(releases, 0);
  session.reset();
  EXPECT_EQ(releases, 1);
  EXPECT_NE(mrt_session_set_watcher(nullptr, false, refuse, release, &releases), MRT_OK);
  EXPECT_EQ(releases, 2);
}

TEST(Watcher, LeavesTheProfilerOn) {
  const Session session = Start(Load(kConvNet), 1);
  int count = 0;
  const auto profile = [](void* to, const char*, const char*, int64_t, int64_t) {
    ++*static_cast<int*>(to);
  };
  EXPECT_OK(mrt_session_set_profiler(session.get(), profile, &count));
  EXPECT_OK(mrt_session_set_watcher(session.get(), false, nullptr, nullptr, nullptr));
  Call(session, "forward", Picture(4));
  EXPECT_GT(count, 0);
}

TEST(Weights, OfAChainGoToTheirOwnLayers) {
  const Value weights = New(mrt_model_weights, Load(kConvNet).get());
  std::map<std::string, int64_t> floats;
  for (size_t i = 0; i < Get(mrt_value_count, weights); ++i) {
    const Value entry = Item(weights, i);
    EXPECT_EQ(Text(Field(entry, "dtype")), "float32");
    floats[Text(Field(entry, "layer"))] = Get(mrt_value_get_int, Field(entry, "bytes")) / 4;
  }
  EXPECT_EQ(floats.size(), 4);
  EXPECT_EQ(floats["branch.0"], 9 * 8 + 8);
  EXPECT_EQ(floats["branch.3"], 8 * 16 + 8);  // A panel is 16 wide.
}

TEST(Snapshot, OutlivesItsModelAndServesNoOther) {
  const Session other = Start(Load("testdata/models/toolbox.ptl"), 1);
  const auto snapshot = Own(mrt_snapshot_release, mrt_session_save,
                            Start(Load("testdata/models/toolbox.ptl"), 1).get());
  EXPECT_EQ(mrt_session_restore(other.get(), snapshot.get()), MRT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(mrt_session_restore(other.get(), nullptr), MRT_ERROR_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace mrt::testing
