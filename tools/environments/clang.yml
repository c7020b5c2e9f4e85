# A compiler that needs neither Debian nor root, with the C and C++ libraries of each target CPU.
# glibc 2.28 is the oldest that the products then run on.
channels: [conda-forge, nodefaults]
dependencies:
  - clang-19=19.1.7
  - lld=19.1.7
  - llvm-tools-19=19.1.7
  - libgcc-devel_linux-64=13.4.0
  - libgcc-devel_linux-aarch64=13.4.0
  - libstdcxx-devel_linux-64=13.4.0
  - libstdcxx-devel_linux-aarch64=13.4.0
  - sysroot_linux-64=2.28
  - sysroot_linux-aarch64=2.28
