load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "convolution",
    cool = [
        "chain.cc",
        "channels_last.cc",
        "exactness.cc",
        "gate.cc",
        "packed_convolution.cc",
        "taps.cc",
    ],
    deps = [
        "//cc/kernels",
        "//cc/ops/elementwise",
        "//cc/ops/matmul",
        "//cc/ops/shape",
    ],
)
