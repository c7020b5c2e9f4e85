load("//tools/build:layer.bzl", "layer")

layer(
    name = "passes",
    cold = [
        "check_facts.cc",
        "find_state.cc",
        "halve.cc",
        "held_weights.cc",
        "int8.cc",
        "join.cc",
        "mutability.cc",
        "pipeline.cc",
        "update_in_place.cc",
        "widen.cc",
    ],
    cool = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    test_deps = ["//cc/testing:models"],
    visibility = [
        ":__subpackages__",
        "//cc/convert:__pkg__",
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/ir",
        "//cc/ops:call",
        "//cc/ops/copy",
    ],
)
