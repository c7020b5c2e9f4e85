load("//tools/build:layer.bzl", "layer")

layer(
    name = "copy",
    cool = [
        "copy.cc",
        "strided_loop.cc",
    ],
    test_deps = ["//cc/testing:operators"],
    test_size = "small",
    visibility = ["//cc:__subpackages__"],
    deps = [
        "//cc/kernels",
        "//cc/ops:context",
    ],
)
