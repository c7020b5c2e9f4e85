load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

cc_library(
    name = "stb",
    srcs = ["stb.c"],
    copts = ["-w"],
    tags = ["no-tidy"],
    deps = ["@stb"],
)

cc_binary(
    name = "mrt",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    # Nothing here is hot, and the two big header libraries compile much faster so.
    copts = ["-O1"],
    visibility = ["//visibility:public"],
    deps = [
        ":stb",
        "//c_api:mrt",
        "//cc/base",
        "@cli11",
        "@nlohmann_json",
    ],
)

sh_test(
    name = "command_test",
    srcs = ["command_test.sh"],
    data = [
        ":mrt",
        "//testdata:digits",
        "//testdata:megengine",
        "//testdata:models",
    ],
    tags = ["host"],
)
