"""C++ for a flatbuffer schema."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def flatbuffer_library(name, schema):
    """Declares a library whose header, for x.fbs, is included as "x_generated.h".

    Args:
      name: the library's name.
      schema: the .fbs file.
    """
    header = "generated/%s_generated.h" % schema.removesuffix(".fbs")
    flatc = Label("@flatbuffers//:bin/flatc")
    native.genrule(
        name = "generate_" + name,
        srcs = [schema],
        outs = [header],
        cmd = "$(location %s) --cpp --scoped-enums -o $(@D) $<" % flatc,
        tools = [flatc],
    )
    cc_library(
        name = name,
        hdrs = [header],
        includes = ["generated"],
        deps = [Label("@flatbuffers")],
    )
