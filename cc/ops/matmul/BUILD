load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "matmul",
    cool = ["packed_linear.cc"],
    deps = [
        "//cc/kernels",
        "//cc/ops:equation",
        "//cc/ops/elementwise",
        "//cc/ops/layer",
        "//cc/ops/reduction",
        "//cc/ops/shape",
    ],
)
