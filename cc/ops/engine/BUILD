load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

cc_library(
    name = "engine",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//cc/ops:__subpackages__"],
    deps = [
        "//cc/ops:context",
        "//cc/ops:define",
    ],
)

cc_test(
    name = "engine_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":engine",
        "//cc/testing:operators",
    ],
)
