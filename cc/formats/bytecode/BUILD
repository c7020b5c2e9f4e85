load("//tools/build:layer.bzl", "layer")

layer(
    name = "bytecode",
    test_deps = ["//cc/testing:operators"],
    visibility = [
        "//cc/formats:__subpackages__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/formats/archive",
        "//cc/ir",
    ],
)
