load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "layer",
    cold = [
        "filter.cc",
        "layer.cc",
        "sliding.cc",
        "version_1.cc",
    ],
    cool = ["packed_weights.cc"],
    users = ["//cc/runtime:__pkg__"],
    deps = [
        "//cc/kernels",
        "//cc/ops:storable",
        "//cc/ops/elementwise",
        "//cc/ops/quantized/affine",
        "//cc/ops/shape",
    ],
)
