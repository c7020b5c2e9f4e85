#include <random>

#include "cc/testing/models.h"
#include "cc/testing/stack.h"

namespace mrt::ir {
namespace {

constexpr int64_t kModulus = 1'000'003;

// Branches inside one another, with work before and after each, and values that cross levels.
class RandomChain {
 public:
  RandomChain(uint32_t seed, int depth) {
    std::mt19937 random(seed);
    for (int level = 0; level < depth; ++level)
      levels_.push_back(
          {random() % 2 == 0, random() % 8 == 0, static_cast<int>(random() % (level + 1))});
  }

  std::string Source() const {
    std::string opening = "class M(Module):\n  def forward(self, n: int) -> int:\n    sum = 0\n";
    std::vector<std::string> closings;
    for (int i = 0; i < std::ssize(levels_); ++i) {
      const Level& level = levels_[i];
      const std::string at(4 + i, ' ');
      const std::string leaf = Concat(at, " sum = torch.add(sum, 1000)\n");
      opening += Concat(at, "v", i, " = torch.add(sum, ", i, ")\n");
      if (level.loops) {
        opening += Concat(at, "for k in range(2):\n", at, " if torch.eq(k, 1):\n", at,
                          "  sum = torch.add(sum, v", level.uses, ")\n", at,
                          "sum = torch.remainder(sum, ", kModulus, ")\n");
      }
      opening += level.goes_on_in_else
                     ? Concat(at, "if torch.eq(n, ", i, "):\n", leaf, at, "else:\n")
                     : Concat(at, "if torch.ne(n, ", i, "):\n");
      closings.push_back(Concat(level.goes_on_in_else ? "" : Concat(at, "else:\n", leaf), at,
                                "sum = torch.remainder(torch.add(torch.mul(sum, 3), v", level.uses,
                                "), ", kModulus, ")\n"));
    }
    std::reverse(closings.begin(), closings.end());
    return Concat(opening, std::string(4 + levels_.size(), ' '), "pass\n", Join(closings, ""),
                  "    return sum\n");
  }

  int64_t Result(int n) const {
    int64_t sum = 0;
    std::vector<int64_t> values;
    for (int i = 0; i < std::ssize(levels_) && i <= n; ++i) {
      values.push_back(sum + i);
      if (levels_[i].loops) sum = (sum + values[levels_[i].uses]) % kModulus;
      if (i == n) sum += 1000;
    }
    for (size_t i = values.size(); i-- > 0;) sum = (3 * sum + values[levels_[i].uses]) % kModulus;
    return sum;
  }

 private:
  struct Level {
    bool goes_on_in_else;
    bool loops;
    int uses;
  };

  std::vector<Level> levels_;
};

TEST(Branches, AnyDepthKeepsItsMeaningOnASmallStack) {
  OnSmallStack([] {
    for (const int depth : {1, 49, 50, 51, 52, 130, 1500}) {
      const RandomChain chain(depth, depth);
      const auto model = LoadSource(chain.Source());
      for (const auto& form : {model, Reloaded(model)}) {
        for (const int n : {0, 48, 50, 51, depth / 2, depth - 1, depth})
          EXPECT_EQ(Forward(form, {n}).AsInt(), chain.Result(n)) << depth << " " << n;
      }
    }
  });
}

TEST(Branches, AChainOfEarlyReturnsRunsAsBytecodeAndAsSource) {
  for (const bool prefer_source : {false, true}) {
    const auto model = LoadFixture("chain.ptl", {.prefer_source = prefer_source});
    for (const int k : {0, 49, 50, 51, 299}) EXPECT_EQ(Forward(model, {k}).AsInt(), k * k);
    EXPECT_EQ(Forward(model, {300}).AsInt(), -1);
  }
}

}  // namespace
}  // namespace mrt::ir
