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

constraint_setting(
    name = "device",
    default_constraint_value = ":real_device",
)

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
