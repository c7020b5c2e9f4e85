load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/build:layer.bzl", "layer")

genrule(
    name = "generate_wire",
    srcs = ["ptmf.fbs"],
    outs = ["generated/ptmf_generated.h"],
    cmd = "$(location @flatbuffers//:bin/flatc) --cpp --scoped-enums -o $(@D) $<",
    tools = ["@flatbuffers//:bin/flatc"],
)

cc_library(
    name = "wire",
    hdrs = ["generated/ptmf_generated.h"],
    includes = ["generated"],
    deps = ["@flatbuffers"],
)

layer(
    name = "ptmf",
    visibility = ["//cc/runtime:__pkg__"],
    deps = [
        ":wire",
        "//cc/formats/archive",
        "//cc/formats/bytecode",
        "//cc/formats/stored",
    ],
)
