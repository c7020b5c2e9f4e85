load("//tools/build:layer.bzl", "layer")

layer(
    name = "recording",
    cold = ["*.cc"],
    test_deps = ["//cc/testing:operators"],
    test_size = "small",
    visibility = ["//cc/runtime:__pkg__"],
    deps = [
        "//cc/formats/megengine/writer",
        "//cc/ops:call",
    ],
)
