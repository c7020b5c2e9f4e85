load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//tools/build:unity.bzl", "unity_library")
load(":tiers.bzl", "tiered_library")

TEST_FILES = glob([
    "*_test.cc",
    "testing.*",
])

HEADERS = glob(
    ["*.h"],
    exclude = TEST_FILES + ["simd*.h"],
)

unity_library(
    name = "kernels",
    srcs = glob(
        ["*.cc"],
        exclude = TEST_FILES + ["*_simd.cc"],
    ),
    hdrs = HEADERS,
    copts = ["-Wglobal-constructors"],
    visibility = [
        "//benchmarks:__subpackages__",
        "//cc/image:__pkg__",
        "//cc/ops:__subpackages__",
    ],
    deps = [
        ":block_gemm",
        ":byte_gemm",
        ":half_gemm",
        ":vector",
        "//cc/base",
    ],
)

cc_library(
    name = "simd",
    hdrs = HEADERS,
    textual_hdrs = glob(["simd*.h"]),
    visibility = ["//cc/image:__pkg__"],
    deps = [
        "//cc/base",
        "@highway",
    ],
)

tiered_library(
    name = "vector",
    srcs = glob(
        ["*_simd.cc"],
        exclude = [
            "block_gemm_simd.cc",
            "byte_gemm_simd.cc",
            "byte_winograd_simd.cc",
            "half_gemm_simd.cc",
        ],
    ),
    deps = [":simd"],
)

tiered_library(
    name = "block_gemm",
    srcs = ["block_gemm_simd.cc"],
    arm64_tiers = [
        "dot_product",
        "i8mm",
    ],
    x86_tiers = ["vnni"],
    deps = [":simd"],
)

tiered_library(
    name = "byte_gemm",
    srcs = [
        "byte_gemm_simd.cc",
        "byte_winograd_simd.cc",
    ],
    arm64_tiers = [
        "dot_product",
        "i8mm",
    ],
    x86_tiers = ["vnni"],
    deps = [":simd"],
)

tiered_library(
    name = "half_gemm",
    srcs = ["half_gemm_simd.cc"],
    arm64_tiers = ["dot_product"],
    deps = [":simd"],
)

cc_library(
    name = "testing",
    testonly = True,
    srcs = ["testing.cc"],
    hdrs = ["testing.h"],
    visibility = ["//cc/image:__pkg__"],
    deps = [
        ":kernels",
        "//third_party:gtest_main",
    ],
)

cc_test(
    name = "kernels_test",
    srcs = glob(["*_test.cc"]),
    deps = [":testing"],
)
