load("//tools/build:layer.bzl", "layer")

layer(
    name = "archive",
    visibility = [
        "//cc/formats:__subpackages__",
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/formats/pickle",
        "//cc/formats/stored",
        "//cc/formats/zip",
    ],
)
