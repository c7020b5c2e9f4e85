load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "convolution",
    cool = [
        "chain.cc",
        "channels_last.cc",
        "channelwise.cc",
        "destination.cc",
        "exactness.cc",
        "gate.cc",
        "half_layer.cc",
        "packed_convolution.cc",
        "rooms.cc",
        "taps.cc",
        "transposed.cc",
    ],
    deps = [
        "//cc/kernels",
        "//cc/ops/elementwise",
        "//cc/ops/matmul",
        "//cc/ops/shape",
    ],
)
