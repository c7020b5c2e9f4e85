load("//tools/build:flatbuffer.bzl", "flatbuffer_library")
load("//tools/build:layer.bzl", "layer")

flatbuffer_library(
    name = "wire",
    schema = "ptmf.fbs",
)

layer(
    name = "ptmf",
    visibility = ["//cc/formats:__pkg__"],
    deps = [
        ":wire",
        "//cc/formats/archive",
        "//cc/formats/bytecode",
        "//cc/formats/stored",
    ],
)
