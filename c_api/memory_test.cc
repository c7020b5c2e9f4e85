// Replaces operator new, to count what is alive and to make any one allocation fail.
#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <functional>
#include <new>
#include <thread>

#include "c_api/testing.h"

namespace {

std::atomic<int64_t> live_bytes = 0;
std::atomic<int64_t> until_failure = -1;  // Negative for never.

void* Allocate(size_t size, size_t alignment) {
  void* memory = nullptr;
  if (until_failure-- == 0 || posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  live_bytes += malloc_usable_size(memory);
  return memory;
}

void Free(void* memory) {
  live_bytes -= malloc_usable_size(memory);
  std::free(memory);
}

}  // namespace

// The other forms call these.
void* operator new(size_t size) { return Allocate(size, alignof(std::max_align_t)); }
void* operator new(size_t size, std::align_val_t alignment) {
  return Allocate(size, static_cast<size_t>(alignment));
}
void operator delete(void* memory) noexcept { Free(memory); }
void operator delete(void* memory, size_t) noexcept { Free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { Free(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { Free(memory); }

namespace mrt::testing {
namespace {

// Fails the first allocation of `action`, then the second, and so on until it needs no more.
// `afterwards` releases what the action made, and may check that the rest still works.
void FailEachAllocation(const std::function<mrt_status()>& action,
                        const std::function<void()>& afterwards) {
  for (int64_t number = 0;; ++number) {
    const int64_t before = live_bytes;
    until_failure = number;
    const mrt_status status = action();
    const bool failed = until_failure.exchange(-1) < 0;
    ASSERT_EQ(status, failed ? MRT_ERROR_OUT_OF_MEMORY : MRT_OK)
        << number << ": " << mrt_last_error();
    afterwards();
    ASSERT_EQ(live_bytes, before) << "after failing allocation " << number;
    if (failed) continue;
    EXPECT_GT(number, 0);
    return;
  }
}

class Memory : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, Memory,
                         ::testing::Values("testdata/models/convnet.traced.ptl",
                                           "testdata/models/convnet.opt.ptl",
                                           "testdata/models/quantized.ptl",
                                           "testdata/mrt/v1_convnet.mrt",
                                           "testdata/mrt/v1_quantized.mrt"));

TEST(Faults, AnyAllocationOfALoadMayFail) {
  for (const char* path : {"testdata/models/convnet.opt.ptl", "testdata/models/toolbox.ff",
                           "testdata/models/language.pt", "testdata/mrt/v1_quantized.mrt",
                           "testdata/megengine/pair.mge"}) {
    SCOPED_TRACE(path);
    mrt_source* source = nullptr;
    mrt_model* model = nullptr;
    FailEachAllocation(
        [&] {
          const mrt_status status = mrt_source_open_path(path, &source);
          return status == MRT_OK ? mrt_model_load(source, nullptr, &model) : status;
        },
        [&] {
          mrt_model_release(std::exchange(model, nullptr));
          mrt_source_release(source);
        });
  }
}

TEST_P(Memory, AnyAllocationOfACallMayFailAndTheSessionGoesOn) {
  const Model model = Load(GetParam());
  const Value input = Picture(3, 6);
  const std::vector<float> expected = Floats(Call(Start(model, 2), "forward", input));
  mrt_session* session = nullptr;
  mrt_value* result = nullptr;
  FailEachAllocation(
      [&] {
        mrt_value* argument = input.get();
        const mrt_status status = mrt_session_new(model.get(), 2, &session);
        return status == MRT_OK ? mrt_session_call(session, "forward", &argument, 1, &result)
                                : status;
      },
      [&] {
        mrt_value_release(std::exchange(result, nullptr));
        if (session)
          EXPECT_EQ(Floats(Call(Session(session, mrt_session_release), "forward", input)),
                    expected);
      });
}

TEST(Faults, AnyAllocationMayFailWhileAMethodIsCompiled) {
  for (int64_t number = 0, failed = 1; failed != 0; ++number) {
    const Session session = Start(Load("testdata/models/toolbox.ptl"), 1);
    mrt_value* result = nullptr;
    until_failure = number;
    const mrt_status status = mrt_session_call(session.get(), "weight", nullptr, 0, &result);
    failed = until_failure.exchange(-1) < 0 ? 1 : 0;
    ASSERT_EQ(status, failed ? MRT_ERROR_OUT_OF_MEMORY : MRT_OK) << number;
    mrt_value_release(result);
    ASSERT_EQ(mrt_session_call(session.get(), "weight", nullptr, 0, &result), MRT_OK) << number;
    EXPECT_EQ(Floats(Value(result, mrt_value_release)).size(), 6U);
  }
}

TEST_P(Memory, IsFlatOverCallsWithChangingShapes) {
  constexpr int kShapes = 2 * 13 * 17;
  const Session session = Start(Load(GetParam()), 1);
  int64_t settled = 0;
  for (int call = 0; call < 10'000; ++call) {
    Call(session, "forward", Picture(call));
    settled = call < 2 * kShapes ? std::max<int64_t>(settled, live_bytes) : settled;
    ASSERT_LE(live_bytes, settled + settled / 20) << call;
  }
}

TEST_P(Memory, IsFlatOverThreadsThatEachMakeOneCall) {
  const Model model = Load(GetParam());
  const Value input = Picture(0);
  const int64_t before = live_bytes;
  for (int thread = 0; thread < 1000; ++thread)
    std::thread([&] { Call(Start(model, 1), "forward", input); }).join();
  EXPECT_EQ(live_bytes, before);
}

}  // namespace
}  // namespace mrt::testing
