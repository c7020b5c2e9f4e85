load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "benchmarks",
    srcs = ["runtime_benchmark.cc"],
    data = ["//testdata:models"],
    # google-benchmark is installed for the host alone.
    target_compatible_with = ["@platforms//cpu:x86_64"],
    deps = [
        "//benchmarks/kernels",
        "//cc/ops:all_operators",
        "//cc/runtime",
        "//cc/runtime/linked:all_parts",
        "@testing_tools//:benchmark",
    ],
)

cc_binary(
    name = "without_avx512.so",
    srcs = ["without_avx512.c"],
    linkshared = True,
    local_defines = ["_GNU_SOURCE"],
    target_compatible_with = [
        "@platforms//cpu:x86_64",
        "@platforms//os:linux",
    ],
)
