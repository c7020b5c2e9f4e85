load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "linalg",
    # Scalar code is a third of the size, and rounds the same way on every CPU.
    copts = ["-DEIGEN_DONT_VECTORIZE"],
    deps = [
        "//cc/ops/elementwise",
        "//cc/ops/matmul",
        "//cc/ops/reduction",
        "//cc/ops/shape",
        "@eigen",
    ],
)
