load("//tools/build:layer.bzl", "layer")

layer(
    name = "base",
    cold = [
        "float_text.cc",
        "platform.cc",
    ],
    cool = ["text.cc"],
    test_size = "small",
    visibility = [
        "//benchmarks:__pkg__",
        "//c_api:__pkg__",
        "//cc:__subpackages__",
        "//tools/mrt:__pkg__",
    ],
)
