package(default_visibility = ["//visibility:public"])

filegroup(
    name = "digits",
    srcs = glob(
        ["digits/*"],
        exclude = ["digits/*.py"],
    ),
)

filegroup(
    name = "megengine",
    srcs = glob(
        ["megengine/*"],
        exclude = ["megengine/*.py"],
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

filegroup(
    name = "mrt",
    srcs = glob(["mrt/*.mrt"]),
)

filegroup(
    name = "findings",
    srcs = glob(["findings/*"]),
)

filegroup(
    name = "inputs",
    srcs = glob(
        ["inputs/*"],
        exclude = ["inputs/*.py"],
    ),
)

filegroup(
    name = "exported",
    srcs = glob(["exported/*/*"]),
)
