exports_files([".clang-tidy"])

# What every package carries.
filegroup(
    name = "legal",
    srcs = ["@notices//:NOTICES.txt"] + glob(
        ["LICENSE*"],
        allow_empty = True,
    ),
    visibility = ["//visibility:public"],
)
