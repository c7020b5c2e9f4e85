load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//tools/build:unity.bzl", "unity_library")
load(":library.bzl", "ELF_ONLY", "mrt_shared_library", "static_library")
load(":selection.bzl", "mrt_selection")
load(":version.bzl", "SONAME", "VERSION")

exports_files([
    "abi.txt",
    "mrt.h",
    "mrt.lds",
    "terminate.cc",
])

cc_library(
    name = "header",
    hdrs = ["mrt.h"],
    includes = ["."],
    visibility = ["//visibility:public"],
)

COLD = [
    "boundary.cc",
    "conversion.cc",
    "listeners.cc",
    "model.cc",
    "observer.cc",
    "options.cc",
    "session.cc",
    "source.cc",
    "tensor.cc",
]

# All but the operators and formats: link it with one selection.
unity_library(
    name = "implementation",
    srcs = COLD + [
        "boundary.h",
        "handles.h",
        "listeners.h",
        "observer.h",
        "value.cc",
    ],
    cold = COLD,
    cool = ["value.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":header",
        "//cc/convert",
        "//cc/runtime",
    ],
    alwayslink = True,
)

# A selection links one of these two.
unity_library(
    name = "images",
    srcs = ["image.cc"],
    cold = ["image.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":implementation",
        "//cc/image",
    ],
    alwayslink = True,
)

cc_library(
    name = "no_images",
    srcs = ["no_images.cc"],
    visibility = ["//visibility:public"],
    deps = [":implementation"],
    alwayslink = True,
)

cc_library(
    name = "everything",
    visibility = ["//visibility:public"],
    deps = [
        ":images",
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

mrt_shared_library(
    name = SONAME,
    operators = ":selection",
)

static_library(
    name = "libmrt.a",
    library = ":mrt",
    visibility = ["//visibility:public"],
)

PACKAGED = [
    "mrt.h",
    SONAME,
    ":libmrt.a",
    "//tools/mrt",
]

genrule(
    name = "package",
    srcs = PACKAGED + glob(["package/*.in"]) + [
        "package/pack.sh",
        "//:legal",
        "//libtorch:files",
    ],
    outs = ["mrt-%s.tar.gz" % VERSION],
    cmd = "$(location package/pack.sh) $@ %s $(STRIP) " % VERSION +
          " ".join(["$(location %s)" % file for file in PACKAGED]) + " $(locations //:legal)",
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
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

[
    cc_test(
        name = name,
        srcs = [
            name + ".cc",
            "testing.h",
        ],
        data = [
            "//testdata:exported",
            "//testdata:megengine",
            "//testdata:models",
            "//testdata:mrt",
        ],
        deps = [
            ":mrt",
            "//third_party:gtest_main",
        ],
    )
    for name in [
        "c_api_test",
        "image_test",
        "inside_test",
        "memory_test",
        "options_test",
        "threads_test",
    ]
]

cc_test(
    name = "io_faults_test",
    srcs = [
        "io_faults_test.cc",
        "testing.h",
    ],
    data = ["//testdata:models"],
    linkopts = ["-Wl,--wrap=" + call for call in [
        "open",
        "fstat",
        "mmap",
        "write",
        "fsync",
        "rename",
    ]],
    target_compatible_with = ELF_ONLY,
    deps = [
        ":mrt",
        "//third_party:gtest_main",
    ],
)

sh_test(
    name = "library_test",
    srcs = ["library_test.sh"],
    args = ["$(rootpath @testing_tools//:cmake)"],
    data = [
        "mrt.h",
        ":libmrt.so",
        ":libmrt_small.so",
        "//c_api/examples:camera",
        "//c_api/examples:classify",
        "//c_api/examples:custom_operator",
        "//testdata:digits",
        "//testdata:models",
        "@testing_tools//:cmake",
    ],
    tags = ["host"],
)

sh_test(
    name = "package_test",
    srcs = ["package/package_test.sh"],
    args = [
        "$(rootpath :package)",
        "$(rootpath @testing_tools//:cmake)",
    ],
    data = [
        "abi.txt",
        ":package",
        "//c_api/examples:CMakeLists.txt",
        "//c_api/examples:classify.c",
        "//testdata:digits",
        "@testing_tools//:cmake",
    ],
    tags = ["host"],
)
