"""Compiles a library's sources as one unit. Parsing headers is most of a small file's build time."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def _unit_impl(ctx):
    line = '#include "%s/%s"  // NOLINT(bugprone-suspicious-include)\n'
    ctx.actions.write(
        ctx.outputs.out,
        "".join([line % (ctx.label.package, source) for source in ctx.attr.sources]),
    )

_unit = rule(
    implementation = _unit_impl,
    attrs = {"out": attr.output(), "sources": attr.string_list()},
)

def unity_library(name, srcs, cold = [], cool = [], **kwargs):
    """A cc_library whose sources share a scope: their private names must differ too.

    Args:
      name: the library's name.
      srcs: sources and private headers, in this package.
      cold: those of `srcs` that run once for a load or a call. .bazelrc gives them -Oz.
      cool: those that run once for an operator. They get -Os.
      **kwargs: attributes for the cc_library.
    """
    sources = [file for file in srcs if file.endswith(".cc")]
    units = {
        name + ".cold": cold,
        name + ".cool": [file for file in cool if file not in cold],
        name + ".hot": [file for file in sources if file not in cold + cool],
    }
    units = {unit: files for unit, files in units.items() if files}
    for unit, files in units.items():
        _unit(name = unit, out = unit + ".cc", sources = files)
    cc_library(
        name = name,
        srcs = units.keys() + [file for file in srcs if file not in sources],
        additional_compiler_inputs = sources,
        **kwargs
    )
