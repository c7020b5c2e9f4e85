load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "spectral",
    cool = [
        "row_transforms.cc",
        "short_time.cc",
        "transforms.cc",
    ],
    deps = [
        "//cc/kernels",
        "//cc/ops/elementwise",
        "//cc/ops/shape",
    ],
)
