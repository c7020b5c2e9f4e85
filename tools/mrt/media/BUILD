load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/build:layer.bzl", "layer")

cc_library(
    name = "stb",
    srcs = ["stb.c"],
    copts = ["-w"],
    tags = ["no-tidy"],
    deps = ["@stb"],
)

layer(
    name = "media",
    test_size = "small",
    visibility = [
        "//cc/fuzz:__pkg__",
        "//tools/mrt:__pkg__",
    ],
    deps = [
        ":stb",
        "//cc/base",
    ],
)
