load("@rules_cc//cc:defs.bzl", "cc_library")
load("//c_api:library.bzl", "self_contained_library")
load("//tools/build:sdk.bzl", "built_with_sdk")
load(":android/aar.bzl", "aar")
load(":rules.bzl", "JUNIT", "jar", "junit_test")

exports_files(
    glob(["examples/*"]),
    visibility = ["//docs:__pkg__"],
)

filegroup(
    name = "sources",
    srcs = glob(["src/mrt/*"]) + ["jni/support.cc"],
    visibility = ["//tools/generate:__pkg__"],
)

# ---- The JNI layer

genrule(
    name = "swig",
    srcs = [
        "jni/callbacks.h",
        "jni/mrt.i",
        "jni/support.h",
        "//c_api:mrt.h",
    ],
    outs = [
        "generated/CApi.java",
        "generated/CApiConstants.java",
        "generated/CApiJNI.java",
        "generated/wrappers.cc",
    ],
    cmd = "$(location @bindings_tools//:swig) -c++ -java -Werror -package mrt " +
          "-I$$(dirname $(location //c_api:mrt.h)) -outdir $(RULEDIR)/generated " +
          "-o $(location generated/wrappers.cc) $(location jni/mrt.i)",
    tools = ["@bindings_tools//:swig"],
)

cc_library(
    name = "jni",
    srcs = [
        "generated/wrappers.cc",
        "jni/callbacks.cc",
        "jni/callbacks.h",
        "jni/support.cc",
        "jni/support.h",
    ],
    deps = [
        "//c_api:header",
        "@bindings_tools//:jni",
    ],
    alwayslink = True,
)

# It shows mrt.h too, so that an app with both Java and C++ has the runtime once.
self_contained_library(
    name = "symbols/libmrt_jni.so",
    exports = "jni/jni.lds",
    deps = [
        ":jni",
        "//c_api:mrt",
    ],
)

genrule(
    name = "stripped",
    srcs = [":symbols/libmrt_jni.so"],
    outs = ["libmrt_jni.so"],
    cmd = "$(STRIP) -o $@ $<",
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    visibility = ["//visibility:public"],
)

# ---- The classes

DOCLINT = ["-Xdoclint:all,-missing"]

# The few Android classes that mrt names. They work, so tests run on them, and android/check_packages.sh
# shows that the real android.jar gives the same class files.
jar(
    name = "stand_ins",
    srcs = glob(["android/stand_ins/**/*.java"]),
)

jar(
    name = "classes",
    srcs = glob(["src/**/*.java"]) + [
        "generated/CApi.java",
        "generated/CApiConstants.java",
        "generated/CApiJNI.java",
    ],
    javacopts = DOCLINT,
    deps = [":stand_ins"],
)

[
    jar(
        name = name,
        srcs = glob([folder + "/**/*.java" for folder in folders]),
        javacopts = DOCLINT,
        visibility = ["//visibility:public"],
        deps = [
            ":classes",
            ":stand_ins",
        ],
    )
    for name, folders in {
        # On Android they are apart, so that an app that has Meta's NativeLoader can leave ours out.
        "nativeloader_classes": ["nativeloader"],
        "pytorch_classes": ["pytorch"],
        "mrt-pytorch": [
            "nativeloader",
            "pytorch",
        ],
    }.items()
]

# ---- The products

# For desktops: the classes with the library, in a folder named for os.name and os.arch.
genrule(
    name = "mrt",
    srcs = [
        ":classes",
        ":libmrt_jni.so",
        "//:legal",
    ],
    outs = ["mrt.jar"],
    cmd = "platform=" + select({
        "@platforms//cpu:aarch64": "Linux-aarch64",
        "@platforms//cpu:armv7": "Linux-arm",
        "@platforms//cpu:x86_64": "Linux-amd64",
    }) + """
        stage=$$(mktemp -d)
        install -D -t $$stage/mrt/native/$$platform $(location :libmrt_jni.so)
        install -D -m 644 -t $$stage/META-INF/mrt $(locations //:legal)
        install -m 644 $(location :classes) $@
        $(location @bindings_tools//:jar) --update --date 2020-01-01T00:00:00Z --file $@ -C $$stage .
        rm -r $$stage
    """,
    tools = ["@bindings_tools//:jar"],
    visibility = ["//visibility:public"],
)

