load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "counter.so",
    srcs = ["counter.cc"],
    # qemu supplies the functions.
    linkopts = ["-Wl,-z,undefs"],
    linkshared = True,
    target_compatible_with = ["@platforms//os:linux"],
)
