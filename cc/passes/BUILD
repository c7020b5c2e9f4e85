load("//tools/build:layer.bzl", "layer")

layer(
    name = "passes",
    cold = [
        "find_state.cc",
        "mutability.cc",
        "pipeline.cc",
    ],
    test_deps = ["//cc/testing:models"],
    visibility = [
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/ir",
        "//cc/ops:call",
    ],
)
