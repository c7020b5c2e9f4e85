load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "builtins",
    cold = ["printing.cc"],
    deps = [
        "//cc/ops/elementwise",
        "//cc/ops/shape",
    ],
)
