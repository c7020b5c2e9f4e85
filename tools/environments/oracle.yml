# PyTorch, the reference for every result, with the peers and the Python linters.
# Building and `tools/bazel test //...` need none of it.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pytorch-cpu=2.9.1
  - torchvision=*=cpu*
  - transformers=5.17.0
  - timm=1.0.27
  - onnxruntime
  - onnx
  - scikit-learn
  - pillow
  - matplotlib-base
  - mypy
  - ruff
  - pip
  - pip:
      - expecttest==0.3.0
