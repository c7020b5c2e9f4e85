# As sysroot_x86_64.yml.
channels: [conda-forge, nodefaults]
dependencies:
  - libgcc-devel_linux-aarch64=13.4.0
  - libstdcxx-devel_linux-aarch64=13.4.0
  - sysroot_linux-aarch64=2.28
  - zlib=1.3.1
