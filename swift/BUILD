load("@swift//:path.bzl", "SWIFT")
load("//tools/build:sdk.bzl", "built_with_sdk")

filegroup(
    name = "sources",
    srcs = glob(["Sources/Mrt/*.swift"]),
    visibility = ["//tools/generate:__pkg__"],
)

exports_files(
    ["Examples/Classify.swift"],
    visibility = ["//docs:__pkg__"],
)

filegroup(
    name = "package",
    srcs = ["Package.swift"] + glob([
        "Examples/**",
        "Sources/**",
        "Tests/**",
    ]),
    visibility = ["//benchmarks/bindings:__pkg__"],
)

# buildifier: disable=no-effect
# buildifier: disable=print
SWIFT or print("Swift is not on the PATH, so //swift:test is skipped.")

sh_test(
    name = "test",
    size = "large",
    srcs = ["test.sh"],
    args = [
        SWIFT,
        "$(rootpath //c_api:package)",
    ],
    data = [
        ":package",
        "//c_api:package",
        "//testdata:digits",
        "//testdata:models",
        "//testdata:mrt",
    ],
    tags = ["host"],
    # Not @platforms//:incompatible, whose package would download rules_license.
    target_compatible_with = [] if SWIFT else ["@platforms//os:none"],
)

SLICES = [
    "ios_arm64",
    "ios_simulator_arm64",
    "ios_simulator_x86_64",
    "macos_arm64",
    "macos_x86_64",
]

[
    built_with_sdk(
        name = platform,
        file = "//c_api:libmrt.a",
        platform = platform,
        tags = ["manual"],
    )
    for platform in SLICES
]

[
    sh_binary(
        name = name,
        srcs = ["xcframework.sh"],
        args = ["'$(rootpaths //:legal)'"],
        data = slices + [
            "Sources/Mrt/PrivacyInfo.xcprivacy",
            "//:legal",
            "//c_api:mrt.h",
            "//libtorch:files",
        ],
        tags = ["manual"],
    )
    for name, slices in {
        # For check_xcframework.sh: each system and each CPU at least once.
        "sample_xcframework": [
            "ios_arm64",
            "ios_simulator_x86_64",
            "macos_arm64",
        ],
        "xcframework": SLICES,
    }.items()
]