genrule(
    name = "javadoc",
    srcs = glob([
        "pytorch/**/*.java",
        "src/**/*.java",
    ]) + [
        ":classes",
        ":stand_ins",
    ],
    outs = ["javadoc.jar"],
    cmd = """
        pages=$$(mktemp -d)
        $(location @bindings_tools//:javadoc) -quiet -notimestamp -encoding UTF-8 -Werror \
            -Xdoclint:all,-missing -cp $(location :classes):$(location :stand_ins) -d $$pages \
            $$(printf '%s\\n' $(SRCS) | grep 'java$$')
        $(location @bindings_tools//:jar) --create --date 2020-01-01T00:00:00Z --file $@ -C $$pages .
        rm -r $$pages
    """,
    tools = [
        "@bindings_tools//:jar",
        "@bindings_tools//:javadoc",
    ],
    visibility = ["//visibility:public"],
)

aar(
    name = "mrt_aar",
    artifact = "mrt-android",
    classes = ":classes",
    folder = "maven",
    keep_rules = "android/keep.pro",
    with_library = True,
)

aar(
    name = "pytorch_aar",
    artifact = "mrt-pytorch-android",
    classes = ":pytorch_classes",
    folder = "maven",
    needs = [
        "mrt-android",
        "mrt-nativeloader",
    ],
)

aar(
    name = "nativeloader_aar",
    artifact = "mrt-nativeloader",
    classes = ":nativeloader_classes",
    folder = "maven",
)

filegroup(
    name = "aar",
    srcs = [
        ":mrt_aar",
        ":nativeloader_aar",
        ":pytorch_aar",
    ],
    tags = ["manual"],
    visibility = ["//visibility:public"],
)

# ---- Tests

LIBRARIES = [
    ":mrt",
    ":mrt-pytorch",
    ":stand_ins",
]

jar(
    name = "tests",
    testonly = True,
    srcs = glob([
        "examples/*.java",
        "tests/**/*.java",
    ]),
    # Closing early, twice or never is what some tests are about.
    javacopts = ["-Xlint:-try"],
    deps = LIBRARIES + JUNIT,
)

junit_test(
    name = "api_test",
    classes = [
        "ExamplesTest",
        "mrt.CallbackTest",
        "mrt.FrameTest",
        "mrt.ModelTest",
        "mrt.SessionTest",
        "mrt.TensorTest",
        "mrt.ValueTest",
        "org.pytorch.ModuleTest",
        "org.pytorch.TensorImageUtilsTest",
        "org.pytorch.TensorTest",
    ],
    data = [
        "//testdata:digits",
        "//testdata:models",
        "//testdata:mrt",
    ],
    jars = LIBRARIES + [":tests"],
)

# The heap is all resident from the start, so any growth is native.
junit_test(
    name = "memory_test",
    classes = ["mrt.MemoryTest"],
    data = ["//testdata:models"],
    jars = LIBRARIES + [":tests"],
    jvm_flags = [
        "-Xms256m",
        "-Xmx256m",
        "-XX:+AlwaysPreTouch",
    ],
)

# Give it --test_env=MRT_CASES=FOLDER.
junit_test(
    name = "reference_test",
    classes = ["org.pytorch.AndroidApiModuleTest"],
    jars = LIBRARIES + [":tests"],
    tags = ["manual"],
)

# For the checks in android/. Without an NDK, only a library for x86-64 can be linked.
[
    built_with_sdk(
        name = "android_x86_64_" + name,
        file = file,
        platform = "android_x86_64",
        tags = ["manual"],
    )
    for name, file in {
        "command": "//tools/mrt",
        "library": ":libmrt_jni.so",
    }.items()
]

aar(
    name = "stand_in_aar",
    artifact = "mrt-android",
    classes = ":classes",
    folder = "stand_in",
    keep_rules = "android/keep.pro",
    stand_in = True,
    with_library = True,
)
