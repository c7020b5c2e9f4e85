load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//cc/ops:operators.bzl", "operator_library")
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

# For library_test: a selective build.
operator_library(
    name = "few_operators",
    testonly = True,
    operators = [
        "aten::relu",
        "aten::relu_",
    ],
)

mrt_shared_library(
    name = "libmrt_small.so",
    testonly = True,
    operators = ":few_operators",
)

cc_test(
    name = "c_api_test",
    srcs = ["c_api_test.cc"],
    data = ["//testdata:models"],
    deps = [
        ":mrt",
        "@googletest//:gtest_main",
    ],
)

sh_test(
    name = "library_test",
    srcs = ["library_test.sh"],
    data = [
        "mrt.h",
        ":libmrt.so",
        ":libmrt_small.so",
        "//c_api/examples:classify",
        "//c_api/examples:custom_operator",
        "//testdata:digits",
        "//testdata:models",
    ],
    tags = ["host"],
)
