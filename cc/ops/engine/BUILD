load("//tools/build:layer.bzl", "layer")

layer(
    name = "engine",
    cool = [
        "map.cc",
        "operand.cc",
    ],
    test_deps = ["//cc/testing:operators"],
    test_size = "small",
    visibility = ["//cc/ops:__subpackages__"],
    deps = [
        "//cc/kernels",
        "//cc/ops:define",
        "//cc/ops/copy",
    ],
)
