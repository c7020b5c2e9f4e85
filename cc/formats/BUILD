load("//tools/build:layer.bzl", "layer")

layer(
    name = "formats",
    cold = ["*.cc"],
    visibility = [
        "//cc/runtime:__pkg__",
        "//tools/selection:__pkg__",
    ],
    deps = [
        # do not sort: the linker keeps the first copy of a template, and native's are the smallest.
        "//cc/formats/native",
        "//cc/formats/bytecode",
        "//cc/formats/megengine",
        "//cc/formats/pt2",
        "//cc/formats/ptmf",
        "//cc/formats/torchscript",
    ],
)
