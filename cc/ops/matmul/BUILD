load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "matmul",
    cool = [
        "packed_linear.cc",
        "packed_weights.cc",
    ],
    deps = [
        "//cc/kernels",
        "//cc/ops:storable",
        "//cc/ops/elementwise",
        "//cc/ops/reduction",
        "//cc/ops/shape",
    ],
)
