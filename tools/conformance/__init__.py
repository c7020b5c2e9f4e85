import os

# PyTorch's samples provoke thousands of warnings from its C++ side.
os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
