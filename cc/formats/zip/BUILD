load("//tools/build:layer.bzl", "layer")

layer(
    name = "zip",
    visibility = [
        "//cc/formats:__subpackages__",
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/base",
        "//cc/formats/stored",
        "@zlib",
    ],
)
