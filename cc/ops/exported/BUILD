load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "exported",
    cool = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    deps = [
        "//cc/ops/elementwise",
        "//cc/ops/matmul",
        "//cc/ops/reduction",
        "//cc/ops/shape",
        "//cc/ops/spectral",
    ],
)
