load("@rules_cc//cc:defs.bzl", "cc_library")
load(":library.bzl", "mrt_shared_library")

exports_files([
    "mrt.h",
    "mrt.lds",
])

cc_library(
    name = "header",
    hdrs = ["mrt.h"],
    includes = ["."],
    visibility = ["//visibility:public"],
)

# All but the operator table: link it with one operator_library.
cc_library(
    name = "implementation",
    srcs = [
        "boundary.cc",
        "boundary.h",
        "handles.h",
        "model.cc",
        "observer.cc",
        "observer.h",
        "options.cc",
        "session.cc",
        "source.cc",
        "tensor.cc",
        "value.cc",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":header",
        "//cc/runtime",
    ],
    alwayslink = True,
)

# For linking mrt into a program statically.
cc_library(
    name = "mrt",
    visibility = ["//visibility:public"],
    deps = [
        ":header",
        ":implementation",
        "//cc/ops:all_operators",
    ],
)

mrt_shared_library(
    name = "libmrt.so",
    operators = "//cc/ops:all_operators",
    visibility = ["//visibility:public"],
)
