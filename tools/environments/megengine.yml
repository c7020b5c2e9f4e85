# MegEngine, the reference for .mge files. It predates NumPy 2 and Python 3.11. CI does not need it.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.10
  - pip
  - pip:
      - megengine==1.13.0
      - numpy==1.24.4
      - opencv-python==4.11.0.86
      - setuptools==80.9.0
