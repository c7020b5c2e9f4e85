load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "pooling",
    cold = ["average.cc"],
    cool = ["regions.cc"],
    deps = [
        "//cc/kernels",
        "//cc/ops/convolution",
        "//cc/ops/quantized/affine",
        "//cc/ops/shape",
    ],
)
