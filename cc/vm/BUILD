load("//tools/build:layer.bzl", "layer")

layer(
    name = "vm",
    cold = ["lower.cc"],
    cool = ["containers.cc"],
    test_deps = ["//cc/testing:models"],
    visibility = [
        "//cc/convert:__pkg__",
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/ir",
        "//cc/ops:call",
    ],
)
