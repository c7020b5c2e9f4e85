load("//tools/build:unity.bzl", "unity_library")

# Apart from the quantized family, so that the families which it builds on can use it too.
unity_library(
    name = "affine",
    srcs = ["affine.cc"],
    hdrs = ["affine.h"],
    cold = ["affine.cc"],
    visibility = ["//cc/ops:__subpackages__"],
    deps = [
        "//cc/kernels",
        "//cc/ops/engine",
    ],
)
