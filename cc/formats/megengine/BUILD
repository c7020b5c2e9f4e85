load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/build:layer.bzl", "layer")

genrule(
    name = "generate_wire",
    srcs = [
        "files.fbs",
        "parameters.fbs",
    ],
    outs = [
        "generated/files_generated.h",
        "generated/parameters_generated.h",
    ],
    # Only parameters are unpacked into objects; the rest is read in place.
    cmd = """flatc="$(location @flatbuffers//:bin/flatc) --cpp --scoped-enums -o $(RULEDIR)/generated"
             $$flatc $(location files.fbs) && $$flatc --gen-object-api $(location parameters.fbs)""",
    tools = ["@flatbuffers//:bin/flatc"],
)

cc_library(
    name = "wire",
    hdrs = [":generate_wire"],
    includes = ["generated"],
    deps = ["@flatbuffers"],
)

layer(
    name = "megengine",
    cold = ["*.cc"],
    test_deps = ["//cc/testing:megengine"],
    visibility = [
        ":__subpackages__",
        "//cc/formats:__pkg__",
    ],
    deps = [
        ":wire",
        "//cc/formats/pickle",
        "//cc/formats/stored",
        "//cc/ir",
    ],
)
