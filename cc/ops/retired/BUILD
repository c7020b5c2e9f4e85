load("//cc/ops:operators.bzl", "operator_family")

# Operators that PyTorch has removed, and that files from earlier releases call.
operator_family(
    name = "retired",
    cool = glob(["*.cc"]),
    deps = [
        "//cc/ops/linalg",
        "//cc/ops/reduction",
        "//cc/ops/shape",
        "//cc/ops/spectral",
    ],
)
