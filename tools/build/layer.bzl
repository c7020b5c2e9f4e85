"""The usual package: one library of all its sources, and one test of its *_test.cc files."""

load("@rules_cc//cc:defs.bzl", "cc_test")
load(":unity.bzl", "unity_library")

def layer(name, visibility, deps = [], test_deps = [], test_size = "medium", cold = [], cool = []):
    """Declares the library `name` and, if the package has tests, `name`_test.

    Args:
      name: the package's name.
      visibility: the layers that may use this one.
      deps: the layers that this one uses.
      test_deps: what the tests need besides.
      test_size: the test's size, which sets its time limit.
      cold: patterns for unity_library's `cold`.
      cool: see unity_library.
    """
    tests = native.glob(["*_test.cc"], allow_empty = True)
    unity_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = tests),
        hdrs = native.glob(["*.h"]),
        cold = native.glob(cold, exclude = tests),
        cool = cool,
        visibility = visibility,
        deps = deps,
    )
    if tests:
        cc_test(
            name = name + "_test",
            size = test_size,
            srcs = tests,
            deps = test_deps + [name, "//cc/testing:errors"],
        )
