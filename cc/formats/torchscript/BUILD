load("//tools/build:layer.bzl", "layer")

layer(
    name = "torchscript",
    test_deps = [
        "//cc/testing:models",
        "//cc/testing:stack",
    ],
    visibility = [
        "//cc/formats:__pkg__",
        "//cc/testing:__pkg__",
    ],
    deps = [
        "//cc/formats/archive",
        "//cc/formats/pickle",
        "//cc/ir",
        "@nlohmann_json",
    ],
)
