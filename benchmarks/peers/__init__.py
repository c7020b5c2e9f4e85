"""Times mrt beside other runtimes."""
