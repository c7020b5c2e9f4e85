"""Compares mrt with MegEngine itself, on files that either wrote."""
