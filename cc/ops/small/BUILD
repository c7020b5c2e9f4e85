load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "small",
    cold = ["weight_only.cc"],
    cool = [
        "lossless.cc",
        "small_layer.cc",
    ],
    users = [
        "//cc/convert:__pkg__",
        "//cc/runtime:__pkg__",
    ],
    deps = [
        "//cc/kernels",
        "//cc/ops/elementwise",
        "//cc/ops/layer",
        "//cc/ops/matmul",
        "//cc/ops/shape",
    ],
)
