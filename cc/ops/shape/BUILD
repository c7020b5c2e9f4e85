load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "shape",
    cool = [
        "reshaping.cc",
        "views.cc",
    ],
    deps = ["//cc/kernels"],
)
