load(":sdk.bzl", "SDK_PLATFORMS")

package(default_visibility = ["//visibility:public"])

platform(
    name = "linux_arm64",
    constraint_values = [
        "@platforms//cpu:aarch64",
        "@platforms//os:linux",
    ],
)

platform(
    name = "linux_armhf",
    constraint_values = [
        "@platforms//cpu:armv7",
        "@platforms//os:linux",
    ],
)

# The host has none, so a Mac's own tools are not built with an SDK's toolchain.
constraint_setting(name = "device")

[
    constraint_value(
        name = kind + "_device",
        constraint_setting = ":device",
    )
    for kind in [
        "real",
        "simulated",
    ]
]

[
    platform(
        name = name,
        constraint_values = constraints,
    )
    for name, constraints in SDK_PLATFORMS.items()
]
