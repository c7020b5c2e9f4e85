"""Declares a C++ toolchain whose programs lie outside the workspace."""

load("@rules_cc//cc:defs.bzl", "cc_toolchain")

def installed_toolchain(name, config, constraints, needs = []):
    """Declares one.

    Args:
      name: the toolchain's name.
      config: its cc_toolchain_config.
      constraints: those of the platforms that it builds for.
      needs: empty targets whose repositories install it.
    """
    nothing = name + "_nothing"
    native.filegroup(name = nothing, srcs = needs)
    cc_toolchain(
        name = name + "_clang",
        all_files = nothing,
        compiler_files = nothing,
        dwp_files = nothing,
        linker_files = nothing,
        objcopy_files = nothing,
        strip_files = nothing,
        toolchain_config = config,
    )
    native.toolchain(
        name = name,
        target_compatible_with = constraints,
        toolchain = name + "_clang",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )
