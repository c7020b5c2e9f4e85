load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load(":library.bzl", "mrt_shared_library")
load(":selection.bzl", "mrt_selection")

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

# All but the operators and formats: link it with one selection.
cc_library(
    name = "implementation",
    srcs = [
        "boundary.cc",
        "boundary.h",
        "conversion.cc",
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

cc_library(
    name = "everything",
    visibility = ["//visibility:public"],
    deps = [
        "//cc/ops:all_operators",
        "//cc/runtime/linked:all_parts",
    ],
)

# An mrt_selection, which every product follows. `--selection` is short for this flag.
label_flag(
    name = "selection",
    build_setting_default = ":everything",
    visibility = ["//visibility:public"],
)

# For linking mrt into a program statically.
cc_library(
    name = "mrt",
    visibility = ["//visibility:public"],
    deps = [
        ":header",
        ":implementation",
        ":selection",
    ],
)

mrt_shared_library(
    name = "libmrt.so",
    operators = ":selection",
    visibility = ["//visibility:public"],
)

# For library_test: a selective build.
mrt_selection(
    name = "few_operators",
    testonly = True,
    operator_lists = ["//testdata:selection/relu.yaml"],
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
