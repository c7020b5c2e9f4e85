"""Builds for Linux with clang, the compiler family of Android and iOS too."""

load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
load(":toolchain.bzl", "installed_toolchain")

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

def linux_toolchain(
        name,
        triple,
        programs,
        roots,
        flags = [],
        libc = "glibc",
        link_flags = [],
        link_libs = ["-lstdc++", "-lm"],
        needs = []):
    """Declares the toolchain of one target CPU.

    Args:
      name: the CPU, as @platforms names it.
      triple: the distribution's name for the target.
      programs: the path of each of LLVM's programs, with %s for its name.
      roots: the folders that have all system headers. None may hold Bazel's output, or Bazel would
        take every header for one of them, and never notice a change.
      flags: further compiler flags.
      libc: the C library, with its version if that is pinned.
      link_flags: further linker flags.
      link_libs: the C++ library, and what else ends a link.
      needs: empty targets whose repositories install the toolchain.
    """
    target = ["--target=" + triple]
    cc_toolchain_config(
        name = name + "_config",
        abi_libc_version = "glibc",
        abi_version = "gnu",
        compile_flags = target + flags + ["-fno-omit-frame-pointer"],
        compiler = "clang",
        cpu = name,
        cxx_builtin_include_directories = roots,
        dbg_compile_flags = ["-g"],
        host_system_name = "local",
        link_flags = target + link_flags + ["-fuse-ld=lld", "-Wl,-z,relro,-z,now"],
        link_libs = ["-Wl,--as-needed"] + link_libs,
        opt_compile_flags = ["-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"],
        opt_link_flags = ["-Wl,--gc-sections", "-Wl,--icf=safe"],
        supports_start_end_lib = True,
        target_libc = libc,
        target_system_name = triple,
        tool_paths = {tool: programs % program for tool, program in _TOOLS.items()},
        toolchain_identifier = name,
    )
    installed_toolchain(name, name + "_config", ["@platforms//cpu:" + name, "@platforms//os:linux"], needs)
