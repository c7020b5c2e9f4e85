load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "shape",
    cool = [
        "channel_scales.cc",
        "copying.cc",
        "reshaping.cc",
        "views.cc",
    ],
    deps = ["//cc/kernels"],
)
