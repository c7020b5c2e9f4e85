load("//tools/build:layer.bzl", "layer")

layer(
    name = "runtime",
    test_deps = ["//cc/testing:models"],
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
