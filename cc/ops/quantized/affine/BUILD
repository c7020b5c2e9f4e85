load("@rules_cc//cc:defs.bzl", "cc_library")

# Apart from the quantized family, so that the families which it builds on can use it too.
cc_library(
    name = "affine",
    srcs = ["affine.cc"],
    hdrs = ["affine.h"],
    visibility = ["//cc/ops:__subpackages__"],
    deps = [
        "//cc/kernels",
        "//cc/ops/engine",
    ],
)
