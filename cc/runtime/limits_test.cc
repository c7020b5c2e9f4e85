#include "cc/ir/printer.h"
#include "cc/runtime/value_files.h"
#include "cc/testing/models.h"
#include "cc/testing/stack.h"
#include "cc/vm/containers.h"

namespace mrt {
namespace {

// The body of `forward(self, n: int) -> Any`.
std::shared_ptr<Model> LoadBody(const std::string& body, const LoadOptions& options = {}) {
  return LoadSource("class M(Module):\n  kept : Any\n  def forward(self, n: int) -> Any:\n" + body,
                    {{"kept", {}}}, options);
}

TEST(Limits, ListsAndStringsCountAgainstTheBudgetInSum) {
  for (const char* growth :
       {"_0 = torch.append(all, torch.slice(row))",
        "_0 = torch.append(all, torch.add(text, str(i)))", "self.kept = (self.kept, i)"}) {
    const auto model = LoadBody(Concat("    all = annotate(List[Any], [])\n"
                                       "    row = torch.mul([n], 1000)\n"
                                       "    text = torch.zfill(str(n), 1000)\n"
                                       "    for i in range(n):\n      ",
                                       growth, "\n    return torch.len(all)\n"),
                                {.limits = {.session_memory = 1 << 20}});
    Session session(model, 1);
    EXPECT_ERROR(CallMethod(session, "forward", {1'000'000'000}), kLimitExceeded, "memory budget")
        << growth;
    session.Reset();
    EXPECT_NO_THROW(CallMethod(session, "forward", {10}));
  }
}

TEST(Limits, TensorsGetOnlyWhatListsLeave) {
  const auto model = LoadBody(
      "    self.kept = torch.mul([n], n)\n"
      "    return torch.numel(torch.zeros([torch.add(n, 100000)]))\n",
      {.limits = {.session_memory = 1 << 20}});
  Session session(model, 1);
  const int64_t items = 600'000 / sizeof(Value);
  EXPECT_ERROR(CallMethod(session, "forward", {items}), kLimitExceeded, "memory budget");
  EXPECT_EQ(CallMethod(session, "forward", {1}).AsInt(), 100'001);
}

TEST(Limits, ASetStateWithFewButSlowStepsIsStopped) {
  const std::string source =
      "class M(Module):\n  def __setstate__(self, state: Any) -> NoneType:\n"
      "    x = torch.zeros([256, 256])\n"
      "    while True:\n      x = torch.mm(x, x)\n    return None\n";
  EXPECT_ERROR(LoadSource(source, {}, {.limits = {.load_milliseconds = 20}}), kLimitExceeded,
               "time limit of a load");
}

TEST(Limits, FoldingDependsOnWorkAndNotOnTheClock) {
  for (const int64_t milliseconds : {int64_t{0}, INT64_MAX}) {
    const auto folds = [&](std::string_view size) {
      const auto model =
          LoadBody(Concat("    return torch.mul(torch.sum(torch.expand(torch.ones([1]), [", size,
                          "])), n)\n"),
                   {.limits = {.load_milliseconds = milliseconds}});
      const std::string code = ir::Print(model->MethodCode("forward").function);
      return code.find("aten::sum") == std::string::npos;
    };
    EXPECT_TRUE(folds("3"));
    EXPECT_FALSE(folds("100000000000"));
  }
}

TEST(Limits, WhatIsDroppedAgainDoesNotCount) {
  const auto model =
      LoadBody("    for i in range(n):\n      self.kept = torch.mul([i], 1000)\n    return n\n",
               {.limits = {.session_memory = 1 << 20}});
  EXPECT_EQ(Forward(model, {2000}).AsInt(), 2000);
}

TEST(Limits, NothingCanBeMadeToHoldItself) {
  const std::string start = "    a = annotate(List[Any], [n])\n";
  for (const char* cycle :
       {"_0 = torch.append(a, a)", "torch.extend(a, annotate(List[Any], [(n, a)]))",
        "_0 = torch._set_item(a, 0, {\"k\": a})", "self.kept = [self]"}) {
    EXPECT_ERROR(Forward(LoadBody(Concat(start, "    ", cycle, "\n    return a\n")), {1}),
                 kUnsupported, "cannot be made to hold itself")
        << cycle;
  }
  EXPECT_TRUE(Matches(Forward(LoadBody(start + "    torch.extend(a, a)\n    return a\n"), {1}),
                      Value::NewList({1, 1})));
}

TEST(Limits, RandomStoresAreRefusedJustWhenTheyCloseACycle) {
  constexpr int kLists = 12;
  std::mt19937 random(1);
  std::vector<Value> lists;
  lists.reserve(kLists);
  for (int i = 0; i < kLists; ++i) lists.push_back(Value::NewList());
  for (int step = 0; step < 5000; ++step) {
    const Value &target = lists[random() % kLists], &stored = lists[random() % kLists];
    vm::Walk walk;
    walk.Add({&stored, 1});
    bool closes = false;
    while (const Value* part = walk.Next()) closes |= part->identity() == target.identity();
    if (closes) {
      EXPECT_ERROR(vm::RefuseCycle(target, {&stored, 1}), kUnsupported, "hold itself");
    } else {
      vm::RefuseCycle(target, {&stored, 1});
      target.AsList().mutable_items().push_back(stored);
    }
    if (step % 3 == 0) lists[random() % kLists].AsList().mutable_items().clear();
  }
}

// Each flag is found to change only once the one before it has been.
TEST(Limits, StateIsFoundHoweverManyRoundsItTakes) {
  constexpr int kFlags = 40;
  std::string members = "class M(Module):\n  spans : List[Tuple[int, int]]\n", body;
  Attributes attributes = {{"spans", Value::NewList()}};
  for (int i = kFlags; i >= 0; --i) {
    members += Concat("  f", i, " : bool\n");
    attributes.emplace_back(Concat("f", i), i == 0);
    if (i < kFlags) body += Concat("    if self.f", i, ":\n      self.f", i + 1, " = True\n");
  }
  Session session(LoadSource(Concat(members, "  def forward(self) -> bool:\n", body,
                                    "    _0 = torch.append(self.spans, (1, 2))\n    return self.f",
                                    kFlags, "\n"),
                             attributes),
                  1);
  for (int call = 1; call <= kFlags; ++call)
    EXPECT_EQ(CallMethod(session, "forward", {}).AsBool(), call == kFlags);
}

TEST(Limits, KeptResultsHoldLittleMoreThanTheyShow) {
  constexpr int64_t kFloats = 1 << 16, kKept = 20;
  for (const char* result : {"torch.neg(small)", "torch.slice(torch.neg(big), 0, 0, n)"}) {
    Session session(LoadBody(Concat("    big = torch.ones([torch.mul(n, 6)])\n"
                                    "    small = torch.sum(torch.view(big, [6, n]), [0])\n"
                                    "    return ",
                                    result, "\n")),
                    1);
    std::vector<Value> kept;
    kept.reserve(kKept);
    for (int i = 0; i < kKept; ++i) kept.push_back(CallMethod(session, "forward", {kFloats}));
    EXPECT_LE(session.context().allocator().statistics().live_bytes, kKept * kFloats * 5) << result;
  }
}

TEST(Limits, TheDeepestValuesFitASmallStack) {
  OnSmallStack([] {
    const auto nest = LoadBody(
        "    for i in range(n):\n      self.kept = [self.kept]\n    return (self.kept, "
        "str(self.kept))\n");
    const Value deep = Forward(nest, {kMaxNesting - 3}).ItemAt(0);
    std::string file;
    SaveValue(deep, ValueFormat::kTorch, [&](std::string_view bytes) { file += bytes; });
    const auto holder = LoadSource(
        "class M(Module):\n  deep : Any\n  def forward(self) -> Any:\n    return self.deep\n",
        {{"deep", LoadValue(Bytes::CopyOf(file))}});
    EXPECT_TRUE(Matches(Forward(Reloaded(holder), {}), deep));
    EXPECT_ERROR(Forward(nest, {5000}), kLimitExceeded, "nested more than");
  });
}

TEST(Limits, TheDeepestCodeFitsASmallStack) {
  // Each function opens 30 branches before it calls the next.
  const auto nested = [](int functions) {
    std::string source = "def f0(n: int) -> int:\n  return torch.neg(n)\n";
    for (int f = 1; f <= functions; ++f) {
      source += Concat("def f", f, "(n: int) -> int:\n  r = 0\n");
      for (int level = 1; level <= 30; ++level)
        source += Concat(std::string(2 * level, ' '), "if torch.gt(n, ", level, "):\n");
      source += Concat(std::string(62, ' '), "r = __torch__.f", f - 1, "(n)\n  return r\n");
    }
    return LoadSource(Concat(
        source, "class M(Module):\n  def forward(self, n: int) -> int:\n    return __torch__.f",
        functions, "(n)\n"));
  };
  OnSmallStack([&] {
    const auto model = Reloaded(nested(6));
    EXPECT_EQ(Forward(model, {100}).AsInt(), -100);
    EXPECT_FALSE(ir::Print(model->MethodCode("forward").function).empty());
    EXPECT_ERROR(nested(7), kLimitExceeded, "nested more than");
  });
}

}  // namespace
}  // namespace mrt
