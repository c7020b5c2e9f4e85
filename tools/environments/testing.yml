# The libraries of tests and benchmarks, and the tools with which tests play a user of the C package.
channels: [conda-forge, nodefaults]
dependencies:
  - benchmark=1.9.5
  - binutils=2.46.1
  - cmake=4.4.4
  - compiler-rt=19.1.7  # For the header of libFuzzer that its findings are replayed with.
  - gmock=1.17.0
  - gxx=13.4.0
  - make=4.4.1
  - pkg-config=0.29.2
  - zlib=1.3.2
