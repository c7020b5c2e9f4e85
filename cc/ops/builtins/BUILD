load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "builtins",
    deps = [
        "//cc/ops/elementwise",
        "//cc/ops/shape",
    ],
)
