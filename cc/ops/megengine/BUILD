load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "megengine",
    deps = [
        "//cc/ops/indexing",
        "//cc/ops/quantized/affine",
        "//cc/ops/shape",
        "//cc/ops/vision",
    ],
)
