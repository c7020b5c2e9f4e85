load("//tools/build:layer.bzl", "layer")

layer(
    name = "writer",
    cold = ["*.cc"],
    test_deps = ["//cc/testing:megengine"],
    visibility = ["//cc/convert:__pkg__"],
    deps = [
        "//cc/formats/megengine",
        "//cc/formats/pickle",
    ],
)
