# The compiler for Linux. Each target CPU's libraries are in a sysroot of their own.
channels: [conda-forge, nodefaults]
dependencies:
  - clang-19=19.1.7
  - lld=19.1.7
  - llvm-tools-19=19.1.7
