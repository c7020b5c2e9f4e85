"""Builds for Android's and Apple's systems, with the clang of their SDKs."""

load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
load(":toolchain.bzl", "installed_toolchain")

def _constraints(os, cpu, device = "real"):
    return ["@platforms//os:" + os, "@platforms//cpu:" + cpu, Label("//tools/build:%s_device" % device)]

SDK_PLATFORMS = {
    "android_arm64": _constraints("android", "aarch64"),
    "android_armv7": _constraints("android", "armv7"),
    "android_x86": _constraints("android", "x86_32"),
    "android_x86_64": _constraints("android", "x86_64"),
    "ios_arm64": _constraints("ios", "aarch64"),
    "ios_simulator_arm64": _constraints("ios", "aarch64", "simulated"),
    "ios_simulator_x86_64": _constraints("ios", "x86_64", "simulated"),
    "macos_arm64": _constraints("osx", "aarch64"),
    "macos_x86_64": _constraints("osx", "x86_64"),
}

def sdk_toolchain(name, ar, clang, flags, link_libs, strip, system_headers):
    """Declares the toolchain of one platform.

    Args:
      name: one of SDK_PLATFORMS.
      ar: the archiver's path.
      clang: the compiler's path.
      flags: those that choose the target, for compiling and linking.
      link_libs: the C++ library, and what else ends a link.
      strip: the stripper's path.
      system_headers: their folders. Bazel notices no change to a header in one of them.
    """
    unused = {tool: clang for tool in ["cpp", "gcov", "ld", "llvm-cov", "nm", "objcopy", "objdump"]}
    cc_toolchain_config(
        name = name + "_config",
        abi_libc_version = name,
        abi_version = name,
        compile_flags = flags + ["-fno-omit-frame-pointer", "-fstack-protector-strong"],
        compiler = "clang",
        cpu = name,
        cxx_builtin_include_directories = system_headers,
        dbg_compile_flags = ["-g"],
        host_system_name = "local",
        link_flags = flags,
        link_libs = link_libs,
        # The lines are for crash reports. They stay in the symbol files, and out of the app.
        opt_compile_flags = ["-O2", "-DNDEBUG", "-gline-tables-only", "-ffunction-sections", "-fdata-sections"],
        opt_link_flags = ["-Wl,--gc-sections", "-Wl,--icf=safe"],  # Only Android's is linked.
        supports_start_end_lib = True,
        target_libc = name,
        target_system_name = name,
        tool_paths = unused | {"ar": ar, "gcc": clang, "strip": strip},
        toolchain_identifier = name,
        # Each release of an SDK brings new warnings, which must not stop its user's build.
        unfiltered_compile_flags = ["-Wno-error"],
    )
    installed_toolchain(name, name + "_config", SDK_PLATFORMS[name])

_TOOLCHAINS = "//command_line_option:extra_toolchains"
_PLATFORMS = "//command_line_option:platforms"

def _to_platform_impl(settings, attr):
    sdk = "@android_ndk" if attr.platform.startswith("android") else "@xcode"
    return {
        _TOOLCHAINS: settings[_TOOLCHAINS] + [sdk + "//:all"],
        _PLATFORMS: [Label("//tools/build:" + attr.platform)],
    }

_to_platform = transition(
    implementation = _to_platform_impl,
    inputs = [_TOOLCHAINS],
    outputs = [_TOOLCHAINS, _PLATFORMS],
)

def _built_with_sdk_impl(ctx):
    link = ctx.actions.declare_file(ctx.label.name + "/" + ctx.file.file.basename)
    ctx.actions.symlink(output = link, target_file = ctx.file.file)
    return [DefaultInfo(files = depset([link]), runfiles = ctx.runfiles([link]))]

built_with_sdk = rule(
    doc = "A file, built for one of SDK_PLATFORMS whatever the rest of the build is for.",
    implementation = _built_with_sdk_impl,
    attrs = {
        "file": attr.label(cfg = _to_platform, allow_single_file = True, mandatory = True),
        "platform": attr.string(values = SDK_PLATFORMS.keys(), mandatory = True),
    },
)
