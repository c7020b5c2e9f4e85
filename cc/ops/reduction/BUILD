load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "reduction",
    deps = [
        "//cc/kernels",
        "//cc/ops/elementwise",
        "//cc/ops/quantized/affine",
        "//cc/ops/shape",
    ],
)
