#include "cc/formats/pt2/json.h"

#include <cmath>

#include "cc/testing/errors.h"

namespace mrt::pt2 {
namespace {

TEST(Json, ReadsWhatPythonWrites) {
  const JsonDocument document(R"({"a": [1, -9223372036854775808, 9223372036854775807, [], {}],
      "b": {"x": [[2]]}, "c": null, "d": true, "e": [1e-05, 3, "-Infinity", NaN],
      "f": "q\"\\\n\u00f6\u20ac\ud83d\ude00\\"} and no more)");
  const Json root = document.root();
  const std::vector<Json> a = root["a"].Items(), e = root["e"].Items();
  ASSERT_EQ(a.size(), 5U);
  EXPECT_EQ(a[1].Int(), INT64_MIN);
  EXPECT_EQ(a[2].Int(), INT64_MAX);
  EXPECT_TRUE(a[3].Items().empty() && a[4].Members().empty());
  EXPECT_EQ(root["b"].Choice().key.Name(), "x");
  EXPECT_FALSE(root.Find("c") || root.Find("x"));
  EXPECT_TRUE(root["d"].Bool());
  EXPECT_EQ(e[0].Float(), 1e-5);
  EXPECT_EQ(e[1].Float(), 3);
  EXPECT_EQ(e[2].Float(), -INFINITY);
  EXPECT_TRUE(std::isnan(e[3].Float()));
  EXPECT_EQ(root["f"].Text(), "q\"\\\nö€😀\\");
}

TEST(Json, SaysWhereItIsWrong) {
  for (const char* text : {"", "[1,]", "[1 2]", "{\"a\" 1}", "{1: 2}", "\"a\\\"", "[[]", "[}"})
    EXPECT_ERROR(JsonDocument(text), kInvalidArgument, "not JSON at byte") << text;
  EXPECT_ERROR(JsonDocument(std::string(100'000, '[')), kLimitExceeded, "nested");

  const JsonDocument document(R"({"big": 9223372036854775808, "cut": "\u12"})");
  const Json root = document.root();
  EXPECT_ERROR(root["big"].Int(), kInvalidArgument, "integer of 64 bits at byte 8");
  EXPECT_ERROR(root["big"].Items(), kInvalidArgument, "an array");
  EXPECT_ERROR(root["cut"].Text(), kInvalidArgument, "broken escape");
  EXPECT_ERROR(root["other"], kInvalidArgument, "lacks other");
  EXPECT_ERROR(root.Choice(), kInvalidArgument, "one key");
}

}  // namespace
}  // namespace mrt::pt2
