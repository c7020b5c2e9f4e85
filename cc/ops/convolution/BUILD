load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "convolution",
    cold = [
        "channels_last.cc",
        "destination.cc",
        "gate.cc",
        "half_layer.cc",
        "packed_convolution.cc",
        "planar.cc",
        "rooms.cc",
        "taps.cc",
    ],
    cool = [
        "chain.cc",
        "channelwise.cc",
        "exactness.cc",
        "transposed.cc",
        "winograd.cc",
    ],
    deps = [
        "//cc/kernels",
        "//cc/ops/elementwise",
        "//cc/ops/matmul",
        "//cc/ops/shape",
    ],
)
