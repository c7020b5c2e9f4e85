load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//cc/kernels:tiers.bzl", "tiered_library")
load("//tools/build:unity.bzl", "unity_library")

unity_library(
    name = "image",
    srcs = [
        "pixel_rows.cc",
        "pixel_rows.h",
        "taps.cc",
        "taps.h",
        "transform.cc",
    ],
    hdrs = [
        "image.h",
        "transform.h",
    ],
    visibility = [
        "//c_api:__pkg__",
        "//cc/fuzz:__pkg__",
    ],
    deps = [
        ":pixels",
        ":vector",
        "//cc/core",
        "//cc/kernels",
    ],
)

cc_library(
    name = "pixels",
    hdrs = ["pixels.h"],
    deps = ["//cc/kernels:simd"],
)

tiered_library(
    name = "vector",
    srcs = ["pixels_simd.cc"],
    deps = [":pixels"],
)

cc_test(
    name = "image_test",
    srcs = ["image_test.cc"],
    deps = [
        ":image",
        "//cc/kernels:testing",
        "//cc/testing:errors",
    ],
)
