load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//cc/formats:front_ends.bzl", "FRONT_ENDS", "front_ends_define")
load("//cc/ops:operators.bzl", "operator_library")

exports_files(["choose.py"])

operator_library(
    name = "signatures",
    implemented = False,
)

cc_binary(
    name = "needs",
    srcs = ["needs.cc"],
    local_defines = [front_ends_define(FRONT_ENDS)],
    visibility = ["//visibility:public"],
    deps = [
        ":signatures",
        "//cc/formats",
    ],
)
