"""Libraries for programs that are built without Bazel."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@rules_cc//cc:defs.bzl", "cc_binary")

# The pinned rules_cc does not export CcInfo.
_CcInfo = CcInfo  # buildifier: disable=native-cc-info

# Apple's linker takes other flags. Not @platforms//:incompatible, which would download rules_license.
ELF_ONLY = select({
    "@platforms//os:osx": ["@platforms//os:none"],
    "//conditions:default": [],
})

def self_contained_library(name, deps, exports = Label("//c_api:mrt.lds"), linkopts = [], **kwargs):
    """Links a shared library that needs no C++ runtime beside it.

    Args:
      name: the file's name, such as libmrt.so.
      deps: what goes into it.
      exports: the version script that says which symbols it shows.
      linkopts: further flags.
      **kwargs: attributes for the cc_binary.
    """
    cc_binary(
        name = name,
        srcs = select({
            "@platforms//os:android": [],
            "//conditions:default": [Label("//c_api:terminate.cc")],
        }),
        linkopts = linkopts + [
            "-Wl,-O2",  # Strings share their tails.
            "-Wl,--icf=all",  # Nothing compares the addresses of functions.
            "-Wl,--version-script=$(location %s)" % exports,
            "-Wl,-soname," + name.rpartition("/")[2],
            "-Wl,-z,max-page-size=16384",  # Android requires it.
        ] + select({
            # Its toolchain links libc++ statically.
            "@platforms//os:android": ["-Wl,-z,common-page-size=16384"],
            # Bazel adds -lstdc++, which defeats -static-libstdc++.
            "//conditions:default": ["-l:libstdc++.a", "-static-libgcc", "-Wl,-z,pack-relative-relocs"],
        }),
        linkshared = True,
        target_compatible_with = ELF_ONLY,
        deps = deps + [exports],
        **kwargs
    )

def mrt_shared_library(name, operators, **kwargs):
    """Links a library that exports mrt.h.

    Args:
      name: the file's name, such as libmrt.so.
      operators: an mrt_selection.
      **kwargs: attributes for the cc_binary.
    """
    self_contained_library(name, [Label("//c_api:implementation"), operators], **kwargs)

def _static_library_impl(ctx):
    objects = [
        object
        for linker_input in ctx.attr.library[_CcInfo].linking_context.linker_inputs.to_list()
        for library in linker_input.libraries
        for object in library.pic_objects or library.objects
    ]
    archive = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.run(
        executable = find_cpp_toolchain(ctx).ar_executable,
        # `q` keeps objects that have the same name.
        arguments = [ctx.actions.args().add("qcs").add(archive).add_all(objects)],
        env = {"ZERO_AR_DATE": "1"},
        inputs = objects,
        outputs = [archive],
        mnemonic = "StaticLibrary",
    )
    return [DefaultInfo(files = depset([archive]))]

static_library = rule(
    doc = "One archive of a library and all that it depends on.",
    implementation = _static_library_impl,
    attrs = {"library": attr.label(providers = [_CcInfo], mandatory = True)},
    toolchains = use_cpp_toolchain(),
)
