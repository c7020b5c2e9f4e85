load("//tools/build:layer.bzl", "layer")

layer(
    name = "base",
    cold = [
        "bytes.cc",
        "error.cc",
        "float_text.cc",
        "log.cc",
        "platform.cc",
    ],
    cool = [
        "interrupt.cc",
        "text.cc",
        "thread_pool.cc",
    ],
    test_size = "small",
    visibility = [
        "//benchmarks:__pkg__",
        "//c_api:__pkg__",
        "//cc:__subpackages__",
        "//tools/mrt:__subpackages__",
    ],
)
