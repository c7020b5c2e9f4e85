load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "audio",
    deps = [
        "//cc/ops/elementwise",
        "//cc/ops/indexing",
        "//cc/ops/nn",
        "//cc/ops/shape",
    ],
)
