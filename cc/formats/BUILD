load("//tools/build:layer.bzl", "layer")

layer(
    name = "formats",
    cold = ["*.cc"],
    visibility = [
        "//cc/runtime:__pkg__",
        "//tools/selection:__pkg__",
    ],
    deps = [
        "//cc/formats/bytecode",
        "//cc/formats/megengine",
        "//cc/formats/native",
        "//cc/formats/ptmf",
        "//cc/formats/torchscript",
    ],
)
