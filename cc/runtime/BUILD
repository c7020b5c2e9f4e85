load("//tools/build:layer.bzl", "layer")

layer(
    name = "runtime",
    cold = ["*.cc"],
    test_deps = [
        "//cc/testing:exported",
        "//cc/testing:models",
        "//cc/testing:stack",
    ],
    visibility = [
        "//benchmarks:__subpackages__",
        "//c_api:__pkg__",
        "//cc/convert:__pkg__",
        "//cc/fuzz:__pkg__",
        "//cc/runtime/linked:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/formats",
        "//cc/formats/archive",
        "//cc/formats/npy",
        "//cc/ops/copy",
        "//cc/ops/layer",
        "//cc/ops/small",
        "//cc/passes",
        "//cc/vm",
    ],
)
