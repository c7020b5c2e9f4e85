"""Compiles vector code once for each CPU tier."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/build:unity.bzl", "unity_library")

_X86_64 = "@platforms//cpu:x86_64"
_ARM64 = "@platforms//cpu:aarch64"

def tiered_library(name, srcs, deps, arm64_tiers = [], x86_tiers = []):
    """Builds sources that follow simd.h for every tier of the target CPU.

    Args:
      name: the library's name.
      srcs: the sources.
      deps: what they need.
      arm64_tiers: those above the baseline that get code of their own.
      x86_tiers: those above avx512 that do.
    """
    defines = ["MRT_USES_" + tier.upper() for tier in arm64_tiers + x86_tiers]
    x86_tiers = ["avx2", "avx512"] + x86_tiers
    for tier in ["baseline"] + x86_tiers + arm64_tiers:
        unity_library(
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
            _X86_64: [name + "_" + tier for tier in x86_tiers],
            _ARM64: [name + "_" + tier for tier in arm64_tiers],
            "//conditions:default": [],
        }),
    )
