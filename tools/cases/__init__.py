"""Cases: model files with their inputs and PyTorch's results. See docs/testing.md."""
