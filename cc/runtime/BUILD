load("//tools/build:layer.bzl", "layer")

layer(
    name = "runtime",
    visibility = [
        "//benchmarks:__subpackages__",
        "//c_api:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/formats/bytecode",
        "//cc/formats/npy",
        "//cc/formats/ptmf",
        "//cc/formats/torchscript",
        "//cc/passes",
        "//cc/vm",
    ],
)
