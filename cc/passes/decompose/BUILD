load("//tools/build:layer.bzl", "layer")

layer(
    name = "decompose",
    cold = ["*.cc"],
    visibility = ["//cc/convert:__pkg__"],
    deps = [
        "//cc/ops:equation",
        "//cc/passes",
    ],
)
