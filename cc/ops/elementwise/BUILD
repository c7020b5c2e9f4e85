load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "elementwise",
    deps = [
        "//cc/kernels",
        "//cc/ops/quantized/affine",
    ],
)
