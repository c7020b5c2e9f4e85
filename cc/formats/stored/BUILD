load("//tools/build:layer.bzl", "layer")

layer(
    name = "stored",
    cold = ["*.cc"],
    visibility = ["//cc/formats:__subpackages__"],
    deps = [
        "//cc/core",
        "@zlib",
    ],
)
