"""Compiles vector code once for each CPU tier."""

load("@rules_cc//cc:defs.bzl", "cc_library")

_X86_64 = "@platforms//cpu:x86_64"
_ARM64 = "@platforms//cpu:aarch64"

def tiered_library(name, srcs, deps, uses_dot_product = False):
    """Builds sources that follow simd.h for every tier of the target CPU.

    Args:
      name: the library's name.
      srcs: the sources.
      deps: what they need.
      uses_dot_product: whether arm64's dot product tier gets code of its own.
    """
    defines = ["MRT_USES_DOT_PRODUCT"] if uses_dot_product else []
    for tier in ["baseline", "avx2", "avx512", "dot_product"]:
        cc_library(
            name = name + "_" + tier,
            srcs = srcs,
            local_defines = defines + ["MRT_TIER_" + tier.upper()],
            # The linters see the sources through the baseline, which every CPU can build.
            tags = [] if tier == "baseline" else ["manual"],
            deps = deps,
        )
    cc_library(
        name = name,
        deps = [name + "_baseline"] + select({
            _X86_64: [name + "_avx2", name + "_avx512"],
            _ARM64: [name + "_dot_product"] if uses_dot_product else [],
            "//conditions:default": [],
        }),
    )
