load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "releases_test",
    srcs = ["releases_test.cc"],
    data = glob(["*/*"]),
    deps = ["//cc/testing:models"],
)
