load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "pooling",
    cool = [
        "average.cc",
        "regions.cc",
    ],
    deps = [
        "//cc/kernels",
        "//cc/ops/convolution",
        "//cc/ops/quantized/affine",
        "//cc/ops/shape",
    ],
)
