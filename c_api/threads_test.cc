// These mean most under --config=tsan.
#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <latch>
#include <thread>

#include "c_api/testing.h"

namespace mrt::testing {
namespace {

constexpr int kThreads = 16;

void Together(const std::function<void(int)>& work) {
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      work(i);
    });
  }
}

class Threads : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, Threads,
                         ::testing::Values("testdata/models/convnet.ptl",
                                           "testdata/models/quantized.ptl",
                                           "testdata/mrt/v1_convnet.mrt",
                                           "testdata/mrt/v1_quantized.mrt"));

TEST_P(Threads, ShareAModelWithChangingShapesAndOutliveIt) {
  std::vector<Value> inputs;
  std::vector<std::vector<float>> expected;
  for (int i = 0; i < kThreads; ++i) {
    inputs.push_back(Picture(i, i % 4 == 0 ? 8 : 1));
    expected.push_back(Floats(Call(Start(Load(GetParam()), 1), "forward", inputs[i])));
  }
  Model model = Load(GetParam());
  std::atomic<int> starting = kThreads;
  std::vector<Value> results(kThreads);
  Together([&](int thread) {
    const Session session = Start(model, 1 + thread % 3);
    if (--starting == 0) model.reset();
    for (int call = kThreads; call-- > 0;)
      results[thread] = Call(session, "forward", inputs[(thread + call) % kThreads]);
  });
  // Each result is read and released on another thread than made it, after its session is gone.
  Together([&](int thread) {
    const int other = (thread + 1) % kThreads;
    EXPECT_THAT(Floats(results[other]),
                ::testing::Pointwise(::testing::FloatNear(1e-5), expected[other]));
    results[other].reset();
  });
}

TEST(ManyThreads, CompileMethodsOnFirstUseAndKeepTheirOwnState) {
  const Model model = Load("testdata/models/toolbox.ptl");

  Together([&](int thread) {
    const Session session = Start(model, 1);
    const Value x = Vector({1, 1});
    mrt_value* handle = x.get();
    // The error reads the file's debug records.
    mrt_value* none = nullptr;
    EXPECT_EQ(mrt_session_call(session.get(), "project", &handle, 1, &none),
              MRT_ERROR_INVALID_ARGUMENT);
    Value state;
    for (int call = 0; call <= thread; ++call) state = Call(session, "accumulate", x);
    EXPECT_EQ(Floats(New(mrt_value_item, state.get(), 0)),
              std::vector<float>{static_cast<float>(thread + 1)});
  });
}

TEST(ManyThreads, TakeTurnsOnOneSession) {
  const Session session = Start(Load("testdata/models/convnet.ptl"), 2);
  const Value input = Picture(5, 4);
  const std::vector<float> expected = Floats(Call(session, "forward", input));
  Together([&](int) {
    EXPECT_EQ(Floats(Call(session, "forward", input)), expected);
    EXPECT_EQ(mrt_session_trim(session.get()), MRT_OK);
  });
}

TEST(ManyThreads, CancelAnEndlessCall) {
  const Session session = Start(Load("testdata/models/toolbox.ptl"), 1);
  const Value turns = New(mrt_value_new_int, INT64_MAX);
  {
    const std::jthread canceller([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) mrt_session_cancel(session.get());
    });
    mrt_value* argument = turns.get();
    mrt_value* result = nullptr;
    EXPECT_EQ(mrt_session_call(session.get(), "count", &argument, 1, &result), MRT_ERROR_CANCELLED);
  }
  EXPECT_NE(Call(session, "echo", turns), nullptr);
}

}  // namespace
}  // namespace mrt::testing
