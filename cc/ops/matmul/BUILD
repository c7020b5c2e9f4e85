load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "matmul",
    cold = ["epilogue.cc"],
    cool = [
        "blocks.cc",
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
