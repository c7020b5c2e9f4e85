channels: [conda-forge, nodefaults]
dependencies:
  - cmake
  - llama.cpp=9222=cpu*
  - ninja
