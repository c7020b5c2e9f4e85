load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "indexing",
    deps = [
        "//cc/kernels",
        "//cc/ops/elementwise",
        "//cc/ops/shape",
    ],
)
