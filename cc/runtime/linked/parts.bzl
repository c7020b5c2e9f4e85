"""The table of the runtime's optional parts."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load("//cc/formats:front_ends.bzl", "front_ends_define")

def parts_library(name, formats, value_files, convert, inspect, is_selection, attributes, operator_calls, snapshots, **kwargs):
    """Defines LinkedParts(). A program links exactly one such library.

    Args:
      name: the library's name.
      formats: keys of FRONT_ENDS.
      value_files: whether to read and write .pt and .npy files of values.
      convert: whether to write models.
      inspect: whether to describe files, weights and steps, and to compare runs.
      is_selection: whether errors should say how to add what is missing.
      attributes: whether to read and assign a session's attributes.
      operator_calls: whether to run operators outside a model.
      snapshots: whether to save and restore a session's state.
      **kwargs: attributes for the cc_library.
    """
    switches = {
        "MRT_IS_SELECTION": is_selection,
        "MRT_WITH_ATTRIBUTES": attributes,
        "MRT_WITH_CONVERT": convert,
        "MRT_WITH_INSPECT": inspect,
        "MRT_WITH_OPERATOR_CALLS": operator_calls,
        "MRT_WITH_PASSES": formats != ["mrt"],
        "MRT_WITH_SNAPSHOTS": snapshots,
        "MRT_WITH_VALUE_FILES": value_files,
    }
    cc_library(
        name = name,
        srcs = [Label("//cc/runtime/linked:parts.cc")],
        local_defines = [front_ends_define(formats)] +
                        ["%s=%s" % (key, str(on).lower()) for key, on in switches.items()],
        deps = [Label("//cc/runtime/linked:runtime")],
        **kwargs
    )
