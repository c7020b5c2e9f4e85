load("//tools/build:layer.bzl", "layer")

layer(
    name = "core",
    cold = [
        "rebuild.cc",
        "type.cc",
    ],
    cool = [
        "containers.cc",
        "scalar.cc",
        "storage.cc",
        "value.cc",
    ],
    test_size = "small",
    visibility = [
        "//cc/formats:__subpackages__",
        "//cc/image:__pkg__",
        "//cc/ir:__pkg__",
        "//cc/ops:__subpackages__",
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = ["//cc/base"],
)
