load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "creation",
    deps = [
        "//cc/kernels",
        "//cc/ops/elementwise",
        "//cc/ops/shape",
    ],
)
