load("@rules_cc//cc:defs.bzl", "cc_library")

exports_files(["install.sh"])

# For packages, which run install.sh.
filegroup(
    name = "files",
    srcs = ["install.sh"] + glob(["include/**"]),
    visibility = ["//visibility:public"],
)

# Has <mrt/libtorch.h>, but not LibTorch's own paths.
cc_library(
    name = "libtorch",
    hdrs = glob(["include/**"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
    deps = ["//c_api:mrt"],
)

sh_test(
    name = "tour_test",
    srcs = ["tour_test.sh"],
    args = [
        "$(rootpath //c_api:package)",
        "$(rootpath @testing_tools//:cmake)",
    ],
    data = [
        "tour.cc",
        "tour.txt",
        "//c_api:package",
        "//testdata:models",
        "@testing_tools//:cmake",
    ],
    tags = ["host"],
)
