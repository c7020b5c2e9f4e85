# What every build needs from conda-forge. tools/setup installs it on first use.
channels: [conda-forge, nodefaults]
dependencies:
  - bazel=7.7.1
  - buildifier=8.5.1
  - cli11=2.7.2
  - eigen=3.4.0
  - flatbuffers=25.12.19
  - libhwy=1.4.0
  - nlohmann_json=3.12.0
  - python=3.11
  - pyyaml=6.0.3
