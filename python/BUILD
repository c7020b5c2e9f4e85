load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/build:unity.bzl", "unity_library")
load(":wheel.bzl", "wheel")

MODULES = glob(["mrt/*"])

filegroup(
    name = "sources",
    srcs = MODULES + glob(["native/*"]),
    visibility = ["//tools/generate:__pkg__"],
)

exports_files(["packaging/pack_wheel.py"])

genrule(
    name = "generate_wrappers",
    srcs = [
        "//c_api:mrt.h",
        "//tools/generate:header.py",
        "//tools/generate:python.py",
    ],
    outs = ["wrappers.cc"],
    cmd = "$(location @python//:bin/python3) -B -m tools.generate.python $(location //c_api:mrt.h) >$@",
    tools = ["@python//:bin/python3"],
)

unity_library(
    name = "native",
    srcs = glob(["native/*.cc"]),
    hdrs = glob(["native/*.h"]),
    defines = ["Py_LIMITED_API=0x030A0000"],
    deps = [
        "//c_api:header",
        "@python_headers",
    ],
    alwayslink = True,
)

cc_binary(
    name = "site/mrt/_native.abi3.so",
    srcs = ["wrappers.cc"],
    copts = ["-Os"],
    linkopts = select({
        "@platforms//os:osx": [
            "-Wl,-undefined,dynamic_lookup",
            "-Wl,-exported_symbol,_PyInit__native",
        ],
        # Unlike libmrt.so, it shares the system's unwinder, with which Python ends threads.
        "//conditions:default": [
            "-Wl,--version-script=$(location native/exports.lds)",
            "-l:libstdc++.a",
        ],
    }),
    linkshared = True,
    deps = [
        "native/exports.lds",
        ":native",
        "//c_api:mrt",
    ],
)

# The package, ready to import with bazel-bin/python/site on the path. tools/python has it there.
genrule(
    name = "modules",
    srcs = MODULES,
    outs = ["site/" + module for module in MODULES],
    cmd = "cp $(SRCS) $(RULEDIR)/site/mrt",
)

filegroup(
    name = "python",
    srcs = [
        ":modules",
        ":site/mrt/_native.abi3.so",
    ],
    visibility = ["//visibility:public"],
)

wheel(
    name = "wheel",
    command = "//tools/mrt",
    legal = "//:legal",
    package = ":python",
    visibility = ["//visibility:public"],
)
