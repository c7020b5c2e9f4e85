load("//tools/build:linux.bzl", "linux_toolchain")

[
    linux_toolchain(
        name = cpu,
        flags = flags,
        programs = "/usr/lib/llvm-19/bin/%s",
        roots = ["/usr"],
        triple = triple,
    )
    for cpu, triple, flags in [
        ("x86_64", "x86_64-linux-gnu", []),
        ("aarch64", "aarch64-linux-gnu", []),
        (
            "armv7",
            "arm-linux-gnueabihf",
            [
                "-march=armv7-a",
                "-mfpu=neon-vfpv4",
                "-D_FILE_OFFSET_BITS=64",
            ],
        ),
    ]
]
