"""Compiles and tests Java with the pinned JDK. Bazel's own rules would download theirs."""

JUNIT = ["@bindings_tools//:junit-platform-console-standalone.jar"]

def _joined(function, labels):
    return ":".join(["$(%s %s)" % (function, label) for label in labels]) or "."

def jar(name, srcs, deps = [], javacopts = [], **kwargs):
    """Compiles Java 8, and fails on any lint.

    Args:
      name: the target's name. The file has .jar appended.
      srcs: the sources.
      deps: the jars on the class path.
      javacopts: further flags.
      **kwargs: attributes for the genrule.
    """
    native.genrule(
        name = name,
        srcs = srcs + deps,
        outs = [name + ".jar"],
        cmd = """
            classes=$$(mktemp -d)
            $(location @bindings_tools//:javac) -J-XX:TieredStopAtLevel=1 --release 8 -g \
                -encoding UTF-8 -Xlint:all,-path -Werror {flags} -cp {class_path} \
                -d $$classes {srcs}
            $(location @bindings_tools//:jar) --create --no-manifest --date 2020-01-01T00:00:00Z \
                --file $@ -C $$classes .
            rm -r $$classes
        """.format(
            class_path = _joined("location", deps),
            flags = " ".join(javacopts),
            srcs = " ".join(["$(locations %s)" % src for src in srcs]),
        ),
        tools = ["@bindings_tools//:jar", "@bindings_tools//:javac"],
        **kwargs
    )

def junit_test(name, classes, jars, jvm_flags = [], data = [], tags = [], **kwargs):
    """Runs JUnit classes under -Xcheck:jni.

    Args:
      name: the test's name.
      classes: their qualified names.
      jars: the class path, less JUnit.
      jvm_flags: further flags.
      data: the files that they read.
      tags: further tags.
      **kwargs: attributes for the sh_test.
    """
    native.sh_test(
        name = name,
        srcs = ["//java:tests/run_junit.sh"],
        args = ["$(rootpath @bindings_tools//:java)", "-cp", _joined("rootpath", jars + JUNIT)] +
               jvm_flags + ["org.junit.runner.JUnitCore"] + classes,
        data = data + jars + JUNIT + ["@bindings_tools//:java"],
        tags = tags + ["host"],
        **kwargs
    )
