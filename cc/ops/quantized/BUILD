load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "quantized",
    deps = [
        "//cc/kernels",
        "//cc/ops/convolution",
        "//cc/ops/elementwise",
        "//cc/ops/matmul",
        "//cc/ops/nn",
        "//cc/ops/quantized/affine",
        "//cc/ops/reduction",
        "//cc/ops/shape",
    ],
)
