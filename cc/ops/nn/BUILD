load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "nn",
    cool = [
        "pixel_norms.cc",
        "recurrent.cc",
    ],
    deps = [
        "//cc/kernels",
        "//cc/ops/convolution",
        "//cc/ops/creation",
        "//cc/ops/elementwise",
        "//cc/ops/indexing",
        "//cc/ops/matmul",
        "//cc/ops/reduction",
        "//cc/ops/shape",
    ],
)
