exports_files(
    ["operator_table.py"],
    visibility = ["//visibility:public"],
)

filegroup(
    name = "operator_modules",
    srcs = [
        "identities.py",
        "operators.py",
    ],
    visibility = ["//visibility:public"],
)

exports_files(
    [
        "header.py",
        "python.py",
    ],
    visibility = ["//python:__pkg__"],
)

sh_test(
    name = "bindings_test",
    size = "small",
    srcs = ["bindings_test.sh"],
    args = ["$(rootpath @python//:bin/python3)"],
    data = [
        "abi.py",
        "bindings.py",
        "bindings_test.py",
        "header.py",
        "python.py",
        "swift.py",
        "//c_api:abi.txt",
        "//c_api:mrt.h",
        "//java:sources",
        "//python:sources",
        "//swift:sources",
        "@python//:bin/python3",
    ],
    tags = ["host"],
)
