load(":toolchain.bzl", "debian_clang_toolchain")

filegroup(name = "nothing")

debian_clang_toolchain(
    name = "x86_64",
    triple = "x86_64-linux-gnu",
)

debian_clang_toolchain(
    name = "aarch64",
    triple = "aarch64-linux-gnu",
)

debian_clang_toolchain(
    name = "armv7",
    flags = [
        "-march=armv7-a",
        "-mfpu=neon-vfpv4",
        "-D_FILE_OFFSET_BITS=64",
    ],
    triple = "arm-linux-gnueabihf",
)
