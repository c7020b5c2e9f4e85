load("//tools/build:layer.bzl", "layer")

layer(
    name = "ir",
    cold = ["*.cc"],
    test_deps = [
        "//cc/testing:models",
        "//cc/testing:stack",
    ],
    visibility = [
        "//cc/formats:__subpackages__",
        "//cc/passes:__pkg__",
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
        "//cc/vm:__pkg__",
    ],
    deps = ["//cc/ops:operator"],
)
