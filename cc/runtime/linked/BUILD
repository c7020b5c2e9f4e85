load("@rules_cc//cc:defs.bzl", "cc_library")
load("//cc/formats:front_ends.bzl", "FRONT_ENDS")
load(":parts.bzl", "parts_library")

package(default_visibility = ["//visibility:public"])

exports_files(["parts.cc"])

# For parts_library, which any package may use.
cc_library(
    name = "runtime",
    deps = [
        "//cc/convert",
        "//cc/runtime",
    ],
)

parts_library(
    name = "all_parts",
    attributes = True,
    convert = True,
    formats = FRONT_ENDS.keys(),
    inspect = True,
    is_selection = False,
    operator_calls = True,
    snapshots = True,
    value_files = True,
)
