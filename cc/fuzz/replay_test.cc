#include <gtest/gtest.h>

#include "cc/base/platform.h"
#include "cc/fuzz/target.h"
#include "cc/testing/stack.h"

namespace mrt::fuzz {
namespace {

// Seeds that are refused would let the fuzzer see nothing but the first check.
TEST(Fuzz, EachTargetAcceptsItsSeeds) {
  for (const Target& target : Targets()) {
    const std::vector<std::string> seeds = target.seeds();
    size_t accepted = 0;
    OnSmallStack([&] {
      for (const std::string& seed : seeds) accepted += fuzz::Run(target, seed) ? 1 : 0;
    });
    EXPECT_GT(2 * accepted, seeds.size()) << target.name;
  }
}

// Each of these once crashed, hung or leaked. Most show only under --config=asan.
TEST(Fuzz, PastFindingsStayMended) {
  size_t replayed = 0;
  const std::vector<std::string> findings = FilesIn("testdata/findings");
  for (const Target& target : Targets()) {
    for (const std::string& path : findings) {
      if (!path.starts_with(Concat("testdata/findings/", target.name, "-"))) continue;
      OnSmallStack([&] { fuzz::Run(target, MapFile(path).view()); });
      ++replayed;
    }
  }
  EXPECT_EQ(replayed, findings.size());
  EXPECT_GT(replayed, 0U);
}

}  // namespace
}  // namespace mrt::fuzz
