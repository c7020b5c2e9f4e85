"""A wheel for whatever system the C++ toolchain builds for."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("//c_api:version.bzl", "VERSION")

# The version is that of --macos_minimum_os in .bazelrc.
_MAC_TAGS = {"darwin_arm64": "macosx_11_0_arm64", "darwin_x86_64": "macosx_11_0_x86_64"}

def _platform_tag(toolchain):
    # Only a pinned C library promises anything about other machines.
    system = toolchain.libc.replace("glibc_", "manylinux_") if "glibc_" in toolchain.libc else "linux"
    return _MAC_TAGS.get(toolchain.cpu, system + "_" + toolchain.cpu)

def _wheel_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    folder = ctx.actions.declare_directory(ctx.label.name)  # Its name depends on the toolchain.
    arguments = ctx.actions.args()
    arguments.add_all([ctx.file._script, folder.path, VERSION, _platform_tag(toolchain)])
    arguments.add("--strip", toolchain.strip_executable)
    arguments.add("--command", ctx.file.command)
    arguments.add_all("--package", ctx.files.package)
    arguments.add_all("--legal", ctx.files.legal)
    ctx.actions.run(
        executable = ctx.file._python,
        arguments = [arguments],
        inputs = ctx.files.package + ctx.files.legal + [ctx.file.command, ctx.file._script],
        outputs = [folder],
        mnemonic = "Wheel",
    )
    return [DefaultInfo(files = depset([folder]))]

wheel = rule(
    doc = "A folder with one wheel in it.",
    implementation = _wheel_impl,
    attrs = {
        "command": attr.label(allow_single_file = True, mandatory = True),
        "legal": attr.label(mandatory = True),
        "package": attr.label(mandatory = True),
        "_python": attr.label(default = "@python//:bin/python3", allow_single_file = True),
        "_script": attr.label(default = "//python:packaging/pack_wheel.py", allow_single_file = True),
    },
    toolchains = use_cpp_toolchain(),
)
