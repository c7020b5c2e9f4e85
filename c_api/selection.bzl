"""Selective builds. See docs/small.md."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load("//cc/formats:front_ends.bzl", "FRONT_ENDS")
load("//cc/ops:operators.bzl", "operator_library")
load("//cc/runtime/linked:parts.bzl", "parts_library")

def _locations(files):
    return " ".join(["$(locations %s)" % file for file in files])

def mrt_selection(
        name,
        models = [],
        operator_lists = [],
        formats = FRONT_ENDS.keys(),
        value_files = False,
        convert = False,
        inspect = False,
        attributes = False,
        operator_calls = False,
        images = False,
        snapshots = False,
        **kwargs):
    """Chooses what mrt links. Give it to `--selection`, and every product follows.

    Args:
      name: the selection's name.
      models: the model files that the app ships.
      operator_lists: YAML files, as `mrt ops` or PyTorch's tools write them.
      formats: the formats to read. With ["mrt"] alone, the compiler stays out too.
      value_files: whether mrt_value_load, mrt_value_save and mrt_value_write work.
      convert: whether mrt_convert works.
      inspect: whether mrt_inspect, mrt_model_weights, mrt_session_set_watcher and mrt_compare_runs work.
      attributes: whether mrt_session_get_attribute and mrt_session_set_attribute work.
      operator_calls: whether mrt_call_operator works, for the operators that are selected.
      images: whether mrt_image_to_tensor and its handles work.
      snapshots: whether mrt_session_save and mrt_session_restore work.
      **kwargs: common attributes, such as `testonly`.
    """
    if not models and not operator_lists:
        fail("An mrt_selection needs models, operator_lists or both.")
    if not formats or [format for format in formats if format not in FRONT_ENDS]:
        fail("formats must be some of %s, but are %s." % (FRONT_ENDS.keys(), formats))

    python = Label("@python//:bin/python3")
    script = Label("//tools/selection:choose.py")
    needs = Label("//tools/selection:needs")
    if models:
        native.genrule(
            name = name + "_needs",
            srcs = models,
            outs = [name + "_needs.txt"],
            cmd = "$(location %s) $(SRCS) >$@" % needs,
            tools = [needs],
            **kwargs
        )
    native.genrule(
        name = name + "_choice",
        srcs = operator_lists + ([name + "_needs"] if models else []),
        outs = [name + "_operators.txt"],
        cmd = "%s %s >$@" % (
            _locations([python, script] + operator_lists),
            "--needs $(location %s_needs)" % name if models else "",
        ),
        tools = [python, script],
        **kwargs
    )
    operator_library(
        name = name + "_operators",
        choice = name + "_choice",
        compiler = formats != ["mrt"],
        **kwargs
    )
    parts_library(
        name = name + "_parts",
        attributes = attributes,
        convert = convert,
        formats = formats,
        inspect = inspect,
        is_selection = True,
        operator_calls = operator_calls,
        snapshots = snapshots,
        value_files = value_files,
        **kwargs
    )
    cc_library(
        name = name,
        visibility = ["//visibility:public"],
        deps = [
            name + "_operators",
            name + "_parts",
            Label("//c_api:images" if images else "//c_api:no_images"),
        ],
        **kwargs
    )
