load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "goldens_test",
    size = "small",
    srcs = ["goldens_test.cc"],
    data = ["operators.jsonl"],
    deps = [
        "//cc/testing:operators",
        "@nlohmann_json",
    ],
)
