"""Runs clang-tidy as one cached action per unit: `tools/bazel build --config=tidy //...`."""

# The pinned rules_cc does not export CcInfo.
_CcInfo = CcInfo  # buildifier: disable=native-cc-info

def _clang_tidy_impl(target, ctx):
    if _CcInfo not in target or target.label.workspace_name or "no-tidy" in ctx.rule.attr.tags:
        return []
    context = target[_CcInfo].compilation_context
    flags = ctx.actions.args()
    flags.add_all(getattr(ctx.rule.attr, "copts", []))
    flags.add_all(context.defines, format_each = "-D%s")
    flags.add_all(context.local_defines, format_each = "-D%s")
    flags.add_all(context.includes, format_each = "-I%s")
    flags.add_all(context.quote_includes, before_each = "-iquote")
    flags.add_all(context.system_includes, before_each = "-isystem")

    united = getattr(ctx.rule.files, "additional_compiler_inputs", [])  # See unity.bzl.
    checks = "--checks=" + ctx.var.get("tidy_checks", "")  # Applied after those of .clang-tidy.
    stamps = []
    for source in getattr(ctx.rule.files, "srcs", []):
        if not (source.is_source or united) or source.extension not in ["c", "cc"]:
            continue
        stamp = ctx.actions.declare_file("%s.tidy/%s.ok" % (target.label.name, source.short_path))
        standard = "-std=c99" if source.extension == "c" else "-std=c++20"
        ctx.actions.run_shell(
            command = 'clang-tidy-22 --quiet "${@:2}" 2>/dev/null && touch "$1"',
            arguments = [stamp.path, checks, source.path, "--", standard, flags],
            inputs = depset(united + [source, ctx.file._config], transitive = [context.headers]),
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
            use_default_shell_env = True,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = stamps)]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)},
)
