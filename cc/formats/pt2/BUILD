load("//tools/build:layer.bzl", "layer")

layer(
    name = "pt2",
    cold = ["*.cc"],
    test_deps = [
        "//cc/testing:exported",
        "//cc/testing:stack",
    ],
    visibility = ["//cc/formats:__pkg__"],
    deps = [
        "//cc/formats/archive",
        "//cc/formats/pickle",
        "//cc/formats/stored",
        "//cc/formats/zip",
        "//cc/ir",
    ],
)
