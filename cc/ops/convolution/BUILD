load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "convolution",
    deps = [
        "//cc/kernels",
        "//cc/ops/elementwise",
        "//cc/ops/matmul",
        "//cc/ops/shape",
    ],
)
