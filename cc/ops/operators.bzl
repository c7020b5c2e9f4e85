"""Rules for families of operators, and for the tables that link them into a program."""

load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//tools/build:unity.bzl", "unity_library")

FAMILIES = [
    "audio",
    "builtins",
    "convolution",
    "creation",
    "elementwise",
    "exported",
    "indexing",
    "layer",
    "linalg",
    "matmul",
    "megengine",
    "nn",
    "pooling",
    "quantized",
    "reduction",
    "retired",
    "shape",
    "small",
    "spectral",
    "vision",
]

def operator_family(name, deps = [], test_deps = [], copts = [], users = [], **kwargs):
    """Makes one library of a folder's sources, and one test of its *_test.cc files.

    Args:
      name: the folder's name, which FAMILIES lists.
      deps: what the sources need besides the engine.
      test_deps: what the tests need besides //cc/testing:operators.
      copts: further compiler flags.
      users: the packages that may use it, besides other families.
      **kwargs: unity_library's `cold` and `cool`.
    """
    tests = native.glob(["*_test.cc"], allow_empty = True)
    sources = native.glob(["*.cc"], exclude = tests, allow_empty = True)
    native.filegroup(name = "sources", srcs = sources, visibility = ["//visibility:public"])
    unity_library(
        name = name,
        srcs = sources,
        hdrs = native.glob(["*.h"], allow_empty = True),
        # A static initialiser would keep an operator in every build.
        copts = copts + ["-Wglobal-constructors"],
        visibility = ["//benchmarks:__subpackages__", "//cc/ops:__subpackages__"] + users,
        deps = deps + ["//cc/ops:define", "//cc/ops/engine"],
        **kwargs
    )
    if tests:
        cc_test(
            name = name + "_test",
            srcs = tests,
            deps = test_deps + [name, "//cc/testing:operators"],
        )

def operator_library(name, choice = None, compiler = True, implemented = True, **kwargs):
    """Defines LinkedOperators(). A program links exactly one such library.

    Args:
      name: the library's name.
      choice: the operators to keep, as tools/selection/choose.py prints them. By default, all.
      compiler: whether to keep what only the compiler needs: facts, identities, the operators
        that passes bring in, and the signatures of those that are not chosen.
      implemented: if false, the table has signatures alone, and no operator is even compiled.
      **kwargs: common attributes, such as `visibility`.
    """
    sources = [Label("//cc/ops:signatures.txt")]
    sources += [Label("//cc/ops/%s:sources" % family) for family in FAMILIES]
    script = Label("//tools/generate:operator_table.py")
    python = Label("@python//:bin/python3")
    words = ["$(locations %s)" % file for file in [python, script] + sources]
    words.insert(0, "PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$$(dirname $(location %s))/../.." % script)
    if choice or not implemented:
        words.append("--choice " + ("$(location %s)" % choice if choice else "/dev/null"))
    if not compiler:
        words.append("--no-compiler")
    native.genrule(
        name = name + "_table",
        srcs = sources + ([choice] if choice else []),
        outs = [name + "_table.cc"],
        cmd = " ".join(words) + " >$@",
        tools = [python, script, Label("//tools/generate:operator_modules")],
        **kwargs
    )
    cc_library(
        name = name,
        srcs = [name + "_table.cc"],
        deps = [Label("//cc/ops:families" if implemented else "//cc/ops:no_families")],
        **kwargs
    )
