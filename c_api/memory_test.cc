// Replaces operator new, to count what is alive and to make allocations fail.
#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <functional>
#include <new>
#include <thread>

#include "c_api/testing.h"

namespace {

std::atomic<int64_t> live_bytes = 0;
// While armed, the allocations whose numbers lie in [first_failing, end_of_failing) fail.
std::atomic<bool> is_armed = false;
std::atomic<int64_t> next_number, first_failing, end_of_failing;

bool MustFail() {
  if (!is_armed) return false;
  const int64_t number = next_number++;
  return number >= first_failing && number < end_of_failing;
}

void* Allocate(size_t size, size_t alignment) {
  void* memory = nullptr;
  if (MustFail() || posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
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

// A lasting shortage also fails whatever is allocated to recover from the first failure.
enum class Shortage { kPassing, kLasting };

// Fails allocation `number` of the action, and returns whether it made that many.
bool RunsShort(int64_t number, Shortage shortage, const std::function<mrt_status()>& action) {
  next_number = 0;
  first_failing = number;
  end_of_failing = shortage == Shortage::kLasting ? INT64_MAX : number + 1;
  is_armed = true;
  const mrt_status status = action();
  is_armed = false;
  const bool failed = next_number > number;
  EXPECT_EQ(status, failed ? MRT_ERROR_OUT_OF_MEMORY : MRT_OK)
      << "at allocation " << number << ": " << mrt_last_error();
  return failed;
}

// Fails the first allocation of `action`, then the second, and so on until it needs no more.
// `afterwards` releases what the action made, and may check that the rest still works.
void FailEachAllocation(const std::function<mrt_status()>& action,
                        const std::function<void()>& afterwards) {
  for (int64_t number = 0;; ++number) {
    for (const Shortage shortage : {Shortage::kPassing, Shortage::kLasting}) {
      const int64_t before = live_bytes;
      const bool failed = RunsShort(number, shortage, action);
      afterwards();
      ASSERT_FALSE(::testing::Test::HasFailure());
      ASSERT_EQ(live_bytes, before) << "after failing allocation " << number;
      if (failed) continue;
      EXPECT_GT(number, 0);
      return;
    }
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
                           "testdata/megengine/pair.mge", "testdata/exported/2.14.1/guarded.pt2",
                           "testdata/exported/2.8.0/programs.pt2"}) {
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
  for (const Shortage shortage : {Shortage::kPassing, Shortage::kLasting}) {
    bool failed = true;
    for (int64_t number = 0; failed && !HasFailure(); ++number) {
      const Session session = Start(Load("testdata/models/toolbox.ptl"), 1);
      mrt_value* result = nullptr;
      const auto call = [&] {
        return mrt_session_call(session.get(), "weight", nullptr, 0, &result);
      };
      failed = RunsShort(number, shortage, call);
      mrt_value_release(result);
      ASSERT_EQ(call(), MRT_OK) << number;
      EXPECT_EQ(Floats(Value(result, mrt_value_release)).size(), 6U);
    }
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
