package(default_visibility = ["//visibility:public"])

filegroup(
    name = "digits",
    srcs = glob(
        ["digits/*"],
        exclude = ["digits/*.py"],
    ),
)

filegroup(
    name = "models",
    srcs = glob(
        ["models/*"],
        exclude = ["models/*.py"],
    ),
)

exports_files(glob(["selection/*"]))

# The command is a source, since as a tool it would be compiled a second time.
genrule(
    name = "converted",
    testonly = True,
    srcs = [
        "models/toolbox.ptl",
        "//tools/mrt",
    ],
    outs = ["models/toolbox.mrt"],
    cmd = "$(location //tools/mrt) convert $(location models/toolbox.ptl) --output $@ " +
          "--metadata author=me >/dev/null 2>&1",
    tags = ["manual"],
)

filegroup(
    name = "mrt",
    srcs = glob(["mrt/*.mrt"]),
)
