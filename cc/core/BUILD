load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

cc_library(
    name = "core",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//cc/formats:__subpackages__",
        "//cc/ir:__pkg__",
        "//cc/ops:__subpackages__",
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = ["//cc/base"],
)

cc_test(
    name = "core_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":core",
        "//cc/testing:errors",
    ],
)
