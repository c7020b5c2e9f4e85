load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "matmul",
    deps = [
        "//cc/kernels",
        "//cc/ops:storable",
        "//cc/ops/elementwise",
        "//cc/ops/reduction",
        "//cc/ops/shape",
    ],
)
