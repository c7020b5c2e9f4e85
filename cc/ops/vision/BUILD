load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "vision",
    deps = [
        "//cc/kernels",
        "//cc/ops/creation",
        "//cc/ops/elementwise",
        "//cc/ops/matmul",
        "//cc/ops/nn",
        "//cc/ops/quantized/affine",
        "//cc/ops/shape",
    ],
)
