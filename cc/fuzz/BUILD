load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("//tools/build:unity.bzl", "unity_library")

package(default_testonly = True)

unity_library(
    name = "targets",
    srcs = [
        "arguments.cc",
        "media.cc",
        "models.cc",
        "operators.cc",
        "parsers.cc",
        "target.cc",
    ],
    hdrs = glob(["*.h"]),
    data = [
        "//testdata:exported",
        "//testdata:inputs",
        "//testdata:megengine",
        "//testdata:models",
        "//testdata:mrt",
    ],
    deps = [
        "//c_api:everything",
        "//cc/convert",
        "//cc/image",
        "//cc/runtime",
        "//tools/mrt/media",
        "@testing_tools//:fuzzed_data",
    ],
)

# Needs --config=asan, which instruments the code. cc/fuzz/run builds and starts it.
cc_binary(
    name = "fuzzer",
    srcs = ["fuzzer.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [":targets"],
)

cc_test(
    name = "replay_test",
    srcs = ["replay_test.cc"],
    data = ["//testdata:findings"],
    deps = [
        ":targets",
        "//cc/testing:stack",
    ],
)
