load("//tools/build:unity.bzl", "unity_library")

unity_library(
    name = "kernels",
    srcs = glob(["*.cc"]),
    # google-benchmark is installed for the host alone.
    target_compatible_with = ["@platforms//cpu:x86_64"],
    visibility = ["//benchmarks:__pkg__"],
    deps = [
        "//cc/kernels",
        "//cc/ops/convolution",
        "//cc/ops/quantized",
        "@testing_tools//:benchmark",
    ],
    alwayslink = True,
)
