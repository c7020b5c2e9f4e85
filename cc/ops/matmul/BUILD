load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "matmul",
    cool = [
        "blocks.cc",
        "epilogue.cc",
        "packed_linear.cc",
        "projection.cc",
    ],
    deps = [
        "//cc/kernels",
        "//cc/ops:equation",
        "//cc/ops/elementwise",
        "//cc/ops/layer",
        "//cc/ops/reduction",
        "//cc/ops/shape",
    ],
)
