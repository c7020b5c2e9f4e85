# What stands in for the NDK and for Xcode in the checks of the phone libraries, and what checks
# their packages. NDK r27 has clang 18 and its libc++; ziglang has Darwin's C headers.
channels: [conda-forge, nodefaults]
dependencies:
  - actionlint=1.7.12
  - clang-18=18.1.8
  - gradle=9.3.1
  - libcxx-devel=18.1.8
  - openjdk=17.0.18
  - python=3.11
  - pip
  - pip:
      - ziglang==0.17.1
