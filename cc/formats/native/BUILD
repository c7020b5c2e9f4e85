load("//tools/build:flatbuffer.bzl", "flatbuffer_library")
load("//tools/build:layer.bzl", "layer")

flatbuffer_library(
    name = "wire",
    schema = "native.fbs",
)

layer(
    name = "native",
    cold = ["*.cc"],
    test_deps = ["//cc/testing:models"],
    visibility = [
        "//cc/convert:__pkg__",
        "//cc/formats:__pkg__",
    ],
    deps = [
        ":wire",
        "//cc/formats/stored",
        "//cc/ir",
        "//cc/ops:storable",
    ],
)
