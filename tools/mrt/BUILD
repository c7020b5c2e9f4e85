load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/build:unity.bzl", "unity_library")

unity_library(
    name = "commands",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    # Nothing here is hot, and the two big header libraries compile much faster so.
    copts = ["-O1"],
    deps = [
        "//c_api:mrt",
        "//cc/base",
        "//tools/mrt/media",
        "@cli11",
        "@nlohmann_json",
    ],
)

cc_binary(
    name = "mrt",
    visibility = ["//visibility:public"],
    deps = [":commands"],
)

sh_test(
    name = "command_test",
    srcs = ["command_test.sh"],
    data = [
        ":mrt",
        "//testdata:digits",
        "//testdata:exported",
        "//testdata:inputs",
        "//testdata:megengine",
        "//testdata:models",
    ],
    tags = ["host"],
)
