load("//tools/build:layer.bzl", "layer")

layer(
    name = "convert",
    cold = ["*.cc"],
    test_deps = ["//cc/testing:models"],
    visibility = [
        "//benchmarks:__subpackages__",
        "//c_api:__pkg__",
        "//cc/fuzz:__pkg__",
        "//cc/runtime/linked:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/formats/megengine/writer",
        "//cc/formats/native",
        "//cc/ops:call",
        "//cc/ops/copy",
        "//cc/ops/small",
        "//cc/passes",
        "//cc/passes/decompose",
        "//cc/runtime",
        "//cc/vm",
    ],
)
