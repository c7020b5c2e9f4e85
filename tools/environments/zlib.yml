# For the sysroots of clang.yml. Products link it, and use the system's own when they run.
channels: [conda-forge, nodefaults]
dependencies:
  - zlib=1.3.1
