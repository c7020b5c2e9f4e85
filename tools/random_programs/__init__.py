"""Random programs, each run on mrt and on the PyTorch that would have loaded its file."""

import tools.conformance  # noqa: F401  Silences PyTorch's C++ side, before that is loaded.
