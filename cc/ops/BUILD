load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//tools/build:unity.bzl", "unity_library")
load(":operators.bzl", "FAMILIES", "operator_library")

exports_files(["signatures.txt"])

# Signatures, and no code to run them: all that the IR and the formats may know of operators.
unity_library(
    name = "operator",
    srcs = [
        "facts.cc",
        "operator.cc",
        "signature.cc",
    ],
    hdrs = [
        "facts.h",
        "operator.h",
        "signature.h",
        "steps.h",
    ],
    cold = [
        "facts.cc",
        "operator.cc",
        "signature.cc",
    ],
    visibility = ["//cc/ir:__pkg__"],
    deps = ["//cc/core"],
)

cc_library(
    name = "storable",
    hdrs = ["storable.h"],
    visibility = [
        ":__subpackages__",
        "//cc/formats/native:__pkg__",
    ],
    deps = ["//cc/core"],
)

cc_library(
    name = "equation",
    srcs = ["equation.cc"],
    hdrs = ["equation.h"],
    visibility = [
        ":__subpackages__",
        "//cc/passes/decompose:__pkg__",
    ],
    deps = ["//cc/core"],
)

cc_library(
    name = "context",
    srcs = ["context.cc"],
    hdrs = ["context.h"],
    visibility = [":__subpackages__"],
    deps = ["//cc/core"],
)

cc_library(
    name = "define",
    srcs = ["define.cc"],
    hdrs = ["define.h"],
    visibility = [":__subpackages__"],
    deps = [
        ":context",
        ":operator",
    ],
)

unity_library(
    name = "call",
    srcs = ["call.cc"],
    hdrs = ["call.h"],
    cool = ["call.cc"],
    visibility = [
        "//cc/convert:__pkg__",
        "//cc/passes:__pkg__",
        "//cc/runtime:__pkg__",
        "//cc/testing:__pkg__",
        "//cc/vm:__pkg__",
    ],
    deps = [
        ":context",
        ":operator",
        "//cc/ops/copy",
    ],
)

# For operator_library, which any package may use.
cc_library(
    name = "families",
    visibility = ["//visibility:public"],
    deps = [":call"] + ["//cc/ops/" + family for family in FAMILIES],
)

cc_library(
    name = "no_families",
    visibility = ["//tools/selection:__pkg__"],
    deps = [
        ":call",
        ":define",
    ],
)

operator_library(
    name = "all_operators",
    visibility = ["//visibility:public"],
)

cc_test(
    name = "operator_test",
    size = "small",
    srcs = ["operator_test.cc"],
    deps = ["//cc/testing:operators"],
)
