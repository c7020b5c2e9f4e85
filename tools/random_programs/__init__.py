"""Random programs, each run on mrt and on the PyTorch that would have loaded its file."""
