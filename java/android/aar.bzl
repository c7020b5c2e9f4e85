"""Packs AARs, with their POMs, as a Maven repository."""

load("//c_api:version.bzl", "VERSION")
load("//tools/build:sdk.bzl", "built_with_sdk")

_ABIS = {"arm64-v8a": "android_arm64", "armeabi-v7a": "android_armv7", "x86_64": "android_x86_64"}

def aar(name, artifact, classes, folder, jni_library = None, keep_rules = None, needs = []):
    """Writes FOLDER/mrt/ARTIFACT/VERSION/ARTIFACT-VERSION.{aar,pom}.

    Args:
      name: the target's name.
      artifact: its name for Maven.
      classes: a jar.
      folder: the root of the repository.
      jni_library: a shared library, which is built with the NDK for each ABI.
      keep_rules: rules for the app's shrinker.
      needs: other artifacts that this one depends on.
    """
    srcs = [classes]
    flags = ["--classes=$(location %s)" % classes] + ["--needs=" + other for other in needs]
    if keep_rules:
        srcs.append(keep_rules)
        flags.append("--keep-rules=$(location %s)" % keep_rules)
    for abi, platform in _ABIS.items() if jni_library else []:
        library = name + "_" + platform
        built_with_sdk(name = library, file = jni_library, platform = platform, tags = ["manual"])
        srcs.append(library)
        flags.append("--library %s $(location %s)" % (abi, library))

    stem = "{0}/mrt/{1}/{2}/{1}-{2}".format(folder, artifact, VERSION)
    python = "@python//:bin/python3"
    script = "//java:android/pack_aar.py"
    arguments = [artifact, VERSION, "$(OUTS)"] + flags
    native.genrule(
        name = name,
        srcs = srcs,
        outs = [stem + ".aar", stem + ".pom"],
        cmd = "$(location %s) $(location %s) %s" % (python, script, " ".join(arguments)),
        tags = ["manual"],
        tools = [python, script],
    )
