"""The shared library, with a choice of operators."""

load("@rules_cc//cc:defs.bzl", "cc_binary")

def mrt_shared_library(name, operators, **kwargs):
    """Links a library that exports mrt.h and needs no C++ runtime beside it.

    Args:
      name: the file's name, such as libmrt.so.
      operators: an mrt_selection.
      **kwargs: attributes for the cc_binary.
    """
    exports = Label("//c_api:mrt.lds")
    cc_binary(
        name = name,
        linkopts = [
            "-Wl,--version-script=$(location %s)" % exports,
            "-Wl,-soname," + name,
            "-Wl,-z,max-page-size=16384",  # Android requires it.
            "-l:libstdc++.a",  # Bazel adds -lstdc++, which defeats -static-libstdc++.
            "-static-libgcc",
        ],
        linkshared = True,
        deps = [Label("//c_api:implementation"), exports, operators],
        **kwargs
    )
