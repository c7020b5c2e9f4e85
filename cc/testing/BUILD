load("@rules_cc//cc:defs.bzl", "cc_library")

package(
    default_testonly = True,
    default_visibility = ["//:__subpackages__"],
)

cc_library(
    name = "errors",
    hdrs = ["errors.h"],
    deps = [
        "//cc/base",
        "//third_party:gtest_main",
    ],
)

cc_library(
    name = "operators",
    srcs = ["operators.cc"],
    hdrs = ["operators.h"],
    deps = [
        ":errors",
        "//cc/ops:all_operators",
        "//cc/ops:call",
    ],
)

cc_library(
    name = "models",
    srcs = ["models.cc"],
    hdrs = ["models.h"],
    data = [
        "//testdata:models",
        "//testdata:mrt",
    ],
    deps = [
        ":operators",
        "//cc/convert",
        "//cc/formats/torchscript",
        "//cc/runtime",
        "//cc/runtime/linked:all_parts",
    ],
)

cc_library(
    name = "stack",
    hdrs = ["stack.h"],
    deps = [":errors"],
)

cc_library(
    name = "megengine",
    srcs = ["megengine.cc"],
    hdrs = ["megengine.h"],
    data = ["//testdata:megengine"],
    deps = [
        ":models",
        "//cc/formats/zip",
    ],
)

cc_library(
    name = "exported",
    srcs = ["exported.cc"],
    hdrs = ["exported.h"],
    data = ["//testdata:exported"],
    deps = [
        ":models",
        "//cc/formats/zip",
    ],
)
