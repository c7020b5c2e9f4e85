load("//tools/build:layer.bzl", "layer")

layer(
    name = "stored",
    visibility = ["//cc/formats:__subpackages__"],
    deps = ["//cc/core"],
)
