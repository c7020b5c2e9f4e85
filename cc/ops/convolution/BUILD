load("//cc/ops:operators.bzl", "operator_family")

operator_family(
    name = "convolution",
    cold = [
        "destination.cc",
        "gate.cc",
        "half_layer.cc",
        "rooms.cc",
        "taps.cc",
    ],
    cool = [
        "chain.cc",
        "channels_last.cc",
        "channelwise.cc",
        "exactness.cc",
        "packed_convolution.cc",
        "planar.cc",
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
