load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/build:layer.bzl", "layer")

cc_library(
    name = "old_operators",
    textual_hdrs = ["old_operators.inc"],
)

layer(
    name = "bytecode",
    test_deps = ["//cc/testing:operators"],
    visibility = [
        "//cc/formats:__subpackages__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        ":old_operators",
        "//cc/formats/archive",
        "//cc/ir",
    ],
)
