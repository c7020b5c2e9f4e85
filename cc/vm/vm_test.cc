#include <random>
#include <thread>

#include "cc/testing/models.h"

namespace mrt::vm {
namespace {

// A loop that permutes, repeats and updates its carried values, beside the same in C++.
TEST(Interpreter, CarriedValuesChangeAllAtOnce) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    const size_t from[] = {random() % 4, random() % 4, random() % 4};
    const auto model = LoadSource(
        Concat("class M(Module):\n  def forward(self, a0: str, a1: str, a2: str, n: int) -> str:\n"
               "    for i in range(n):\n      if torch.eq(torch.remainder(i, 2), 0):\n"
               "        a3 = torch.add(a0, str(i))\n      else:\n        a3 = a1\n"
               "      a0, a1, a2 = a",
               from[0], ", a", from[1], ", a", from[2],
               "\n    return torch.add(torch.add(a0, a1), a2)\n"));
    std::vector<std::string> a = {"x", "y", "z", ""};
    for (int i = 0; i < round % 5; ++i) {
      a[3] = i % 2 == 0 ? Concat(a[0], i) : a[1];
      a = {a[from[0]], a[from[1]], a[from[2]], ""};
    }
    ASSERT_EQ(Forward(model, {"x", "y", "z", round % 5}).AsString(), a[0] + a[1] + a[2]);
  }
}

TEST(Interpreter, RecursionCostsNoStackAndIsLimited) {
  const std::string source = R"(class M(Module):
  def forward(self, n: int) -> int:
    if torch.eq(n, 0):
      total = 0
    else:
      total = torch.add(n, (self).forward(torch.sub(n, 1), ))
    return total
)";
  EXPECT_EQ(Forward(LoadSource(source, {}, {.limits = {.call_depth = 200'000}}), {100'000}).AsInt(),
            5'000'050'000);
  Session session(LoadSource(source), 1);
  EXPECT_ERROR(CallMethod(session, "forward", {100'000}), kLimitExceeded, "nested more than 1000");
  EXPECT_EQ(CallMethod(session, "forward", {3}).AsInt(), 6);
}

TEST(Interpreter, AnEndlessLoopEndsAtItsDeadlineOrWhenCancelled) {
  Session session(LoadFixture("toolbox.ptl"), 1);
  session.timeout = std::chrono::milliseconds(10);
  EXPECT_ERROR(CallMethod(session, "count", {INT64_MAX}), kDeadlineExceeded, "time limit");

  session.timeout = {};
  std::atomic<bool> ended = false;
  std::thread canceller([&] {
    while (!ended) session.context().Cancel();
  });
  EXPECT_ERROR(CallMethod(session, "count", {INT64_MAX}), kCancelled, "cancelled");
  ended = true;
  canceller.join();
  EXPECT_EQ(CallMethod(session, "count", {7}).AsInt(), 5);
}

TEST(Interpreter, AValueIsFreedAfterItsLastUse) {
  std::string source = "class M(Module):\n  def forward(self, x: Tensor) -> Tensor:\n";
  for (int i = 0; i < 50; ++i) source += "    x = torch.neg(x)\n";
  Session session(LoadSource(source + "    return x\n"), 1);
  CallMethod(session, "forward", {RandomTensor({1024}, 1)});
  EXPECT_EQ(session.context().allocator().statistics().peak_live_bytes, 2 * 4096);
  EXPECT_EQ(session.context().allocator().statistics().live_bytes, 0);
}

}  // namespace
}  // namespace mrt::vm
