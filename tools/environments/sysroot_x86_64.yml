# The oldest glibc that products run on, and the oldest libstdc++ that libmrt.a links with.
channels: [conda-forge, nodefaults]
dependencies:
  - libgcc-devel_linux-64=12.2.0
  - libstdcxx-devel_linux-64=12.2.0
  - sysroot_linux-64=2.28
  - zlib=1.3.1
