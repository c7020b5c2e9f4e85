load("//tools/build:layer.bzl", "layer")

layer(
    name = "npy",
    visibility = [
        "//cc/formats:__subpackages__",
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/formats/stored",
        "//cc/formats/zip",
    ],
)
