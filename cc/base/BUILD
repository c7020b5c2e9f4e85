load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

cc_library(
    name = "base",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//benchmarks:__pkg__",
        "//c_api:__pkg__",
        "//cc:__subpackages__",
        "//tools/mrt:__pkg__",
    ],
)

cc_test(
    name = "base_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":base",
        "//cc/testing:errors",
    ],
)
