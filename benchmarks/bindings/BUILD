load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//java:rules.bzl", "jar")

JARS = [
    "//java:mrt",
    "//java:mrt-pytorch",
]

cc_binary(
    name = "c",
    srcs = ["overhead.c"],
    local_defines = ["_POSIX_C_SOURCE=199309L"],
    deps = ["//c_api:mrt"],
)

jar(
    name = "java",
    srcs = ["Overhead.java"],
    deps = JARS,
)

jar(
    name = "footprint",
    srcs = ["Footprint.java"],
    deps = JARS,
)

sh_binary(
    name = "bindings",
    srcs = ["run.sh"],
    args = [
        "$(rootpath @bindings_tools//:java)",
        "$(rootpath //c_api:package)",
    ],
    data = JARS + glob(["overhead/*.swift"]) + [
        "overhead.py",
        ":c",
        ":java",
        "//c_api:package",
        "//python",
        "//swift:package",
        "//testdata:models",
        "@bindings_tools//:java",
    ],
)
