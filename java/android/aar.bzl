"""Packs AARs, with their POMs, as a Maven repository."""

load("//c_api:version.bzl", "VERSION")
load("//tools/build:sdk.bzl", "built_with_sdk")

_ABIS = {
    "arm64-v8a": "android_arm64",
    "armeabi-v7a": "android_armv7",
    "x86": "android_x86",
    "x86_64": "android_x86_64",
}

def aar(name, artifact, classes, folder, with_library = False, stand_in = False, keep_rules = None, needs = []):
    """Writes FOLDER/mrt/ARTIFACT/VERSION/ARTIFACT-VERSION.{aar,pom}.

    Args:
      name: the target's name.
      artifact: its name for Maven.
      classes: a jar.
      folder: the root of the repository.
      with_library: whether it has the native library, built with the NDK, and its headers. The
        symbols then go beside the AAR, in ARTIFACT-VERSION-symbols.zip.
      stand_in: whether that is the stand-in for the NDK, which links only for x86-64 and glibc.
      keep_rules: rules for the app's shrinker.
      needs: other artifacts that this one depends on.
    """
    stem = "{0}/mrt/{1}/{2}/{1}-{2}".format(folder, artifact, VERSION)
    srcs = [classes, "//:legal"]
    flags = ["--classes=$(location %s)" % classes, "--legal $(locations //:legal)"]
    flags += ["--needs=" + other for other in needs] + (["--stand-in"] if stand_in else [])
    setup = ""
    if keep_rules:
        srcs.append(keep_rules)
        flags.append("--keep-rules=$(location %s)" % keep_rules)
    if with_library:
        srcs += ["//c_api:mrt.h", "//libtorch:files", "//libtorch:install.sh"]
        setup = "libtorch=$$(mktemp -d) && $(location //libtorch:install.sh) $$libtorch && "
        flags.append("--headers $(location //c_api:mrt.h) $$libtorch && rm -r $$libtorch")
    for abi in [] if not with_library else ["x86_64"] if stand_in else _ABIS:
        forms = {"%s_%s" % (name, abi): ":libmrt_jni.so", "%s_%s_symbols" % (name, abi): ":symbols/libmrt_jni.so"}
        for target, file in forms.items():
            built_with_sdk(name = target, file = file, platform = _ABIS[abi], tags = ["manual"])
        srcs += forms.keys()
        flags.insert(0, "--library %s $(location %s) $(location %s)" % tuple([abi] + forms.keys()))

    python = "@python//:bin/python3"
    script = "//java:android/pack_aar.py"
    arguments = [artifact, VERSION, "$(RULEDIR)/" + stem] + flags
    native.genrule(
        name = name,
        srcs = srcs,
        outs = [stem + ".aar", stem + ".pom"] + ([stem + "-symbols.zip"] if with_library else []),
        cmd = setup + "$(location %s) $(location %s) %s" % (python, script, " ".join(arguments)),
        tags = ["manual"],
        tools = [python, script],
    )
