load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "builtins",
    cold = ["printing.cc"],
    cool = ["formatting.cc"],
    deps = [
        "//cc/ops/elementwise",
        "//cc/ops/shape",
    ],
)
