#include <thread>

#include "cc/testing/models.h"

namespace mrt {
namespace {

constexpr const char* kStream = R"(class M(Module):
  cache : Tensor
  kept : Tensor
  seen : List[int]
  def add(self, n: int) -> Tensor:
    _0 = torch.add_(self.cache, n)
    _1 = torch.append(self.seen, n)
    return torch.add(torch.sum(self.cache), torch.len(self.seen))
  def keep(self, x: Tensor) -> NoneType:
    self.kept = x
    return None
  def renew(self) -> NoneType:
    self.kept = torch.ones([100000])
    return None
  def raise_kept(self) -> Tensor:
    return torch.sum(torch.add_(self.kept, 1))
)";

class Snapshots : public testing::TestWithParam<bool> {
 protected:
  // The same, from source or as a .mrt file.
  static std::shared_ptr<Model> Prepared(const std::shared_ptr<Model>& model) {
    return GetParam() ? Reloaded(model) : model;
  }

  static double Number(Session& session, const char* method, const std::vector<Value>& arguments) {
    return ElementsOf(CallMethod(session, method, arguments).AsTensor())[0];
  }

  static int64_t LiveBytes(Session& session) {
    return session.context().allocator().statistics().live_bytes;
  }

  const std::shared_ptr<Model> model_ = Prepared(LoadSource(
      kStream,
      {{"cache", TensorOf({1}, {0})}, {"kept", TensorOf({1}, {0})}, {"seen", Value::NewList()}}));
  Session session_{model_, 1};
};

INSTANTIATE_TEST_SUITE_P(Compiled, Snapshots, testing::Bool());

TEST_P(Snapshots, RewindAnyNumberOfTimes) {
  const auto start = session_.Save();
  EXPECT_EQ(Number(session_, "add", {10}), 11);
  const auto middle = session_.Save();
  for (int turn = 0; turn < 3; ++turn) {
    EXPECT_EQ(Number(session_, "add", {100}), 112);
    session_.Restore(*start);
    EXPECT_EQ(Number(session_, "add", {5}), 6);
    session_.Restore(*middle);
  }
}

TEST_P(Snapshots, ServeManyThreadsAndOutliveTheirSession) {
  auto origin = std::make_unique<Session>(model_, 1);
  CallMethod(*origin, "renew", {});
  const auto snapshot = origin->Save();
  origin.reset();
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Session fork(model_, 1);
      fork.Restore(*snapshot);
      EXPECT_EQ(Number(fork, "raise_kept", {}), 200'000);
      EXPECT_EQ(Number(fork, "raise_kept", {}), 300'000);
    });
  }
}

TEST_P(Snapshots, ShareBytesUntilAWrite) {
  CallMethod(session_, "renew", {});
  const int64_t held = LiveBytes(session_);
  auto snapshot = session_.Save();
  EXPECT_EQ(LiveBytes(session_), held);  // A copy would have let the original go.

  // Once nothing can go back to them, later snapshots must not keep the first bytes alive.
  Number(session_, "raise_kept", {});
  snapshot = session_.Save();
  EXPECT_LT(LiveBytes(session_), held / 2);
}

TEST_P(Snapshots, DoNotSeeWritesToAStoredArgument) {
  float lent = 1;
  const Tensor borrowed(Storage::Writable({&lent, sizeof lent}), DType::kFloat32, {1}, {1});
  for (const Tensor& argument : {borrowed, TensorOf({1}, {1})}) {
    CallMethod(session_, "keep", {argument});
    const auto snapshot = session_.Save();
    *argument.mutable_data<float>() = 50;
    session_.Restore(*snapshot);
    EXPECT_EQ(Number(session_, "raise_kept", {}), 2);
    EXPECT_EQ(ElementsOf(argument)[0], 50);
  }
}

TEST_P(Snapshots, KeepViewsOfOneTensorTogether) {
  Session session(Prepared(LoadFixture("toolbox.ptl")), 1);
  const auto window = [&] {
    return ElementsOf(
        CallMethod(session, "accumulate", {TensorOf({2}, {1, 2})}).ItemAt(0).AsTensor());
  };
  window();
  const auto snapshot = session.Save();
  EXPECT_EQ(window()[0], 4);
  session.Restore(*snapshot);
  EXPECT_EQ(window()[0], 4);
  EXPECT_ERROR(session_.Restore(*snapshot), kInvalidArgument, "another model");
}

TEST(Snapshot, CarriesAnAttributeThatWasFolded) {
  const auto model = LoadFixture("settings.ptl", {.eval = true});
  Session session(model, 1), fork(model, 1);
  const auto gives = [](Session& each, double first) {
    return Matches(CallMethod(each, "forward", {TensorOf({2}, {1, 2})}),
                   TensorOf({2}, {first, 2 * first}), 1e-4);
  };
  const auto before = session.Save();
  session.SetAttribute("voice.gain", 3);
  fork.Restore(*session.Save());
  session.Restore(*before);
  EXPECT_TRUE(gives(fork, 3));
  EXPECT_TRUE(gives(session, 2));
}

}  // namespace
}  // namespace mrt
