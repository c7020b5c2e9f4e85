"""Debian's clang, the compiler family of Android and iOS too, for one target CPU."""

load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
load("@rules_cc//cc:defs.bzl", "cc_toolchain")

_LLVM = "/usr/lib/llvm-19"

_TOOLS = {
    "ar": "llvm-ar",
    "cpp": "clang-cpp",
    "dwp": "llvm-dwp",
    "gcc": "clang",
    "gcov": "llvm-cov",
    "ld": "ld.lld",
    "llvm-cov": "llvm-cov",
    "nm": "llvm-nm",
    "objcopy": "llvm-objcopy",
    "objdump": "llvm-objdump",
    "strip": "llvm-strip",
}

def debian_clang_toolchain(name, triple, flags = []):
    """Declares a toolchain.

    Args:
      name: the CPU, as @platforms names it.
      triple: Debian's name for the target.
      flags: further compiler flags.
    """
    target = ["--target=" + triple]
    cc_toolchain_config(
        name = name + "_config",
        abi_libc_version = "glibc",
        abi_version = "gnu",
        compile_flags = target + flags + ["-fno-omit-frame-pointer"],
        compiler = "clang",
        cpu = name,
        cxx_builtin_include_directories = ["/usr"],
        dbg_compile_flags = ["-g"],
        host_system_name = "local",
        link_flags = target + ["-fuse-ld=lld", "-Wl,-z,relro,-z,now"],
        link_libs = ["-Wl,--as-needed", "-lstdc++", "-lm"],
        opt_compile_flags = ["-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"],
        opt_link_flags = ["-Wl,--gc-sections", "-Wl,--icf=safe"],
        supports_start_end_lib = True,
        target_libc = "glibc",
        target_system_name = triple,
        tool_paths = {tool: _LLVM + "/bin/" + program for tool, program in _TOOLS.items()},
        toolchain_identifier = name,
    )
    cc_toolchain(
        name = name + "_clang",
        all_files = ":nothing",
        compiler_files = ":nothing",
        dwp_files = ":nothing",
        linker_files = ":nothing",
        objcopy_files = ":nothing",
        strip_files = ":nothing",
        toolchain_config = name + "_config",
    )
    native.toolchain(
        name = name,
        target_compatible_with = ["@platforms//cpu:" + name, "@platforms//os:linux"],
        toolchain = name + "_clang",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )
