load("@rules_cc//cc:defs.bzl", "cc_binary")

exports_files([
    "CMakeLists.txt",
    "camera.c",
    "classify.c",
])

[
    cc_binary(
        name = name,
        srcs = [
            name + ".c",
            "//c_api:libmrt.so",
        ],
        copts = [
            "-std=c99",
            "-pedantic",
        ],
        visibility = ["//c_api:__pkg__"],
        deps = ["//c_api:header"],
    )
    for name in [
        "camera",
        "classify",
        "custom_operator",
    ]
]
